// What research is doing: its sources and their trouble, what it reads, and every query of the sitting, newest first.

/** @import {Query, Research, Trouble} from "../protocol.js" */

import { labels } from "../labels/index.js";
import { byId, element, timestamp } from "./dom.js";

const list = byId("queries", HTMLOListElement);

/** @param {Research} research */
export function showResearch({ sources, reading, troubles }) {
  const status = [
    sources.length > 0 ? labels.researchOn(sources.join(", ")) : labels.researchOff,
    reading.length > 0 ? labels.reading(reading.join(", ")) : "",
  ];
  byId("research-status", HTMLElement).textContent = status.join(" ").trim();
  byId("troubles", HTMLElement).replaceChildren(...troubles.map(troubleLine));
}

/** @param {{at: number, queries: Query[]}} sitting */
export function showQueries({ at, queries }) {
  list.replaceChildren(...queries.map((query) => queryLine(query, at)).reverse());
}

/** @param {Query} query */
export function showQuery(query) {
  list.prepend(queryLine(query, query.at));
}

/**
 * @param {Query} query
 * @param {number} now On the table's clock.
 */
function queryLine({ at, source, terms, language }, now) {
  const where = element("span", { className: "faint" }, `${source} · ${language}`);
  return element("li", {}, timestamp(now - at), element("span", { className: "terms" }, terms), where);
}

/** @param {Trouble} trouble */
function troubleLine(trouble) {
  return element("li", { className: "notice" }, element("b", {}, `${trouble.source}: `), labels.trouble(trouble));
}
