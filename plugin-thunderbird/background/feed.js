/**
 * Fills the daemon's store from Inbox and Sent while it has no account of its own, and tells it
 * what was moved or deleted. The daemon knows what it holds, so an interrupted feed just goes on.
 */

import { ask } from "../link/daemon.js";
import { batches, bytesOf, findMessages, keyOf, newestFirst } from "../shared/mail.js";
import { readSettings } from "../shared/settings.js";

const BATCH_MESSAGES = 10;
const BATCH_CHARS = 4 * 1024 * 1024;
const MOST_KEYS = 5000;
// Thunderbird may have to download a message whole, attachments and all.
const LARGEST_FED_BYTES = 8 * 1024 * 1024;
const QUIET_MS = 1500;
const SETTLE_MS = 2000;
// Listing folders may take this share of Thunderbird's time.
const LISTING_SHARE = 0.05;

/**
 * @typedef {import("../shared/mail.js").Header} Header
 * @typedef {import("../shared/mail.js").Folder} Folder
 */

/** @type {Header[]} What the daemon lacks, newest first. */
let backlog = [];
/** @type {Set<string>} Folders whose messages have changed since they were listed. */
const changed = new Set();
let allChanged = false;
let turn = Promise.resolve();
let busyUntil = 0;
let nextListing = 0;
let timer = 0;
let started = false;
let draining = false;

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Do one job at a time, so that a deletion cannot overtake the message that it deletes.
 * @param {() => Promise<void>} job
 */
function inTurn(job) {
  turn = turn.then(job).catch(async (error) => {
    console.debug("The feed stopped, and starts over at the next message shown.", error);
    backlog = [];
    started = false;
    await browser.storage.session.set({ upToDate: false });
  });
  return turn;
}

/** @type {typeof ask} */
async function insist(type, fields) {
  const reply = await ask(type, fields);
  if (reply.error) {
    throw new Error(reply.error);
  }
  return reply;
}

/** @returns {Promise<Set<string>>} The folders of which the daemon may hold mail. */
async function heldFolders() {
  return new Set((await browser.storage.local.get({ held: [] })).held);
}

/** @param {...Folder} folders They are about to be named to the daemon. */
export function hold(...folders) {
  return navigator.locks.request("held", async () => {
    const held = await heldFolders();
    if (folders.some(({ id }) => !held.has(id))) {
      folders.forEach(({ id }) => held.add(id));
      await browser.storage.local.set({ held: [...held] });
    }
  });
}

/** @returns {Promise<Folder[]>} */
async function inboxesAndSent() {
  const { feed, accountsOff } = await readSettings();
  const uses = feed ? ["inbox", "sent"] : [];
  const found = await Promise.all(uses.map((use) => browser.folders.query({ specialUse: [use] })));
  return found.flat().filter(({ accountId }) => !accountsOff.includes(accountId));
}

/**
 * @param {string} folder
 * @param {Header[]} headers
 * @returns {Promise<Header[]>} Those that the daemon does not have in that folder.
 */
async function lackedOf(folder, headers) {
  const lacked = [];
  for (const batch of batches(headers, MOST_KEYS)) {
    const wanted = new Set((await insist("feed-plan", { folder, keys: batch.map(keyOf) })).wanted);
    lacked.push(...batch.filter((header) => wanted.has(keyOf(header))));
  }
  return lacked;
}

/** @param {Header[]} headers A batch at most. One that cannot be read waits for the next start. */
async function send(headers) {
  for (const [folder, group] of Map.groupBy(headers, (header) => header.folder.id)) {
    const sent = group[0].folder.specialUse?.includes("sent") ?? false;
    let messages = [];
    for (const header of group) {
      const { raw } = await bytesOf(header.id);
      messages.push(...(raw ? [{ key: keyOf(header), raw }] : []));
      const full = messages.reduce((sum, message) => sum + message.raw.length, 0) > BATCH_CHARS;
      if (messages.length > 0 && (full || header === group.at(-1))) {
        await insist("feed", { folder, sent, messages });
        messages = [];
      }
    }
  }
}

/** Send the backlog while the user is not reading, and rest as long as each batch took. */
async function drain() {
  if (draining) {
    return;
  }
  draining = true;
  while (backlog.length > 0) {
    while (Date.now() < busyUntil) {
      await pause(busyUntil - Date.now());
    }
    const start = Date.now();
    await inTurn(async () => {
      backlog = (await insist("status")).feed ? backlog : [];
      const batch = backlog.splice(0, BATCH_MESSAGES);
      await send(batch);
      if (batch.length > 0 && backlog.length === 0) {
        // A plan that wants nothing lets the daemon train, if that is due.
        await insist("feed-plan", { folder: batch[0].folder.id, keys: [] });
      }
    });
    await pause(Math.min(Date.now() - start, QUIET_MS));
  }
  draining = false;
  await browser.storage.session.set({ upToDate: started && !timer });
}

