/** Gathers what the catch-up tab lists, and opens it. */

import { ask } from "../link/daemon.js";
import { problemOf } from "../link/problems.js";
import { batches, everyMessage, findMessages, newestFirst, topicOf } from "../shared/mail.js";
import { chosenModel, readSettings } from "../shared/settings.js";
import { makeWay } from "./feed.js";
import { rankingOf } from "./summaries.js";

const MOST_MESSAGES = 2000;
const LOOKUP_MESSAGES = 100;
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
 * @param {(headers: import("../shared/mail.js").Header[]) => void} notice As for `everyMessage`.
 * @returns {Promise<[string, import("../shared/mail.js").Header[]]>} A title, and the messages.
 */
async function messagesOf(source, notice) {
  const folderId = source.get("folder");
  if (folderId) {
    const folder = await browser.folders.get(folderId, false);
    const criteria = { folderId, read: false, includeSubFolders: Boolean(folder.isRoot) };
    // With a timeout, Thunderbird sets and clears a timer for each message.
    const paging = { messagesPerPage: LOOKUP_MESSAGES, autoPaginationTimeout: 0 };
    return [folder.name, await findMessages({ ...criteria, ...paging }, notice)];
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
  const [{ accountsOff }, model] = await Promise.all([readSettings(), chosenModel()]);
  const isWanted = ({ folder }) => !accountsOff.includes(folder?.accountId);
  /** @type {Map<number, Promise<?Gist>>} */
  const gists = new Map();
  let fault;
  const lookUp = (headers) => {
    const fresh = headers.filter((header) => isWanted(header) && !gists.has(header.id));
    for (const batch of batches(fresh, LOOKUP_MESSAGES)) {
      const messages = batch.map((h) => ({ message_id: h.headerMessageId, date: h.date.toJSON() }));
      const replied = ask("lookup", { messages, ...model });
      const gistAt = async (index) => {
        const reply = await replied;
        fault = reply.error ? reply : fault;
        return reply.found?.[index] ?? null;
      };
      batch.forEach(({ id }, index) => gists.set(id, gistAt(index)));
    }
  };
  // The daemon works on one page while Thunderbird lists the next.
  const [title, all] = await messagesOf(
    new URLSearchParams(source),
    (page) => gists.size < MOST_MESSAGES && lookUp(page),
  );
  const wanted = all.filter(isWanted);
  const headers = wanted.slice(0, MOST_MESSAGES);
  lookUp(headers);
  const entries = await Promise.all(
    headers.map(async ({ id, author, subject, date }) => {
      return { id, author, topic: topicOf(subject), date, gist: await gists.get(id) };
    }),
  );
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
