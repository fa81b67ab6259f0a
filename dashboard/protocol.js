// The wire types, as in src/table/protocol.rs. Fields that the page does not use are left out.

/**
 * @typedef {"correction" | "answer" | "reply" | "empathy" | "decision" | "remark"} Kind
 * @typedef {typeof MODES[number]} Mode
 * @typedef {typeof DELIVERIES[number]} Delivery
 * @typedef {typeof PRESETS[number]} Preset
 * @typedef {Partial<Record<Kind, Delivery>>} Deliveries
 * @typedef {{title: string, quote: string, address: string, origin: "library" | "encyclopedia" | "website",
 *   date?: string}} Source
 * @typedef {{at: number, source: string, terms: string, language: string}} Query
 * @typedef {{source: string, cause: string, message: string, seconds?: number, detail?: string, language?: string}}
 *   Trouble
 *
 * @typedef {object} Research
 * @property {boolean | null} web Null until the owner has answered.
 * @property {string} contact
 * @property {string} searxng
 * @property {string} kiwix
 * @property {boolean} has_brave_key
 * @property {string[]} sources
 * @property {string[]} reading
 * @property {Trouble[]} troubles
 *
 * @typedef {object} State
 * @property {"state"} type
 * @property {Mode} mode
 * @property {number} talkativeness
 * @property {Deliveries} kinds
 * @property {string} language
 * @property {string[]} personas
 * @property {string[]} available_personas
 * @property {number} library_documents
 * @property {number | null} library_progress
 * @property {string[]} library_problems
 * @property {Research} research
 * @property {string[]} fallbacks
 *
 * @typedef {{type: "heard", id: number, speaker: string | null, text: string, language: string}} Heard
 * @typedef {{type: "verdict", id: number, utterance: number, claim: string,
 *   verdict: "supported" | "refuted" | "unknown", source: Source}} Verdict
 * @typedef {{type: "card" | "spoke", id: number, kind: Kind, persona: string, text: string, source?: Source,
 *   unsourced: boolean, reason?: string}} Contribution
 * @typedef {{type: "withdrawn", id: number, reason: string}} Withdrawn
 * @typedef {{type: "decision", kind: Kind, speak: boolean, reason: string,
 *   scores: Record<typeof SCORES[number], number>}} Decision
 * @typedef {State | Heard | Verdict | Contribution | Withdrawn | Decision
 *   | ({type: "query"} & Query)
 *   | {type: "queries", at: number, queries: Query[]}
 *   | {type: "voice", active: boolean}
 *   | {type: "speech_start"}
 *   | {type: "speech_stop", interrupted: boolean}
 *   | {type: "error", message: string}} TableEvent
 *
 * @typedef {{mode?: Mode, talkativeness?: number, preset?: Preset, kinds?: Deliveries, personas?: string[]}} Change
 * @typedef {{web?: boolean, contact?: string, searxng?: string, kiwix?: string, brave_key?: string}} ResearchChange
 * @typedef {({type: "settings"} & Change)
 *   | ({type: "research"} & ResearchChange)
 *   | {type: "feedback", id: number, up: boolean}
 *   | {type: "ask", text: string}
 *   | {type: "stop"}} Command
 */

export const MODES = /** @type {const} */ (["ambient", "wake"]);
export const DELIVERIES = /** @type {const} */ (["spoken", "card", "off"]);
export const PRESETS = /** @type {const} */ (["home", "office"]);
export const SCORES = /** @type {const} */ (["relevance", "priority", "timing", "confidence", "threshold"]);
export const MAX_PERSONAS = 4;
export const MICROPHONE_RATE = 16000;
export const SPEECH_RATE = 22050;
/** A 16-bit sample divided by this lies between -1 and 1. */
export const FULL_SCALE = 32768;
