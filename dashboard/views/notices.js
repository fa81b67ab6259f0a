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
    ...(state.library_progress === null ? [] : [labels.indexing(Math.floor(100 * state.library_progress))]),
  ];
  byId("summary", HTMLElement).textContent = summary.join(" · ");
  const bar = byId("indexing", HTMLProgressElement);
  bar.hidden = state.library_progress === null;
  bar.value = state.library_progress ?? 0;
  const knowsSomething = state.library_documents + state.research.sources.length > 0 || state.library_progress !== null;
  byId("empty-library", HTMLElement).hidden = knowsSomething || state.research.web === null;
  showList("unreadable", state.library_problems);
  showList("fallbacks", state.fallbacks);
}

/**
 * @param {string} id
 * @param {string[]} lines
 */
function showList(id, lines) {
  const notice = byId(id, HTMLElement);
  notice.hidden = lines.length === 0;
  notice.querySelector("ul")?.replaceChildren(...lines.map((line) => element("li", {}, line)));
}

/** @param {string} message */
export function showError(message) {
  errorBox.hidden = false;
  byId("error-text", HTMLElement).textContent = message;
}

export function clearError() {
  errorBox.hidden = true;
}
