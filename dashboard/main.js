// Wires the microphone, the speaker and the views to the connection.

import { Microphone } from "./audio/microphone.js";
import { Speaker } from "./audio/speaker.js";
import { Connection } from "./connection.js";
import { labelPage, labels } from "./labels/index.js";
import { Cards } from "./views/cards.js";
import { showDecision } from "./views/decision.js";
import { byId } from "./views/dom.js";
import { clearError, showError, showNotices } from "./views/notices.js";
import { showQueries, showQuery, showResearch } from "./views/research.js";
import { ResearchSettings } from "./views/research-settings.js";
import { Settings } from "./views/settings.js";
import { showLevel, updateStatus } from "./views/status.js";
import { markClaim, setWakeMode, showHeard, showSpoken, showTyped } from "./views/transcript.js";

const speaker = new Speaker();
const connection = new Connection({ onLink, onEvent, onAudio: (samples) => speaker.play(samples) });
const cards = new Cards((id, up) => connection.send({ type: "feedback", id, up }));
const settings = new Settings((change) => connection.send({ type: "settings", ...change }));
const researchSettings = new ResearchSettings((change) => connection.send({ type: "research", ...change }));
const microphone = new Microphone({
  onState: (state) => updateStatus({ microphone: state }),
  onFrame(samples) {
    connection.sendAudio(samples);
    showLevel(samples);
  },
});

/** @param {import("./connection.js").Link} link */
function onLink(link) {
  updateStatus({ link, voice: false, speaking: false });
  if (link === "open") return clearError();
  speaker.silence();
  cards.detach();
}

/** @param {import("./protocol.js").TableEvent} event */
function onEvent(event) {
  switch (event.type) {
    case "state":
      updateStatus({ wake: event.mode === "wake" });
      setWakeMode(event.mode === "wake");
      showNotices(event);
      showResearch(event.research);
      researchSettings.show(event.research);
      return settings.show(event);
    case "query":
      return showQuery(event);
    case "queries":
      return showQueries(event);
    case "voice":
      return updateStatus({ voice: event.active });
    case "heard":
      return showHeard(event);
    case "verdict":
      markClaim(event);
      return cards.show(event);
    case "spoke":
      showSpoken(event);
      return cards.show(event);
    case "card":
    case "withdrawn":
      return cards.show(event);
    case "decision":
      return showDecision(event);
    case "speech_start":
      return updateStatus({ speaking: true });
    case "speech_stop":
      if (event.interrupted) speaker.silence();
      return updateStatus({ speaking: false });
    case "error":
      return showError(event.message);
  }
}

byId("microphone", HTMLButtonElement).onclick = () => {
  speaker.unlock();
  microphone.toggle();
};

byId("stop", HTMLButtonElement).onclick = () => {
  speaker.silence();
  connection.send({ type: "stop" });
};

const question = byId("question", HTMLInputElement);
question.placeholder = labels.page.question;
byId("ask", HTMLFormElement).onsubmit = (submit) => {
  submit.preventDefault();
  const text = question.value.trim();
  question.value = "";
  if (!text) return;
  speaker.unlock();
  showTyped(text);
  connection.send({ type: "ask", text });
};

labelPage();
updateStatus({ link: "connecting" });
connection.keepOpen();
