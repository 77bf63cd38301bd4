/** The way to iqe-daemon by native messaging: Thunderbird starts the bridge. */

const HOST = "iqe_daemon";

/** @typedef {import("./daemon.js").Reply} Reply */

/** One bridge process, and the requests that wait for it. */
class Bridge {
  open = true;
  #port = browser.runtime.connectNative(HOST);
  /** @type {Map<number, (reply: Reply) => void>} */
  #waiting = new Map();

  constructor() {
    this.#port.onMessage.addListener((reply) => this.#receive(reply));
    this.#port.onDisconnect.addListener(() => this.#close("unreachable"));
  }

  /**
   * @param {{id: number}} request
   * @param {number} patience In milliseconds.
   * @returns {Promise<Reply>}
   */
  async send(request, patience) {
    const timer = setTimeout(() => this.#close("unreachable"), patience);
    const reply = await new Promise((resolve) => {
      this.#waiting.set(request.id, resolve);
      this.#port.postMessage(request);
    });
    clearTimeout(timer);
    this.#waiting.delete(request.id);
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

/** @type {?Bridge} */
let bridge = null;

/**
 * Send a request to the bridge, which is started unless one runs.
 * @param {{id: number}} request
 * @param {number} patience In milliseconds.
 * @returns {Promise<Reply>}
 */
export function sendToBridge(request, patience) {
  if (!bridge?.open) {
    bridge = new Bridge();
  }
  return bridge.send(request, patience);
}
