/** The link to iqe-daemon. docs/thunderbird.md defines its messages. */

const HOST = "iqe_daemon";
const VERSION = 1;
const PATIENCE_MS = 30_000;

/**
 * @typedef {{text: string, forwarded: boolean}} Sentence
 * @typedef {{sentences: Sentence[], reason: ?string}} Summary
 * @typedef {{summary?: Summary, error?: string, detail?: string}} Reply
 */

/** One bridge process, and the requests that wait for it. */
class Link {
  open = true;
  #port = browser.runtime.connectNative(HOST);
  /** @type {Map<number, (reply: Reply) => void>} */
  #waiting = new Map();
  #lastId = 0;

  constructor() {
    this.#port.onMessage.addListener((reply) => this.#receive(reply));
    this.#port.onDisconnect.addListener(() => this.#close("unreachable"));
  }

  /**
   * @param {object} request
   * @returns {Promise<Reply>}
   */
  async ask(request) {
    const id = ++this.#lastId;
    const timer = setTimeout(() => this.#close("unreachable"), PATIENCE_MS);
    const reply = await new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      this.#port.postMessage({ version: VERSION, id, ...request });
    });
    clearTimeout(timer);
    this.#waiting.delete(id);
    return reply;
  }

  /** @param {Reply & {id: ?number}} reply */
  #receive(reply) {
    if (reply.error === "daemon too old" || reply.error === "extension too old") {
      this.#close(reply.error);
    } else {
      this.#waiting.get(reply.id)?.(reply);
    }
  }

  /**
   * End the process, so that the next request starts whatever is installed by then.
   * @param {string} error
   */
  #close(error) {
    this.open = false;
    this.#port.disconnect();
    this.#waiting.forEach((resolve) => resolve({ error }));
  }
}

/** @type {?Link} */
let link = null;

/** @returns {Link} The link to a bridge, which is started unless one runs. */
export function connect() {
  if (!link?.open) {
    link = new Link();
  }
  return link;
}

/**
 * @param {string} raw A whole message, one character a byte.
 * @returns {Promise<Reply>}
 */
export function summarize(raw) {
  return connect().ask({ type: "summarize", raw: btoa(raw) });
}
