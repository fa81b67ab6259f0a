// What Kibitz is doing, in words, and the buttons that change it.

/** @import {MicrophoneState} from "../audio/microphone.js" */
/** @import {Link} from "../connection.js" */
/** @typedef {{link: Link, microphone: MicrophoneState, voice: boolean, speaking: boolean, wake: boolean}} Status */

import { labels } from "../labels/index.js";
import { FULL_SCALE } from "../protocol.js";
import { byId } from "./dom.js";

/** Levels from this many decibels below full scale upwards move the lamp. */
const LEVEL_RANGE_DB = 50;

const panel = byId("status", HTMLElement);
const lamp = byId("lamp", HTMLElement);
const microphoneButton = byId("microphone", HTMLButtonElement);

/** @type {Status} */
const status = { link: "connecting", microphone: "muted", voice: false, speaking: false, wake: false };

/** @param {Partial<Status>} change */
export function updateStatus(change) {
  Object.assign(status, change);
  const connected = status.link === "open";
  const capturing = status.microphone === "live" || status.microphone === "asking";
  const state = headline(status);
  if (panel.dataset.state !== state) {
    panel.dataset.state = state;
    const [title, hint] = labels.states[state];
    byId("status-title", HTMLElement).textContent = title;
    byId("status-hint", HTMLElement).textContent = hint;
  }
  microphoneButton.textContent = capturing ? labels.page.mute : labels.page.start;
  microphoneButton.classList.toggle("primary", !capturing);
  // Muting must work whatever became of the server.
  microphoneButton.disabled = !connected && !capturing;
  for (const id of ["stop", "send", "consent-yes", "consent-no"]) byId(id, HTMLButtonElement).disabled = !connected;
  byId("settings", HTMLFieldSetElement).disabled = !connected;
  if (!capturing) lamp.style.removeProperty("--level");
}

/** @param {Int16Array} samples */
export function showLevel(samples) {
  const power = samples.reduce((sum, sample) => sum + (sample / FULL_SCALE) ** 2, 0) / samples.length;
  lamp.style.setProperty("--level", Math.max(0, 1 + (10 * Math.log10(power)) / LEVEL_RANGE_DB).toFixed(1));
}

/**
 * @param {Status} now
 * @returns {keyof typeof labels.states}
 */
function headline({ link, microphone, voice, speaking, wake }) {
  if (link !== "open") return link;
  if (speaking) return "speaking";
  if (microphone !== "live") return microphone;
  if (voice) return "hearing";
  return wake ? "waiting" : "listening";
}
