// The first-start question and the sources. They hold for the whole server, which remembers them.

/** @import {Research, ResearchChange} from "../protocol.js" */

import { labels } from "../labels/index.js";
import { byId } from "./dom.js";

const FIELDS = /** @type {const} */ (["contact", "searxng", "kiwix"]);

export class ResearchSettings {
  #web = byId("web", HTMLInputElement);
  #key = byId("brave-key", HTMLInputElement);
  #forgetKey = byId("forget-key", HTMLButtonElement);

  /** @param {(change: ResearchChange) => void} onChange */
  constructor(onChange) {
    byId("consent-yes", HTMLButtonElement).onclick = () => onChange({ web: true });
    byId("consent-no", HTMLButtonElement).onclick = () => onChange({ web: false });
    this.#web.onchange = () => onChange({ web: this.#web.checked });
    this.#forgetKey.onclick = () => onChange({ brave_key: "" });
    byId("sources", HTMLFormElement).onsubmit = (submit) => {
      submit.preventDefault();
      /** @type {ResearchChange} */
      const change = { brave_key: this.#key.value.trim() || undefined };
      for (const name of FIELDS) {
        const { value, defaultValue } = byId(name, HTMLInputElement);
        if (value !== defaultValue) change[name] = value;
      }
      this.#key.value = "";
      onChange(change);
    };
  }

  /** @param {Research} research */
  show(research) {
    byId("consent", HTMLElement).hidden = research.web !== null;
    this.#web.checked = research.web === true;
    this.#key.placeholder = research.has_brave_key ? labels.keySaved : "";
    this.#forgetKey.hidden = !research.has_brave_key;
    for (const name of FIELDS) {
      const field = byId(name, HTMLInputElement);
      // A state that changes something else must not undo what is being typed.
      if (field.defaultValue !== research[name]) field.value = field.defaultValue = research[name];
    }
  }
}
