/** Finds the rest of a conversation in Thunderbird, and has it summarized. */

import { ask } from "../link/daemon.js";
import { problemOf } from "../link/problems.js";
import { LARGEST_MESSAGE_BYTES, bytesOf, findMessages, topicOf } from "../shared/mail.js";

const MOST_MESSAGES = 100;
const LARGEST_RELATIVE_BYTES = 8 * 1024 * 1024;
const HEAD_CHARS = 4 * 16 * 1024;
const ANCESTRY = /^(?:references|in-reply-to):.*(?:\r?\n[ \t].*)*/gim;

/**
 * @typedef {import("../shared/mail.js").Header} Header
 * @typedef {{text: string, author: string, date: ?string, message_id: string, forwarded: boolean}}
 *   ThreadSentence
 *
 * @typedef {object} Thread
 * @property {number} [messages]
 * @property {ThreadSentence[]} [sentences]
 * @property {ThreadSentence[]} [new] From the messages that the user has not read.
 * @property {Record<string, number>} [places] Thunderbird's id for each Message-ID.
 * @property {import("../link/problems.js").Problem} [problem]
 * @property {string} [reason]
 *
 * @typedef {{header: Header, raw: string, ids: string[]}} Member
 */

/** @type {?number} Thunderbird marks a message read on display, before the user has read it. */
let justRead = null;

/** @type {(header: Header, changes: {read?: boolean}) => Promise<void>} */
export async function noteChange(header, changes) {
  const displayed = changes.read && (await browser.messageDisplay.getDisplayedMessages());
  if (displayed?.messages?.some(({ id }) => id === header.id)) {
    justRead = header.id;
  }
}

/** @param {import("../shared/mail.js").Page} displayed */
export function noteDisplay({ messages }) {
  justRead = messages.some(({ id }) => id === justRead) ? justRead : null;
}

/**
 * @param {Header} header
 * @param {string} raw In base64.
 * @returns {Member} With its own Message-ID and those that it refers to.
 */
function memberOf(header, raw) {
  const [head] = atob(raw.slice(0, HEAD_CHARS)).split(/\r?\n\r?\n/, 1);
  const named = (head.match(ANCESTRY) ?? []).join(" ").matchAll(/<([^<>\s]+)>/g);
  return { header, raw, ids: [header.headerMessageId, ...Array.from(named, ([, id]) => id)] };
}

/**
 * @param {Header} header
 * @returns {Promise<Member[]>} The newest others of its subject, in its folder, Inbox and Sent.
 */
async function namesakesOf(header) {
  const topic = topicOf(header.subject);
  if (!header.folder || !topic) {
    return [];
  }
  const { accountId, id } = header.folder;
  const usual = await Promise.all(
    ["inbox", "sent"].map((use) => browser.folders.query({ accountId, specialUse: [use] })),
  );
  const folderId = [...new Set([id, ...usual.flat().map((folder) => folder.id)])];
  const seen = new Set([header.headerMessageId]);
  const members = [];
  let room = LARGEST_MESSAGE_BYTES - Math.min(header.size, LARGEST_MESSAGE_BYTES / 2);
  for (const other of await findMessages({ folderId, subject: topic })) {
    const wanted = topicOf(other.subject) === topic && other.size <= LARGEST_RELATIVE_BYTES;
    if (wanted && !seen.has(other.headerMessageId) && seen.size <= MOST_MESSAGES) {
      seen.add(other.headerMessageId);
      const { raw } = await bytesOf(other.id);
      if (raw && (room -= raw.length) > 0) {
        members.push(memberOf(other, raw));
      }
    }
  }
  return members;
}

/**
 * @param {Member} first
 * @param {Member[]} others
 * @returns {Member[]} The first, then those that references join to it: a subject may recur.
 */
function joinedTo(first, others) {
  const joined = new Set([first]);
  for (const member of joined) {
    const ids = new Set(member.ids);
    others.filter((other) => other.ids.some((id) => ids.has(id))).forEach((m) => joined.add(m));
  }
  return [...joined];
}

/**
 * @param {number} messageId
 * @returns {Promise<Thread>}
 */
export async function threadOf(messageId) {
  const header = await browser.messages.get(messageId);
  const [{ raw, reason }, namesakes] = await Promise.all([bytesOf(messageId), namesakesOf(header)]);
  if (reason) {
    return { reason };
  }
  const members = joinedTo(memberOf(header, raw), namesakes);
  const headers = members.map((member) => member.header);
  const unread = headers.filter(({ id, read }) => !read || (id === justRead && id === messageId));
  const reply = await ask("thread", {
    raw,
    raws: members.slice(1).map((member) => member.raw),
    unread: unread.map((other) => other.headerMessageId),
  });
  if (reply.error) {
    return { problem: problemOf(reply) };
  }
  return {
    messages: reply.messages,
    sentences: reply.sentences,
    // To someone who has read none of it, the whole summary is the news.
    new: unread.length < reply.messages ? reply.new : [],
    places: Object.fromEntries(headers.map((other) => [other.headerMessageId, other.id])),
  };
}

/**
 * @param {Thread} thread
 * @param {string} headerMessageId
 * @returns {Promise<Header|undefined>} The daemon's store may know mail that Thunderbird lacks.
 */
export async function memberNamed({ places }, headerMessageId) {
  if (Object.hasOwn(places, headerMessageId)) {
    return browser.messages.get(places[headerMessageId]).catch(() => undefined);
  }
  return headerMessageId ? (await findMessages({ headerMessageId }))[0] : undefined;
}
