/** Requests to iqe-daemon, by whichever way is set up. docs/bridge.md defines them. */

import { readSettings } from "../shared/settings.js";
import { sendToDoor } from "./door.js";
import { sendToBridge } from "./native.js";

const VERSION = 1;
const PATIENCE_MS = 30_000;
const LONG_PATIENCE_MS = 600_000;
const SLOW = new Set(["report", "rollback", "feed", "feed-plan", "feed-remove", "feed-keep"]);

/**
 * @typedef {object} Sentence
 * @property {string} text
 * @property {number} rank 1 is the best.
 * @property {number} score
 * @property {Record<string, number>} terms They add up to the score.
 * @property {boolean} forwarded
 * @property {boolean} ask
 * @property {?string} answers The quoted line that it answers.
 * @property {string[]} quoted_by
 * @property {?boolean} important The user's label.
 *
 * @typedef {{error?: string, detail?: string, [field: string]: any}} Reply
 */

let lastId = 0;

/**
 * @param {string} type
 * @param {object} [fields]
 * @returns {Promise<Reply>} It never rejects: a fault is a reply with an `error`.
 */
export async function ask(type, fields = {}) {
  const request = { ...fields, version: VERSION, id: ++lastId, type };
  const patience = SLOW.has(type) ? LONG_PATIENCE_MS : PATIENCE_MS;
  const { pairing } = await readSettings();
  return pairing ? sendToDoor(pairing, request, patience) : sendToBridge(request, patience);
}
