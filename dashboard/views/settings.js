// The table's settings. The server holds them: a control sends a change, and the next state sets the control.

/** @import {Change, Delivery, Kind, State} from "../protocol.js" */

import { labels } from "../labels/index.js";
import { DELIVERIES, MAX_PERSONAS, MODES, PRESETS } from "../protocol.js";
import { byId, element } from "./dom.js";

export class Settings {
  #onChange;
  #slider = byId("talkativeness", HTMLInputElement);
  #modes = byId("modes", HTMLElement);
  #personas = byId("personas", HTMLElement);
  #deliveries = byId("deliveries", HTMLElement);

  /** @param {(change: Change) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    this.#slider.oninput = () => this.#showTalkativeness();
    this.#slider.onchange = () => onChange({ talkativeness: this.#slider.valueAsNumber });
    for (const mode of MODES) {
      const radio = element("input", { type: "radio", name: "mode", value: mode, onchange: () => onChange({ mode }) });
      this.#modes.append(element("label", {}, radio, labels.modes[mode]));
    }
    for (const preset of PRESETS) {
      const button = element("button", { type: "button", onclick: () => onChange({ preset }) }, labels.presets[preset]);
      byId("presets", HTMLElement).append(button);
    }
  }

  /** @param {State} state */
  show(state) {
    this.#slider.valueAsNumber = state.talkativeness;
    this.#showTalkativeness();
    for (const radio of this.#modes.querySelectorAll("input")) radio.checked = radio.value === state.mode;

    keepControls(this.#personas, state.available_personas, (name) => this.#personaChoice(name));
    for (const box of this.#personas.querySelectorAll("input")) {
      box.checked = state.personas.includes(box.value);
      box.disabled = !box.checked && state.personas.length >= MAX_PERSONAS;
    }

    const kinds = /** @type {Kind[]} */ (Object.keys(state.kinds));
    keepControls(this.#deliveries, kinds, (kind) => this.#deliveryChoice(kind));
    this.#deliveries.querySelectorAll("select").forEach((select, index) => {
      select.value = state.kinds[kinds[index]] ?? "";
    });
  }

  #showTalkativeness() {
    byId("talkativeness-value", HTMLElement).textContent = this.#slider.value;
  }

  /** @param {string} name */
  #personaChoice(name) {
    const box = element("input", { type: "checkbox", value: name });
    box.onchange = () => {
      const personas = [...this.#personas.querySelectorAll("input")]
        .filter((one) => one.checked)
        .map((one) => one.value);
      // Someone has to stay at the table.
      if (personas.length === 0) box.checked = true;
      else this.#onChange({ personas });
    };
    return element("label", {}, box, name);
  }

  /** @param {Kind} kind */
  #deliveryChoice(kind) {
    const options = DELIVERIES.map((value) => element("option", { value }, labels.deliveries[value]));
    const select = element("select", { name: kind }, ...options);
    select.onchange = () => this.#onChange({ kinds: { [kind]: /** @type {Delivery} */ (select.value) } });
    return element("label", { className: "row" }, labels.kinds[kind], select);
  }
}

/**
 * Rebuilds the controls only when their names change, so that the keyboard's focus survives a new state.
 * @template {string} Name
 * @param {HTMLElement} container
 * @param {Name[]} names
 * @param {(name: Name) => HTMLElement} build
 */
function keepControls(container, names, build) {
  const key = JSON.stringify(names);
  if (container.dataset.names === key) return;
  container.dataset.names = key;
  container.replaceChildren(...names.map(build));
}
