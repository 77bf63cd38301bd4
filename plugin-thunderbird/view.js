/** Turns the daemon's reply into what the panel says, in the user's language. */

const SETUP = "iqe-daemon setup";
const REASONS = new Map([
  ["encrypted", "encrypted"],
  ["no text", "noText"],
  ["too large", "tooLarge"],
  ["unreadable", "unreadable"],
]);
const MENDED_BY_SETUP = new Map([
  ["unreachable", "unreachable"],
  ["daemon too old", "daemonTooOld"],
  ["extension too old", "extensionTooOld"],
]);

/**
 * @typedef {object} View
 * @property {import("./daemon.js").Sentence[]} [sentences]
 * @property {string} [notice] Why there are no sentences.
 * @property {string} [command] What to run.
 * @property {boolean} [retry] Whether asking again may help.
 */

/**
 * @param {import("./daemon.js").Reply} reply
 * @returns {?View} Null if there is to be no panel.
 */
export function viewOf({ summary, error, detail }) {
  const label = browser.i18n.getMessage;
  if (MENDED_BY_SETUP.has(error)) {
    return { notice: label(MENDED_BY_SETUP.get(error)), command: SETUP, retry: true };
  }
  if (!summary) {
    return { notice: label("failed", detail ?? error), retry: true };
  }
  if (summary.sentences.length > 0) {
    return { sentences: summary.sentences };
  }
  if (summary.reason === "too short") {
    return null;
  }
  return { notice: label(REASONS.get(summary.reason) ?? "otherReason", summary.reason) };
}
