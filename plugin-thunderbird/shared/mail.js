/** Reads messages from Thunderbird. Nothing here changes one. */

import { withoutLargeAttachments } from "./attachments.js";

// In base64 this stays below the bridge's limit on a request.
export const LARGEST_MESSAGE_BYTES = 32 * 1024 * 1024;
const PREFIXES =
  /^(?:\s*(?:(?:re|fwd?|aw|wg|sv|vs|tr|rv|antw|odp)(?:\[\d+\])?\s*:|\[[^\]]{1,40}\]))+/i;

/**
 * @typedef {object} Header The part of Thunderbird's MessageHeader that the add-on uses.
 * @property {number} id Good until Thunderbird restarts or the message moves.
 * @property {string} headerMessageId
 * @property {string} author
 * @property {string} subject
 * @property {Date} date
 * @property {boolean} read
 * @property {number} size
 * @property {Folder} [folder] A message that was opened from a file has none.
 *
 * @typedef {{id: string, accountId: string, name: string, specialUse?: string[]}} Folder
 * @typedef {{id: ?string, messages: Header[]}} Page
 */

/**
 * @param {number} messageId
 * @param {boolean} [decrypt] Only ever at the user's request.
 * @returns {Promise<{raw?: string, reason?: string}>} Its bytes in base64, or why there are none.
 */
export async function bytesOf(messageId, decrypt = false) {
  let raw;
  try {
    raw = await browser.messages.getRaw(messageId, { data_format: "BinaryString", decrypt });
  } catch {
    return { reason: decrypt ? "undecryptable" : "unreadable" };
  }
  raw = withoutLargeAttachments(raw);
  return raw.length > LARGEST_MESSAGE_BYTES ? { reason: "too large" } : { raw: btoa(raw) };
}

/**
 * @param {Page|Promise<Page>} first
 * @param {(headers: Header[]) => void} [notice] It is told of each page as that arrives.
 * @returns {Promise<Header[]>} The messages of that page and of all that follow it.
 */
export async function everyMessage(first, notice) {
  let page = await first;
  notice?.(page.messages);
  const headers = [...page.messages];
  while (page.id) {
    page = await browser.messages.continueList(page.id);
    notice?.(page.messages);
    headers.push(...page.messages);
  }
  return headers;
}

/**
 * @param {object} criteria As for messages.query.
 * @param {(headers: Header[]) => void} [notice] As for `everyMessage`.
 * @returns {Promise<Header[]>} Newest first.
 */
export async function findMessages(criteria, notice) {
  const first = browser.messages.query({ messagesPerPage: 250, ...criteria });
  return (await everyMessage(first, notice)).sort(newestFirst);
}

/** @type {(a: Header, b: Header) => number} */
export const newestFirst = (a, b) => b.date - a.date;

/**
 * @param {Header} header
 * @returns {string} A name for the message within its folder that outlasts a restart.
 */
export function keyOf({ headerMessageId, date }) {
  return `${Math.floor(date / 1000)} ${headerMessageId.slice(0, 200)}`;
}

/**
 * @param {string} subject
 * @returns {string} The subject without "Re:", "Fwd:" and a list's tag.
 */
export function topicOf(subject) {
  return subject.replace(PREFIXES, "").trim();
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} size
 * @returns {T[][]}
 */
export function batches(items, size) {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}