/** List the folders that changed, erase what has left them, and queue what is new in them. */
async function compare() {
  const only = allChanged ? null : new Set(changed);
  allChanged = false;
  changed.clear();
  const fed = (await insist("status")).feed ? await inboxesAndSent() : [];
  const fedIds = new Set(fed.map(({ id }) => id));
  await hold(...fed);
  const held = await heldFolders();
  const { accountsOff } = await readSettings();
  const kept = (await browser.folders.query({}))
    .filter(({ id, accountId }) => held.has(id) && !accountsOff.includes(accountId))
    .map(({ id }) => id);
  const stale = kept.filter((id) => only?.has(id) ?? true);
  const folders = Object.fromEntries(kept.map((id) => [id, null]));
  backlog = backlog.filter(({ folder }) => fedIds.has(folder.id) && !stale.includes(folder.id));
  let listing = 0;
  for (const folderId of stale) {
    const start = Date.now();
    const headers = await findMessages({ folderId });
    listing += Date.now() - start;
    folders[folderId] = headers.map(keyOf);
    if (fedIds.has(folderId)) {
      backlog = backlog.concat(await lackedOf(folderId, headers.filter(isFit)));
    }
  }
  nextListing = Date.now() + listing / LISTING_SHARE;
  if (held.size > 0) {
    await insist("feed-keep", { folders });
  }
  backlog.sort(newestFirst);
  drain();
}

/** @type {(header: Header & {headersOnly: boolean}) => boolean} */
const isFit = ({ size, headersOnly }) => size <= LARGEST_FED_BYTES && !headersOnly;

/** @param {number} earliest */
function compareSoon(earliest) {
  browser.storage.session.set({ upToDate: false });
  clearTimeout(timer);
  timer = setTimeout(
    () => {
      timer = 0;
      inTurn(compare);
    },
    Math.max(earliest - Date.now(), SETTLE_MS),
  );
}

/** Compare every folder, as after a change of settings or of the folders themselves. */
export function feedAfresh() {
  started = allChanged = true;
  compareSoon(0);
}

/** Go on with whatever a restart, a suspension of the add-on or a broken link left undone. */
export async function resumeFeed() {
  if (!started) {
    started = true;
    if (!(await browser.storage.session.get("upToDate")).upToDate) {
      feedAfresh();
    }
  }
}

/** The user is reading, so the panel comes first. */
export function makeWay() {
  busyUntil = Date.now() + QUIET_MS;
  resumeFeed();
}

/** @returns {number} How many messages wait to be fed. */
export function backlogSize() {
  return backlog.length;
}

/** @type {(folder: Folder, info: {totalMessageCount?: number}) => Promise<void>} */
export async function noteCount(folder, info) {
  const usual = folder.specialUse?.some((use) => use === "inbox" || use === "sent");
  if (info.totalMessageCount === undefined || !(usual || (await heldFolders()).has(folder.id))) {
    return;
  }
  changed.add(folder.id);
  if (!timer) {
    compareSoon(nextListing);
  }
}

/** @param {Header[]} headers New mail goes before the backlog, and waits for no listing. */
export async function noteArrival(headers) {
  const fed = new Set((await inboxesAndSent()).map(({ id }) => id));
  const held = await heldFolders();
  const wanted = headers.filter(({ folder }) => fed.has(folder.id) && held.has(folder.id));
  if (wanted.length > 0) {
    backlog = wanted.filter(isFit).sort(newestFirst).concat(backlog);
    drain();
  }
}

/** @param {Header[]} headers */
async function remove(headers) {
  const held = await heldFolders();
  for (const [folder, group] of Map.groupBy(headers, (header) => header.folder?.id)) {
    for (const batch of held.has(folder) ? batches(group, MOST_KEYS) : []) {
      await insist("feed-remove", { folder, keys: batch.map(keyOf) });
    }
  }
}

/** @param {Promise<Header[]>} deleted */
export function noteDeletion(deleted) {
  inTurn(async () => remove(await deleted));
}

/**
 * Stored mail stays stored when it is filed away, and is erased when it is thrown away.
 * @param {Promise<Header[]>} before
 * @param {Promise<Header[]>} after
 */
export function noteMove(before, after) {
  inTurn(async () => {
    const [originals, moved] = await Promise.all([before, after]);
    const [from, to] = [originals[0]?.folder, moved[0]?.folder];
    if (!from || !(await heldFolders()).has(from.id)) {
      return;
    }
    const thrownAway = to?.specialUse?.some((use) => use === "trash" || use === "junk");
    if (to && !thrownAway && !(await readSettings()).accountsOff.includes(to.accountId)) {
      const lacked = new Set((await lackedOf(from.id, originals)).map(keyOf));
      const stored = moved.filter((header) => !lacked.has(keyOf(header)));
      for (const batch of batches(stored, BATCH_MESSAGES)) {
        await hold(to);
        await send(batch);
      }
    }
    await remove(originals);
  });
}
