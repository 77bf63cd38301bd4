/** Follows the displayed message, and hands its ranking to the panel in its document. */

import { changeSettings, readSettings } from "../shared/settings.js";
import { makeWay } from "./feed.js";
import { rankingOf } from "./summaries.js";

// Each injection is a round trip through Thunderbird's busy main process, so xpi.py joins the parts.
const SCRIPT = "/panel/joined.js";
const HEAD_START_MS = 2000;

const styles = Promise.all(
  ["/shared/theme.css", "/shared/sentences.css", "/panel/panel.css"].map(async (path) =>
    (await fetch(path)).text(),
  ),
).then((sheets) =>
  // A message's @property rules reach into a shadow root, so it must not know the variables' names.
  sheets.join("\n").replace(/--(?=[a-z])/g, `--${crypto.randomUUID()}-`),
);

/**
 * @typedef {import("../shared/mail.js").Header} Header
 * @typedef {{text: string, thread?: import("./threads.js").Thread}} Arrival What a jump shows.
 */

/** @type {?{id: number, since: number, ranking: ReturnType<typeof rankingOf>}} */
let headStart = null;
/** @type {?{id: number, arrival: Arrival}} */
let expected = null;

/**
 * @param {import("../shared/mail.js").Page} page
 * @returns {?Header} The page's one message; several get no panel.
 */
function onlyOne({ messages }) {
  return messages.length === 1 ? messages[0] : null;
}

/**
 * @param {number} tabId
 * @returns {Promise<?Header>}
 */
async function displayedIn(tabId) {
  return onlyOne(await browser.messageDisplay.getDisplayedMessages(tabId));
}

/**
 * @param {Header} header
 * @returns {Promise<boolean>}
 */
async function isWanted(header) {
  return !(await readSettings()).accountsOff.includes(header.folder?.accountId);
}

/** @returns {Promise<object>} The settings that the panel follows. */
async function looks() {
  const { placement, length, folded, highlight } = await readSettings();
  return { placement, length, folded, highlight };
}

/**
 * Rank a selected message while Thunderbird is still loading it.
 * @param {import("../shared/mail.js").Page} selection
 */
export async function prepare(selection) {
  const header = onlyOne(selection);
  makeWay();
  if (header && (await isWanted(header))) {
    headStart = { id: header.id, since: Date.now(), ranking: rankingOf(header.id) };
  }
}

/**
 * @param {Header} header
 * @returns {Promise<?import("./summaries.js").Ranking>} Null if its account is turned off.
 */
async function rankingFor(header) {
  const early = headStart;
  headStart = null;
  if (early?.id === header.id && Date.now() - early.since < HEAD_START_MS) {
    return early.ranking;
  }
  return (await isWanted(header)) ? rankingOf(header.id) : null;
}

/**
 * Answer a document's panel. Thunderbird names the displayed message only once that has loaded, and
 * a reply dies with the document that asked, so none reaches a later message.
 * @param {number} tabId
 * @returns {Promise<?object>} Null if the tab does not display one message.
 */
export async function contentsOfPanel(tabId) {
  makeWay();
  // A user's !important beats the message's own.
  const css = { target: { tabId }, files: ["/panel/document.css"], origin: "USER" };
  // This rejects, harmlessly, if the user leaves the message meanwhile.
  const styled = browser.scripting.insertCSS(css).catch(console.debug);
  const header = await displayedIn(tabId);
  if (!header) {
    return null;
  }
  const arrival = expected?.id === header.id ? expected.arrival : null;
  expected = arrival ? null : expected;
  const ranking = await rankingFor(header);
  await styled;
  const { id: messageId, subject } = header;
  return { messageId, subject, ranking, looks: await looks(), styles: await styles, arrival };
}

/** The panel's script starts while a message loads, so that it is painted soon after the text. */
export async function watchMessages() {
  const { messageDisplay } = browser.scripting;
  if ((await messageDisplay.getRegisteredScripts()).length === 0) {
    await messageDisplay.registerScripts([{ id: "panel", js: [SCRIPT], runAt: "document_start" }]);
  }
  await showAllPanels();
}

/** @returns {Promise<{id: number}[]>} */
function messageTabs() {
  return browser.tabs.query({ type: ["mail", "messageDisplay"] });
}

/** Ask afresh for every message that is on display. */
export async function showAllPanels() {
  const shown = (await messageTabs()).map(async ({ id: tabId }) => {
    if (await displayedIn(tabId)) {
      await browser.scripting.executeScript({ target: { tabId }, files: [SCRIPT] });
      tellPanel(tabId, { type: "refill" });
    }
  });
  await Promise.allSettled(shown);
}

/**
 * @param {number} tabId
 * @param {{type: string}} order It is dropped if the tab has no panel.
 */
export function tellPanel(tabId, order) {
  browser.tabs.sendMessage(tabId, order).catch(console.debug);
}

export async function restyleAllPanels() {
  const order = { type: "looks", looks: await looks() };
  (await messageTabs()).forEach(({ id }) => tellPanel(id, order));
}

export async function toggleFolded() {
  await changeSettings({ folded: !(await readSettings()).folded });
}

/**
 * Display a message and scroll to one of its sentences.
 * @param {{id: number, type: string}} from The tab in which the user asked.
 * @param {Header} header
 * @param {Arrival} arrival
 */
export async function jumpTo(from, header, arrival) {
  const current = ["mail", "messageDisplay"].includes(from.type) && (await displayedIn(from.id));
  if (current?.id === header.id) {
    tellPanel(from.id, { type: "reveal", text: arrival.text });
    return;
  }
  expected = { id: header.id, arrival };
  if (from.type === "mail") {
    await browser.mailTabs.setSelectedMessages(from.id, [header.id]);
  } else {
    await browser.messageDisplay.open({ messageId: header.id, location: "tab" });
  }
}
