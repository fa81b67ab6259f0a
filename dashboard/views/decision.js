// The latest decision to speak or stay quiet, with the score at each gate.

import { labels, language } from "../labels/index.js";
import { SCORES } from "../protocol.js";
import { byId, element } from "./dom.js";

const twoDecimals = new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @param {import("../protocol.js").Decision} decision */
export function showDecision({ kind, speak, reason, scores }) {
  const cells = SCORES.flatMap((name) => {
    const bar = element("span", { className: "bar" });
    bar.style.setProperty("--filled", `${100 * scores[name]}%`);
    return [element("span", {}, labels.scores[name]), bar, element("span", {}, twoDecimals.format(scores[name]))];
  });
  byId("decision", HTMLElement).replaceChildren(
    element("p", {}, element("b", {}, speak ? labels.speaks : labels.staysQuiet), ` · ${labels.kinds[kind]}`),
    element("p", { className: "faint" }, reason),
    element("div", { className: "scores faint" }, ...cells),
  );
}
