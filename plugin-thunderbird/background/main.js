/**
 * Joins Thunderbird's events to the rest. Thunderbird suspends an idle add-on and wakes it for the
 * listeners that it registered at once, so all of them stand here.
 */

import { ask } from "../link/daemon.js";
import { everyMessage } from "../shared/mail.js";
import { catchUpFrom, catchUpOnSelection, gistOf, listingOf } from "./catch-up.js";
import * as display from "./display.js";
import * as feed from "./feed.js";
import { createMenus, fitMenus, followMenu } from "./menus.js";
import { asksOf, watchDrafts } from "./replies.js";
import { decryptedRankingOf, rankingOf, teach } from "./summaries.js";
import { memberNamed, noteChange, noteDisplay, threadOf } from "./threads.js";

/** What the panel and the pages may ask for. Each takes the request and the sender's tab. */
const SERVICES = {
  panel: (_request, tab) => display.contentsOfPanel(tab.id),
  rank: ({ messageId }) => rankingOf(messageId),
  decrypt: ({ messageId }) => decryptedRankingOf(messageId),
  teach: ({ messageId, text, important }) => teach(messageId, text, important),
  thread: ({ messageId }) => threadOf(messageId),
  async jump({ thread, sentence }, tab) {
    const header = await memberNamed(thread, sentence.message_id);
    if (header) {
      await display.jumpTo(tab, header, { text: sentence.text, thread });
    }
    return Boolean(header);
  },
  async open({ messageId, text }, tab) {
    await display.jumpTo(tab, await browser.messages.get(messageId), { text });
  },
  fold: () => display.toggleFolded(),
  options: () => browser.runtime.openOptionsPage(),
  listing: ({ source }) => listingOf(source),
  gist: ({ messageId }) => gistOf(messageId),
  asks: ({ tabId }, tab) => asksOf(tabId ?? tab.id),
  async status() {
    feed.resumeFeed();
    return { ...(await ask("status")), backlog: feed.backlogSize() };
  },
  report: () => ask("report"),
  train: () => ask("train"),
  async rollback() {
    const reply = await ask("rollback");
    display.showAllPanels();
    return reply;
  },
};

const COMMANDS = {
  fold: () => display.toggleFolded(),
  async thread(tab) {
    // A collapsed thread has no document to draw in.
    const selection = tab.type === "mail" && (await browser.mailTabs.getSelectedMessages(tab.id));
    await (selection?.messages?.length > 1
      ? catchUpOnSelection(selection)
      : display.tellPanel(tab.id, { type: "thread" }));
  },
  "catch-up": catchUpFrom,
};

/** @param {Record<string, object>} changes */
function followSettings(changes) {
  const touches = (...names) => names.some((name) => name in changes);
  if (touches("placement", "length", "folded", "highlight")) {
    display.restyleAllPanels();
  }
  if (touches("pureIqe", "accountsOff", "pairing")) {
    display.showAllPanels();
  }
  if (touches("feed", "accountsOff", "pairing")) {
    feed.feedAfresh();
  }
}

function start() {
  createMenus();
  display.watchMessages();
  // The bridge warms up while Thunderbird starts, not while the first message waits.
  ask("status");
}

browser.runtime.onMessage.addListener(async (request, { tab }) =>
  SERVICES[request.type](request, tab),
);
browser.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") {
    browser.tabs.create({ url: "/pages/options.html?welcome" });
  }
});
// Without a listener, Thunderbird would not run this file when it starts.
browser.runtime.onStartup.addListener(() => {});
browser.storage.local.onChanged.addListener(followSettings);
browser.permissions.onAdded.addListener(watchDrafts);

browser.mailTabs.onSelectedMessagesChanged.addListener((_tab, page) => display.prepare(page));
browser.messageDisplay.onMessagesDisplayed.addListener((_tab, page) => noteDisplay(page));
browser.messages.onUpdated.addListener(noteChange);

browser.commands.onCommand.addListener((name, tab) => COMMANDS[name](tab));
browser.action.onClicked.addListener(COMMANDS["catch-up"]);
browser.messageDisplayAction.onClicked.addListener(COMMANDS.thread);
browser.menus.onShown.addListener(fitMenus);
browser.menus.onClicked.addListener(followMenu);

browser.messages.onNewMailReceived.addListener(async (_folder, page) => {
  await feed.noteArrival(await everyMessage(page));
});
browser.messages.onDeleted.addListener((page) => feed.noteDeletion(everyMessage(page)));
browser.messages.onMoved.addListener((before, after) => {
  feed.noteMove(everyMessage(before), everyMessage(after));
});
browser.folders.onFolderInfoChanged.addListener(feed.noteCount);
browser.folders.onDeleted.addListener(feed.feedAfresh);
browser.folders.onMoved.addListener(feed.feedAfresh);
browser.folders.onRenamed.addListener(feed.feedAfresh);
browser.accounts.onDeleted.addListener(feed.feedAfresh);

// Session storage tells a start, or being enabled, from a mere waking.
browser.storage.session.get("running").then(({ running }) => {
  if (!running) {
    browser.storage.session.set({ running: true });
    start();
  }
});
feed.resumeFeed();
watchDrafts();
