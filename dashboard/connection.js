// The line to the server: trades the token for a cookie, waits for the models, and reconnects.

/** @import {Command, TableEvent} from "./protocol.js" */
/** @typedef {"connecting" | "loading" | "open" | "disconnected" | "noToken"} Link */

const FIRST_RETRY_MS = 500;
const SLOWEST_RETRY_MS = 4000;
/** Two seconds of sound. Anything later is dropped: it would be heard too late to matter. */
const MAX_BACKLOG_BYTES = 64000;

export class Connection {
  #listeners;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {string | undefined} Held only until the server has set the cookie. */
  #token;
  #retryMs = FIRST_RETRY_MS;

  /**
   * @param {object} listeners
   * @param {(link: Link) => void} listeners.onLink
   * @param {(event: TableEvent) => void} listeners.onEvent
   * @param {(samples: Int16Array) => void} listeners.onAudio
   */
  constructor(listeners) {
    this.#listeners = listeners;
  }

  async keepOpen() {
    this.#takeToken();
    // Pasting the printed address into an open tab changes only the fragment.
    addEventListener("hashchange", () => this.#takeToken());
    for (;;) {
      this.#listeners.onLink(await this.#attempt().catch(() => "disconnected"));
      await new Promise((resolve) => setTimeout(resolve, this.#retryMs));
      this.#retryMs = Math.min(2 * this.#retryMs, SLOWEST_RETRY_MS);
    }
  }

  /** @param {Command} command */
  send(command) {
    this.#socket?.send(JSON.stringify(command));
  }

  /** @param {Int16Array} samples */
  sendAudio(samples) {
    if (this.#socket && this.#socket.bufferedAmount < MAX_BACKLOG_BYTES) this.#socket.send(samples);
  }

  #takeToken() {
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    if (token === null) return;
    this.#token = encodeHeader(token);
    history.replaceState(null, "", location.pathname + location.search);
  }

  /** @returns {Promise<Link>} why there is no connection, or no longer one */
  async #attempt() {
    const token = this.#token;
    const session = await fetch("/session", {
      method: "POST",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    if (this.#token === token) this.#token = undefined;
    if (session.status === 401) return "noToken";
    if (!(await fetch("/health")).ok) return "loading";
    await this.#converse();
    return "disconnected";
  }

  /** Resolves when the socket has closed. The page's own `?table=NAME` picks the table. */
  async #converse() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws${location.search}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.#listeners.onAudio(new Int16Array(data));
      /** @type {TableEvent} */
      const event = JSON.parse(data);
      // The first state shows that there was a seat; a full table sends an error and closes.
      if (event.type === "state" && !this.#socket) {
        this.#socket = socket;
        this.#retryMs = FIRST_RETRY_MS;
        this.#listeners.onLink("open");
      }
      this.#listeners.onEvent(event);
    };
    await new Promise((resolve) => (socket.onclose = resolve));
    this.#socket = undefined;
  }
}

/**
 * `fetch` throws on a header that is not plain ASCII. A mangled token should be refused like any wrong one.
 * @param {string} token
 */
function encodeHeader(token) {
  return token.replace(/[^!-~]/g, "?");
}
