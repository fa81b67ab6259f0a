// What was said, oldest first, with checked claims marked.

/** @import {Contribution, Heard, Verdict} from "../protocol.js" */

import { labels } from "../labels/index.js";
import { byId, element, timestamp } from "./dom.js";

const MAX_LINES = 200;
const WAKE_MODE_MEMORY_MS = 60_000;
/** Within this distance of the end, the list follows new lines; further up, someone is reading. */
const FOLLOW_PIXELS = 48;

const list = byId("transcript", HTMLOListElement);

let wakeMode = false;

/** @param {boolean} wake */
export function setWakeMode(wake) {
  if (wake && !wakeMode) for (const line of list.querySelectorAll("li[data-utterance]")) line.remove();
  wakeMode = wake;
}

/** @param {Heard} heard */
export function showHeard({ id, speaker, text, language }) {
  const line = addLine(speaker, element("span", { className: "words", lang: language }, text));
  line.dataset.utterance = String(id);
  if (wakeMode) setTimeout(() => line.remove(), WAKE_MODE_MEMORY_MS);
}

/** @param {Contribution} contribution */
export function showSpoken({ persona, text }) {
  addLine(persona, text).className = "own";
}

/** @param {string} text */
export function showTyped(text) {
  addLine(labels.typed, text);
}

/** @param {Verdict} verdict */
export function markClaim({ utterance, verdict }) {
  // The last match, because a restarted server counts from the beginning.
  const line = [...list.querySelectorAll("li")]
    .reverse()
    .find(({ dataset }) => dataset.utterance === String(utterance));
  const words = line?.querySelector(".words");
  // Of several claims in one utterance, the false one is the news.
  if (!line || !words || line.dataset.verdict === "refuted") return;
  following(() => {
    line.dataset.verdict = verdict;
    line.querySelector(".tag")?.remove();
    words.replaceChildren(element("mark", {}, words.textContent));
    words.after(element("span", { className: "tag" }, labels.verdicts[verdict]));
  });
}

/**
 * @param {string | null} speaker
 * @param {Node | string} words
 */
function addLine(speaker, words) {
  const line = element("li", {}, timestamp(), element("p", {}, speaker && element("b", {}, `${speaker}: `), words));
  following(() => {
    list.append(line);
    if (list.childElementCount > MAX_LINES) list.firstElementChild?.remove();
  });
  return line;
}

/** @param {() => void} change */
function following(change) {
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < FOLLOW_PIXELS;
  change();
  if (atEnd) list.scrollTop = list.scrollHeight;
}
