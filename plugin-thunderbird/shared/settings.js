/** The user's choices. Each is one key of the add-on's local storage. */

const DEFAULTS = {
  /** @type {"above"|"beside"} */
  placement: "above",
  /** @type {"shorter"|"standard"|"longer"} */
  length: "standard",
  folded: false,
  highlight: true,
  pureIqe: false,
  feed: true,
  /** @type {string[]} Accounts that get no panel and are not fed. */
  accountsOff: [],
  /** @type {?{port: number, token: string}} */
  pairing: null,
};

/** @typedef {typeof DEFAULTS} Settings */

/** @type {?Promise<Settings>} */
let cached = null;
browser.storage.local.onChanged.addListener(() => (cached = null));

/** @returns {Promise<Settings>} */
export function readSettings() {
  return (cached ??= browser.storage.local.get(DEFAULTS));
}

/** @param {Partial<Settings>} changes */
export async function changeSettings(changes) {
  await browser.storage.local.set(changes);
  cached = null;
}

/** @returns {Promise<{model?: string}>} The field by which a request names the chosen model. */
export async function chosenModel() {
  return (await readSettings()).pureIqe ? { model: "iqe" } : {};
}
