// One card for each id, newest first. A verdict, its correction and its withdrawal all land on the same card.

/** @import {Contribution, Source, Verdict, Withdrawn} from "../protocol.js" */
/**
 * @typedef {object} Card
 * @property {HTMLElement} node
 * @property {HTMLElement} time
 * @property {HTMLFieldSetElement} thumbs
 * @property {Verdict} [verdict]
 * @property {Contribution} [contribution]
 * @property {Withdrawn} [withdrawn]
 */

import { labels, language } from "../labels/index.js";
import { byId, element, timestamp } from "./dom.js";

const MAX_CARDS = 50;

export class Cards {
  #list = byId("cards", HTMLElement);
  /** @type {Map<number, Card>} */
  #cards = new Map();
  #onFeedback;

  /** @param {(id: number, up: boolean) => void} onFeedback */
  constructor(onFeedback) {
    this.#onFeedback = onFeedback;
  }

  /** @param {Verdict | Contribution | Withdrawn} event */
  show(event) {
    if (event.type === "withdrawn" && !this.#cards.has(event.id)) return;
    const card = this.#cards.get(event.id) ?? this.#add(event.id);
    if (event.type === "verdict") card.verdict = event;
    else if (event.type === "withdrawn") card.withdrawn = event;
    else card.contribution = event;
    draw(card);
  }

  /** Keeps the cards on screen but gives up their ids, which the next connection may use for others. */
  detach() {
    for (const { thumbs } of this.#cards.values()) thumbs.disabled = true;
    this.#cards.clear();
  }

  /**
   * @param {number} id
   * @returns {Card}
   */
  #add(id) {
    const node = element("article", { className: "card panel" });
    const card = { node, time: timestamp(), thumbs: thumbButtons((up) => this.#onFeedback(id, up)) };
    this.#cards.set(id, card);
    this.#list.prepend(node);
    if (this.#list.childElementCount > MAX_CARDS) this.#list.lastElementChild?.remove();
    for (const [oldId, old] of this.#cards) if (!old.node.isConnected) this.#cards.delete(oldId);
    return card;
  }
}

/** @param {Card} card */
function draw({ node, time, thumbs, verdict, contribution, withdrawn }) {
  const title = contribution ? labels.kinds[contribution.kind] : verdict && labels.verdicts[verdict.verdict];
  const source = contribution?.source ?? verdict?.source;
  const fate = describeFate(contribution, withdrawn);
  const parts = [
    element("div", { className: "row" }, element("h3", {}, title), byline(contribution, time)),
    verdict && element("p", { className: "claim" }, element("q", {}, verdict.claim)),
    contribution && element("p", { className: "text" }, contribution.text),
    source && quotation(source),
    contribution?.unsourced && element("p", { className: "notice" }, labels.unsourced),
    fate &&
      element("div", { className: "row" }, element("p", { className: "fate faint" }, fate), contribution && thumbs),
  ];
  node.dataset.kind = contribution?.kind ?? verdict?.verdict;
  node.classList.toggle("withdrawn", Boolean(withdrawn));
  node.replaceChildren(...parts.filter((part) => part instanceof Node));
}

/**
 * @param {Contribution | undefined} contribution
 * @param {HTMLElement} time
 */
function byline(contribution, time) {
  return element("p", { className: "faint" }, contribution && `${contribution.persona} · `, time);
}

/**
 * @param {Contribution | undefined} contribution
 * @param {Withdrawn | undefined} withdrawn
 */
function describeFate(contribution, withdrawn) {
  if (withdrawn) return `${labels.withdrawn} · ${withdrawn.reason}`;
  if (contribution?.type === "card") return `${labels.notSpoken} · ${contribution.reason}`;
  return contribution && labels.spoken;
}

/** @param {Source} source */
function quotation({ title, quote, address, origin, date }) {
  // An address comes from a stranger, so only a web address becomes a link, and its host is shown.
  const url = origin !== "library" && /^https?:\/\//i.test(address) && URL.canParse(address) && new URL(address);
  const name = url ? element("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, title) : title;
  const day = date && new Date(date).toLocaleDateString(language, { dateStyle: "medium", timeZone: "UTC" });
  const details = [url ? url.host : address, day].filter(Boolean).join(" · ");
  const caption = element("figcaption", { className: "faint" }, element("cite", {}, name), ` · ${details}`);
  return element("figure", {}, element("blockquote", {}, quote), caption);
}

/**
 * One vote for each card, since every vote moves a threshold.
 * @param {(up: boolean) => void} onVote
 */
function thumbButtons(onVote) {
  const group = element("fieldset", { className: "thumbs" });
  for (const up of [true, false]) {
    const title = up ? labels.helpful : labels.unhelpful;
    const button = element("button", { type: "button", className: up ? "up" : "down", title, ariaLabel: title });
    button.onclick = () => {
      button.ariaPressed = "true";
      group.disabled = true;
      onVote(up);
    };
    group.append(button);
  }
  return group;
}
