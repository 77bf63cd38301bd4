/** Gathers what the catch-up tab lists, and opens it. */

import { ask } from "../link/daemon.js";
import { problemOf } from "../link/problems.js";
import { batches, everyMessage, findMessages, newestFirst, topicOf } from "../shared/mail.js";
import { chosenModel, readSettings } from "../shared/settings.js";
import { makeWay } from "./feed.js";
import { rankingOf } from "./summaries.js";

const MOST_MESSAGES = 2000;
const LOOKUP_MESSAGES = 250;
const SHORT_MAIL_SENTENCES = 3;

/**
 * @typedef {object} Gist
 * @property {string[]} sentences
 * @property {string[]} forwarded Those of them that the sender did not write.
 * @property {string[]} asks
 * @property {?string} reason
 * @property {string} [thread]
 *
 * @typedef {object} Entry
 * @property {number} id
 * @property {string} author
 * @property {string} topic
 * @property {Date} date
 * @property {?Gist} gist Null if the daemon's store lacks the message.
 *
 * @typedef {object} Listing
 * @property {string} title
 * @property {number} total There are fewer entries if this is past the limit.
 * @property {Entry[]} entries Newest first.
 * @property {boolean} turnedOff Whether mail is left out because its account is turned off.
 * @property {import("../link/problems.js").Problem} [problem]
 */

/** @type {Map<string, Promise<Listing>>} Listings that were begun while their tab opened. */
const begun = new Map();

/**
 * @param {URLSearchParams} source
 * @returns {Promise<[string, import("../shared/mail.js").Header[]]>} A title, and the messages.
 */
async function messagesOf(source) {
  const folderId = source.get("folder");
  if (folderId) {
    const folder = await browser.folders.get(folderId, false);
    const criteria = { folderId, read: false, includeSubFolders: Boolean(folder.isRoot) };
    return [folder.name, await findMessages(criteria)];
  }
  const key = `selection ${source.get("selection")}`;
  const selected = (await browser.storage.session.get({ [key]: [] }))[key];
  return [browser.i18n.getMessage("selectedMessages"), selected.sort(newestFirst)];
}

/**
 * @param {string} source The query of the tab's address.
 * @returns {Promise<Listing>}
 */
async function gather(source) {
  makeWay();
  const [title, all] = await messagesOf(new URLSearchParams(source));
  const { accountsOff } = await readSettings();
  const wanted = all.filter(({ folder }) => !accountsOff.includes(folder?.accountId));
  const headers = wanted.slice(0, MOST_MESSAGES);
  const model = await chosenModel();
  const replies = await Promise.all(
    batches(headers, LOOKUP_MESSAGES).map((batch) => {
      const messages = batch.map((h) => ({ message_id: h.headerMessageId, date: h.date.toJSON() }));
      return ask("lookup", { messages, ...model });
    }),
  );
  const fault = replies.find((reply) => reply.error);
  const found = fault ? [] : replies.flatMap((reply) => reply.found);
  const entries = headers.map(({ id, author, subject, date }, index) => {
    return { id, author, topic: topicOf(subject), date, gist: found[index] ?? null };
  });
  const turnedOff = wanted.length < all.length;
  return { title, total: wanted.length, entries, turnedOff, problem: fault && problemOf(fault) };
}

/**
 * @param {string} source
 * @returns {Promise<Listing>}
 */
export function listingOf(source) {
  const listing = begun.get(source) ?? gather(source);
  begun.delete(source);
  return listing;
}

/**
 * @param {number} messageId
 * @returns {Promise<Gist & {problem?: object}>} Of a message that is not stored.
 */
export async function gistOf(messageId) {
  makeWay();
  const { sentences, length, reason, problem } = await rankingOf(messageId);
  const texts = (test) => sentences.filter(test).map(({ text }) => text);
  return {
    sentences: texts(({ rank }) => rank <= (length || SHORT_MAIL_SENTENCES)),
    forwarded: texts(({ forwarded }) => forwarded),
    asks: texts(({ ask }) => ask),
    reason,
    problem,
  };
}

/** @param {Record<string, string>} fields */
async function openTab(fields) {
  const source = String(new URLSearchParams(fields));
  begun.set(source, gather(source));
  await browser.tabs.create({ url: `/pages/catch-up.html?${source}` });
}

/** @param {{id: string}} folder */
export function catchUpOnFolder(folder) {
  return openTab({ folder: folder.id });
}

/** @param {import("../shared/mail.js").Page} selection */
export async function catchUpOnSelection(selection) {
  const name = crypto.randomUUID();
  const headers = (await everyMessage(selection)).map(
    ({ id, headerMessageId, author, subject, date, folder }) => {
      return {
        id,
        headerMessageId,
        author,
        subject,
        date,
        folder: { accountId: folder?.accountId },
      };
    },
  );
  await browser.storage.session.set({ [`selection ${name}`]: headers });
  await openTab({ selection: name });
}

/** @param {{id: number, type: string}} [tab] Its selection if that is several, else its folder. */
export async function catchUpFrom(tab) {
  const id = tab?.type === "mail" ? tab.id : (await browser.mailTabs.query({}))[0]?.tabId;
  const [selection, { displayedFolder }] = await Promise.all([
    browser.mailTabs.getSelectedMessages(id),
    browser.mailTabs.get(id),
  ]);
  const selected = selection.messages.length > 1 || !displayedFolder;
  await (selected ? catchUpOnSelection(selection) : catchUpOnFolder(displayedFolder));
}
