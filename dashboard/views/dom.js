import { language } from "../labels/index.js";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const node = document.getElementById(id);
  if (!(node instanceof type)) throw new Error(`index.html has no ${type.name} with the id ${id}`);
  return node;
}

/**
 * Strings become text nodes, never markup. Empty children are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string | false | null | undefined)[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

/** The time of day. */
export function timestamp(secondsAgo = 0) {
  const now = new Date(Date.now() - 1000 * secondsAgo);
  const text = now.toLocaleTimeString(language, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return element("time", { className: "faint", dateTime: now.toISOString() }, text);
}
