/** Follows the displayed message, and hands its ranking to the panel in its document. */

import { changeSettings, readSettings } from "../shared/settings.js";
import { makeWay } from "./feed.js";
import { rankingOf } from "./summaries.js";

const SCRIPTS = [
  "/shared/elements.js",
  "/shared/thread-list.js",
  "/panel/locate.js",
  "/panel/marks.js",
  "/panel/why.js",
  "/panel/view.js",
  "/panel/panel.js",
];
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
/** @type {Map<number, Promise<void>>} The panel that is on its way to each tab. */
const deliveries = new Map();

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
 * @param {number} tabId
 * @param {import("../shared/mail.js").Page} displayed What the tab has loaded.
 */
export function showPanel(tabId, displayed) {
  // This rejects, harmlessly, if the user leaves the message meanwhile.
  deliveries.set(tabId, deliver(tabId, displayed).catch(console.debug));
}

/** @type {(tabId: number, displayed: import("../shared/mail.js").Page) => Promise<void>} */
async function deliver(tabId, displayed) {
  const header = onlyOne(displayed);
  if (!header) {
    return;
  }
  makeWay();
  const ranking = rankingFor(header);
  const target = { tabId };
  await Promise.all([
    // A user's !important beats the message's own.
    browser.scripting.insertCSS({ target, files: ["/panel/document.css"], origin: "USER" }),
    browser.scripting.executeScript({ target, files: SCRIPTS, injectImmediately: true }),
  ]);
  // A port belongs to one document and dies with it. If the message is still displayed once the
  // port has answered, the document is that message's, and no other can get its summary.
  const port = browser.tabs.connect(tabId);
  const alive = await new Promise((resolve) => {
    port.onMessage.addListener(() => resolve(true));
    port.onDisconnect.addListener(() => resolve(false));
  });
  if (alive && (await displayedIn(tabId))?.id === header.id) {
    const arrival = expected?.id === header.id ? expected.arrival : null;
    expected = arrival ? null : expected;
    port.postMessage({
      messageId: header.id,
      ranking: await ranking,
      looks: await looks(),
      styles: await styles,
      arrival,
    });
  }
  port.disconnect();
}

/** @returns {Promise<{id: number}[]>} */
function messageTabs() {
  return browser.tabs.query({ type: ["mail", "messageDisplay"] });
}

/** Ask afresh for every message that is on display. */
export async function showAllPanels() {
  const shown = (await messageTabs()).map(async ({ id }) =>
    showPanel(id, await browser.messageDisplay.getDisplayedMessages(id)),
  );
  await Promise.allSettled(shown);
}

/**
 * @param {number} tabId
 * @param {{type: string}} order It waits for the panel, and is dropped if the tab gets none.
 */
export async function tellPanel(tabId, order) {
  const delivery = deliveries.get(tabId);
  await delivery;
  // An order is not meant for a message that was selected after it.
  if (delivery === deliveries.get(tabId)) {
    await browser.tabs.sendMessage(tabId, order).catch(console.debug);
  }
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
