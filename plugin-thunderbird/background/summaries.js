/** A message's ranked sentences, and the user's labels on them. */

import { ask } from "../link/daemon.js";
import { problemOf } from "../link/problems.js";
import { bytesOf, keyOf } from "../shared/mail.js";
import { chosenModel } from "../shared/settings.js";
import { hold } from "./feed.js";

/**
 * @typedef {object} Ranking
 * @property {import("../link/daemon.js").Sentence[]} sentences All, in reading order.
 * @property {number} length The summary is the sentences up to this rank.
 * @property {?string} [reason] Why there is no summary.
 * @property {import("../link/problems.js").Problem} [problem]
 * @property {boolean} [decrypted]
 */

/**
 * @param {string} type
 * @param {number} messageId
 * @param {{private?: boolean}} fields
 * @returns {Promise<Ranking>}
 */
async function rank(type, messageId, fields) {
  const { raw, reason } = await bytesOf(messageId, fields.private);
  if (reason) {
    return { sentences: [], length: 0, reason };
  }
  const reply = await ask(type, { raw, ...fields, ...(await chosenModel()) });
  if (reply.error) {
    return { sentences: [], length: 0, problem: problemOf(reply) };
  }
  return { sentences: reply.sentences, length: reply.length, reason: reply.summary.reason };
}

/**
 * @param {number} messageId
 * @returns {Promise<Ranking>}
 */
export function rankingOf(messageId) {
  return rank("summarize", messageId, {});
}

/**
 * @param {number} messageId
 * @returns {Promise<Ranking>} The daemon keeps nothing of it, and does not open its store.
 */
export async function decryptedRankingOf(messageId) {
  const ranking = await rank("summarize", messageId, { private: true });
  const reason = ranking.reason === "encrypted" ? "undecryptable" : ranking.reason;
  return { ...ranking, reason, decrypted: true };
}

/**
 * @param {number} messageId
 * @param {string} text
 * @param {?boolean} important Null takes the label back.
 * @returns {Promise<Ranking>}
 */
export async function teach(messageId, text, important) {
  const header = await browser.messages.get(messageId);
  if (!header.folder) {
    return {
      sentences: [],
      length: 0,
      problem: { notice: browser.i18n.getMessage("notInFolder") },
    };
  }
  await hold(header.folder);
  return rank("teach", messageId, {
    text,
    important,
    folder: header.folder.id,
    key: keyOf(header),
  });
}
