/** Says what went wrong, in the user's language, and which command mends it. */

const label = browser.i18n.getMessage;

const KNOWN = new Map([
  ["unreachable", { notice: label("unreachable"), command: "iqe-daemon setup" }],
  ["daemon too old", { notice: label("daemonTooOld"), command: "iqe-daemon setup" }],
  ["extension too old", { notice: label("extensionTooOld"), command: "iqe-daemon setup" }],
  ["not running", { notice: label("notRunning"), command: "iqe-daemon service install" }],
  ["not paired", { notice: label("notPaired"), command: "iqe-daemon pair" }],
  ["wrong code", { notice: label("wrongCode"), command: "iqe-daemon pair" }],
  ["not a code", { notice: label("notACode"), command: "iqe-daemon pair" }],
]);

/** @typedef {{notice: string, command?: string}} Problem */

/**
 * @param {{error: string, detail?: string}} reply
 * @returns {Problem}
 */
export function problemOf({ error, detail }) {
  return KNOWN.get(error) ?? { notice: detail ?? error };
}
