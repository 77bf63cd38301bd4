/** Follows the displayed message, and hands its summary to the panel. */

import { withoutLargeAttachments } from "./attachments.js";
import { connect, summarize } from "./daemon.js";
import { viewOf } from "./view.js";

// In base64 this stays below the bridge's limit on a request.
const LARGEST_MESSAGE_BYTES = 32 * 1024 * 1024;

const styles = fetch(browser.runtime.getURL("panel.css")).then((response) => response.text());

/**
 * @param {{messages: {id: number}[]}} list
 * @returns {?number} The id of the list's one message; several get no panel.
 */
function onlyId({ messages }) {
  return messages.length === 1 ? messages[0].id : null;
}

/**
 * @param {number} tabId
 * @returns {Promise<?number>}
 */
async function displayedId(tabId) {
  return onlyId(await browser.messageDisplay.getDisplayedMessages(tabId));
}

/**
 * @param {number} messageId
 * @returns {Promise<import("./daemon.js").Reply>}
 */
async function summaryOf(messageId) {
  let raw;
  try {
    // Unlike getFull, getRaw does not decrypt.
    raw = await browser.messages.getRaw(messageId, { data_format: "BinaryString" });
  } catch {
    return { summary: { sentences: [], reason: "unreadable" } };
  }
  raw = withoutLargeAttachments(raw);
  if (raw.length > LARGEST_MESSAGE_BYTES) {
    return { summary: { sentences: [], reason: "too large" } };
  }
  return summarize(raw);
}

/**
 * @param {number} tabId
 * @param {?number} messageId A message that the tab has loaded.
 */
async function showPanel(tabId, messageId) {
  if (messageId === null) {
    return;
  }
  const reply = summaryOf(messageId);
  await browser.scripting.executeScript({ target: { tabId }, files: ["panel.js"] });
  // A port belongs to one document and dies with it. If the message is still displayed once the
  // port has answered, the document is that message's, and no other can get its summary.
  const port = browser.tabs.connect(tabId);
  const alive = await new Promise((resolve) => {
    port.onMessage.addListener(() => resolve(true));
    port.onDisconnect.addListener(() => resolve(false));
  });
  if (alive && (await displayedId(tabId)) === messageId) {
    port.postMessage({ view: viewOf(await reply), styles: await styles });
  }
  port.disconnect();
}

/** @param {{id: number}} tab */
async function showCurrentPanel(tab) {
  await showPanel(tab.id, await displayedId(tab.id));
}

// Each of these rejects, harmlessly, if the user leaves the message meanwhile.
browser.messageDisplay.onMessagesDisplayed.addListener((tab, list) => {
  showPanel(tab.id, onlyId(list)).catch(console.debug);
});
browser.runtime.onMessage.addListener((_retry, sender) => {
  showCurrentPanel(sender.tab).catch(console.debug);
});
browser.tabs.query({ type: ["mail", "messageDisplay"] }).then((tabs) => {
  tabs.forEach((tab) => showCurrentPanel(tab).catch(console.debug));
});

// The bridge warms up while Thunderbird starts, not while the first message waits.
browser.runtime.onStartup.addListener(connect);
