/** Tells a reply that is being written which asks it has not touched. It never edits the draft. */

import { ask } from "../link/daemon.js";
import { problemOf } from "../link/problems.js";
import { bytesOf } from "../shared/mail.js";
import { readSettings } from "../shared/settings.js";

const WATCHER = { id: "typing", js: ["/compose/typing.js"] };

/**
 * @typedef {object} Asks
 * @property {{text: string, touched: boolean}[]} [asks]
 * @property {"permission"|"no reply"|"account off"|"encrypted"} [lacks]
 * @property {import("../link/problems.js").Problem} [problem]
 */

/** @type {?{id: number, raw?: string}} So that typing does not fetch the original again. */
let original = null;

function mayReadDrafts() {
  return browser.permissions.contains({ permissions: ["compose"] });
}

/** Have each compose window tell when the user pauses, if the add-on may read drafts. */
export async function watchDrafts() {
  if (!(await mayReadDrafts())) {
    return;
  }
  const { compose } = browser.scripting;
  if ((await compose.getRegisteredScripts()).length === 0) {
    await compose.registerScripts([WATCHER]);
    for (const { id } of await browser.tabs.query({ type: "messageCompose" })) {
      await browser.scripting.executeScript({ target: { tabId: id }, files: WATCHER.js });
    }
  }
}

/**
 * @param {string} html
 * @returns {string} The draft as plain text, with ">" before quoted lines, and no signature.
 */
function plainText(html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  body.querySelectorAll(".moz-signature, style").forEach((node) => node.remove());
  body.querySelectorAll("br, div, li, td").forEach((node) => node.after("\n"));
  body.querySelectorAll("p").forEach((node) => node.after("\n\n"));
  for (const quote of body.querySelectorAll("blockquote[type=cite]")) {
    quote.replaceWith(`\n${quote.textContent.trim().replace(/^/gm, "> ")}\n`);
  }
  return body.textContent;
}

/**
 * @param {number} tabId
 * @returns {Promise<Asks>}
 */
async function findAsks(tabId) {
  if (!(await mayReadDrafts())) {
    return { lacks: "permission" };
  }
  const draft = await browser.compose.getComposeDetails(tabId);
  const id = draft.relatedMessageId;
  if (draft.type !== "reply" || !id) {
    return { lacks: "no reply" };
  }
  const { folder } = await browser.messages.get(id);
  if ((await readSettings()).accountsOff.includes(folder?.accountId)) {
    return { lacks: "account off" };
  }
  const { raw } = original?.id === id ? original : (original = { id, ...(await bytesOf(id)) });
  if (!raw) {
    return { asks: [] };
  }
  const text = draft.isPlainText ? draft.plainTextBody : plainText(draft.body);
  const reply = await ask("asks", { raw, draft: text });
  if (reply.reason === "encrypted") {
    return { lacks: "encrypted" };
  }
  return reply.error ? { problem: problemOf(reply) } : { asks: reply.asks };
}

/**
 * @param {number} tabId A compose window's. Its button gets the number of untouched asks.
 * @returns {Promise<Asks>}
 */
export async function asksOf(tabId) {
  const found = await findAsks(tabId);
  const open = found.asks?.filter(({ touched }) => !touched).length;
  await browser.composeAction.setBadgeBackgroundColor({ tabId, color: "#1373d9" });
  await browser.composeAction.setBadgeText({ tabId, text: open ? open.toLocaleString() : "" });
  return found;
}
