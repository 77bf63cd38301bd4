/** Runs in Thunderbird's main window, for thunderbird.py. */

/* exported addImapAccount, addLocalMessage, arrangeWindow, clickRetry, getNewMail, isLoaded,
   isPanelPrinted, openInTab, openInWindow, replyToSelection, settle, stepThrough, useTheme */

const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const { MailUtils } = ChromeUtils.importESModule("resource:///modules/MailUtils.sys.mjs");
const { AddonManager } = ChromeUtils.importESModule("resource://gre/modules/AddonManager.sys.mjs");
const tabmail = window.document.getElementById("tabmail");
const threePane = tabmail.tabInfo[0].chromeBrowser.contentWindow;

function pause(milliseconds) {
  return new Promise((resolve) => window.setTimeout(resolve, milliseconds));
}

async function until(look) {
  while (!look()) {
    await pause(20);
  }
  return look();
}

function settle() {
  return pause(1000);
}

async function arrangeWindow() {
  await until(() => window.gMailInit.delayedStartupFinished);
  window.moveTo(0, 0);
  window.resizeTo(1280, 800);
  window.document.getElementById("today-pane-panel").setVisible(false);
  threePane.paneLayout.folderPaneSplitter.width = 200;
  threePane.paneLayout.messagePaneSplitter.width = 660;
}

async function useTheme(name) {
  await (await AddonManager.getAddonByID(`thunderbird-compact-${name}@mozilla.org`)).enable();
}

function addLocalMessage(raw) {
  const root = MailServices.accounts.localFoldersServer.rootFolder;
  root.QueryInterface(Ci.nsIMsgLocalMailFolder);
  const folder = root.getChildNamed("Samples") ?? root.createLocalSubfolder("Samples");
  folder.QueryInterface(Ci.nsIMsgLocalMailFolder).addMessage(raw);
  threePane.displayFolder(folder);
}

async function addImapAccount(port, user, password) {
  const server = MailServices.accounts.createIncomingServer(user, "127.0.0.1", "imap");
  Object.assign(server, { port, password, prettyName: "you@example.org" });
  server.QueryInterface(Ci.nsIImapIncomingServer).offlineDownload = false;
  const account = MailServices.accounts.createAccount();
  account.addIdentity(MailServices.accounts.allIdentities[0]);
  account.incomingServer = server;
  const inbox = await until(() => server.rootFolder.getFolderWithFlags(Ci.nsMsgFolderFlags.Inbox));
  await until(() => threePane.folderPane.getRowForFolder(inbox));
  threePane.displayFolder(inbox);
}

function getNewMail() {
  threePane.gFolder.updateFolder(null);
}

function headerOf(subject) {
  return [...threePane.gFolder.messages].find((header) => header.mime2DecodedSubject === subject);
}

function select(subject) {
  const header = headerOf(subject);
  const row = header ? threePane.gDBView.findIndexOfMsgHdr(header, true) : -1;
  if (row < 0 || row >= threePane.gDBView.rowCount) {
    return false;
  }
  threePane.threadTree.selectedIndex = row;
  return true;
}

/** The message view that the user looks at: in a window of its own, a tab or the message pane. */
function messageView() {
  const alone = Services.wm.getMostRecentWindow("mail:messageWindow");
  return alone ? alone.messageBrowser?.contentWindow : tabmail.currentAboutMessage;
}

function messageDocument() {
  return messageView()?.getMessagePaneBrowser?.().contentDocument;
}

function isLoaded(subject) {
  return messageView().msgLoaded && messageDocument().title === subject;
}

function panelHost() {
  return messageDocument()?.querySelector(":root > #iqe-panel");
}

function readPanel() {
  const panel = panelHost()?.openOrClosedShadowRoot.querySelector("aside");
  if (!panel) {
    return null;
  }
  const box = panel.getBoundingClientRect();
  const style = messageDocument().defaultView.getComputedStyle(panel);
  return {
    text: panel.textContent,
    sentences: [...panel.querySelectorAll("li")].map((item) => item.textContent),
    tags: [...new Set([...panel.querySelectorAll("*")].map((node) => node.localName))],
    aboveText: box.height > 0 && box.bottom <= messageDocument().body.getBoundingClientRect().top,
    color: style.color,
  };
}

function clickRetry() {
  panelHost().openOrClosedShadowRoot.querySelector("button").click();
}

/** Open a second view of a message, and return its panel. */
async function openInTab(subject) {
  const tab = tabmail.openTab("mailMessageTab", { messageURI: uriOf(subject) });
  const panel = await until(readPanel);
  tabmail.closeTab(tab);
  return panel;
}

async function openInWindow(subject) {
  MailUtils.openMessageInNewWindow(headerOf(subject));
  const alone = await until(() => Services.wm.getMostRecentWindow("mail:messageWindow"));
  const panel = await until(readPanel);
  alone.close();
  return panel;
}

function uriOf(subject) {
  return threePane.gFolder.getUriForMsg(headerOf(subject));
}

function isPanelPrinted() {
  const context = messageView().getMessagePaneBrowser().browsingContext;
  context.mediumOverride = "print";
  const printed = panelHost().getBoundingClientRect().height > 0;
  context.mediumOverride = "";
  return printed;
}

/** Select the whole document, panel included, reply, and return the draft's text. */
async function replyToSelection() {
  messageDocument().getSelection().selectAllChildren(messageDocument().documentElement);
  window.goDoCommand("cmd_reply");
  const composer = await until(() => Services.wm.getMostRecentWindow("msgcompose"));
  await until(() => composer.composeEditorReady);
  const draft = composer.GetCurrentEditor().document.body.textContent;
  composer.close();
  return draft;
}

/** Step through messages at an uneven pace; return each [title, panel text] that was on screen. */
async function stepThrough(subjects) {
  const seen = [];
  for (const [step, subject] of subjects.entries()) {
    select(subject);
    for (let look = 0; look <= (step * 7) % 40; look++) {
      await pause(5);
      if (readPanel()) {
        seen.push([messageDocument().title, readPanel().text]);
      }
    }
  }
  return seen;
}
