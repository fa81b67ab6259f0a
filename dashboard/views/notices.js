// The lines above the cards: who is at the table, what is missing, and the latest error.

import { labels, language } from "../labels/index.js";
import { byId, element } from "./dom.js";

const languageNames = new Intl.DisplayNames(language, { type: "language" });
const errorBox = byId("error", HTMLElement);

byId("dismiss", HTMLButtonElement).onclick = clearError;

/** @param {import("../protocol.js").State} state */
export function showNotices(state) {
  const summary = [
    state.personas.join(", "),
    languageNames.of(state.language),
    labels.documents(state.library_documents),
  ];
  byId("summary", HTMLElement).textContent = summary.join(" · ");
  byId("empty-library", HTMLElement).hidden = state.library_documents > 0;
  byId("fallbacks", HTMLElement).hidden = state.fallbacks.length === 0;
  byId("fallback-list", HTMLElement).replaceChildren(...state.fallbacks.map((line) => element("li", {}, line)));
}

/** @param {string} message */
export function showError(message) {
  errorBox.hidden = false;
  byId("error-text", HTMLElement).textContent = message;
}

export function clearError() {
  errorBox.hidden = true;
}
