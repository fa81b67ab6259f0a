// The page's words, in the first of the browser's languages that it has.

import { de } from "./de.js";
import { en } from "./en.js";

const LANGUAGES = new Map(Object.entries({ en, de }));

export const language = navigator.languages.map((tag) => tag.split("-")[0]).find((code) => LANGUAGES.has(code)) ?? "en";
export const labels = LANGUAGES.get(language) ?? en;

/** Fills every element that has a `data-label`. */
export function labelPage() {
  document.documentElement.lang = language;
  for (const [name, text] of Object.entries(labels.page)) {
    for (const node of document.querySelectorAll(`[data-label="${name}"]`)) node.textContent = text;
  }
}
