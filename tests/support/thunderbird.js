/** Runs in Thunderbird's main window, for thunderbird.py. */

/* global panelRoot, texts */
/* exported addImapAccount, addLocalMessages, arrangeWindow, chooseMenuItem, clickButton,
   closeDraft, closeOthers, composeBadge, draftOf, encrypt, errors, getNewMail, hearPanel, inMessage, inPage, isLoaded,
   asPrinted, markRead, moveMessage, openInTab, openInWindow, openOptions, pageAddress,
   panelAt, press,
   removeImapAccount, restartAddOn, showFolderPane, useAsSent, selectAll, setPreference, settle, shownSubject, showFolder, startReply,
   stepThrough, suspendAddOn, typeInDraft, useTheme */

const { MailServices } = ChromeUtils.importESModule("resource:///modules/MailServices.sys.mjs");
const { MailUtils } = ChromeUtils.importESModule("resource:///modules/MailUtils.sys.mjs");
const { AddonManager } = ChromeUtils.importESModule("resource://gre/modules/AddonManager.sys.mjs");
const ADD_ON = "iqe-daemon@iqe-daemon.invalid";
const WIDGET = "iqe-daemon_iqe-daemon_invalid";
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
  // With no window manager, a menu that opens under the real pointer closes at once.
  const { windowUtils: utils, document } = window;
  utils.sendNativeMouseEvent(20, 500, utils.NATIVE_MOUSE_MESSAGE_MOVE, 0, 0, document.body);
}

async function useTheme(name) {
  await (await AddonManager.getAddonByID(`thunderbird-compact-${name}@mozilla.org`)).enable();
}

function showFolderPane(visible, messageWidth) {
  threePane.paneLayout.folderPaneVisible = visible;
  threePane.paneLayout.messagePaneSplitter.width = messageWidth;
}

function setPreference(name, value) {
  if (value === null) {
    Services.prefs.clearUserPref(name);
  } else {
    const kind = { boolean: "Bool", number: "Int", string: "String" }[typeof value];
    Services.prefs[`set${kind}Pref`](name, value);
  }
}

function extension() {
  return window.WebExtensionPolicy.getByID(ADD_ON).extension;
}

/** Do what Thunderbird does to an idle add-on. */
async function suspendAddOn() {
  await extension().terminateBackground({
    ignoreDevToolsAttached: true,
    disableResetIdleForTest: true,
  });
  return extension().backgroundState;
}

async function restartAddOn() {
  const addOn = await AddonManager.getAddonByID(ADD_ON);
  await addOn.disable();
  await addOn.enable();
}

/** Take what the add-on has put in the error console, but for answers to pages that were left. */
function errors() {
  const entries = Services.console.getMessageArray();
  Services.console.reset();
  return entries
    .filter(
      (entry) =>
        entry instanceof Ci.nsIScriptError && entry.sourceName.startsWith("moz-extension:"),
    )
    .filter((entry) => !/after context unloaded|while context is inactive/.test(entry.errorMessage))
    .map((entry) => `${entry.errorMessage} (${entry.sourceName}:${entry.lineNumber})`);
}

function localFolder(name) {
  const root = MailServices.accounts.localFoldersServer.rootFolder;
  root.QueryInterface(Ci.nsIMsgLocalMailFolder);
  const folder = root.getChildNamed(name) ?? root.createLocalSubfolder(name);
  return folder.QueryInterface(Ci.nsIMsgLocalMailFolder);
}

function showFolder(name) {
  threePane.displayFolder(localFolder(name));
}

function addLocalMessages(raws, name) {
  localFolder(name).addMessageBatch(raws);
  showFolder(name);
}

function markRead(subject) {
  threePane.gFolder.markMessagesRead([headerOf(subject)], true);
}

/** Move a message to a local folder; with none, delete it for good. */
function moveMessage(subject, name) {
  const [from, headers] = [threePane.gFolder, [headerOf(subject)]];
  if (name) {
    MailServices.copy.copyMessages(from, headers, localFolder(name), true, null, null, false);
  } else {
    from.deleteMessages(headers, null, true, false, null, false);
  }
}

/** Give the user an OpenPGP key, and return a MIME part that is encrypted to it. */
async function encrypt(part) {
  const { RNP } = ChromeUtils.importESModule("chrome://openpgp/content/modules/RNP.sys.mjs");
  const { EnigmailCore } = ChromeUtils.importESModule(
    "chrome://openpgp/content/modules/core.sys.mjs",
  );
  const { OpenPGPMasterpass } = ChromeUtils.importESModule(
    "chrome://openpgp/content/modules/masterpass.sys.mjs",
  );
  await EnigmailCore.init();
  await OpenPGPMasterpass.ensurePasswordIsCached();
  const password = await OpenPGPMasterpass.retrieveOpenPGPPassword();
  const key = await RNP.genKey("You <you@example.org>", "ECC", 0, 0, password);
  const options = {
    encrypt: true,
    encryptToSender: true,
    sender: `0x${key}`,
    to: [],
    bcc: [],
    armor: true,
    aliasKeys: new Map(),
  };
  const { PgpSqliteDb2 } = ChromeUtils.importESModule(
    "chrome://openpgp/content/modules/sqliteDb.sys.mjs",
  );
  const [{ fpr }] = await RNP.getKeys([`0x${key}`]);
  await PgpSqliteDb2.acceptAsPersonalKey(fpr);
  return RNP.encryptAndOrSign(part, options, {});
}

async function addImapAccount(port, user, password) {
  const server = MailServices.accounts.createIncomingServer(user, "127.0.0.1", "imap");
  Object.assign(server, { port, password, prettyName: "you@example.org" });
  server.QueryInterface(Ci.nsIImapIncomingServer);
  Object.assign(server, { offlineDownload: false, usingSubscription: false });
  const account = MailServices.accounts.createAccount();
  account.addIdentity(MailServices.accounts.allIdentities[0]);
  account.incomingServer = server;
  const inbox = await until(() => server.rootFolder.getFolderWithFlags(Ci.nsMsgFolderFlags.Inbox));
  await until(() => threePane.folderPane.getRowForFolder(inbox));
  threePane.displayFolder(inbox);
}

function removeImapAccount() {
  showFolder("Samples");
  const { accounts } = MailServices;
  accounts.removeAccount(
    accounts.accounts.find((one) => one.incomingServer.type === "imap"),
    true,
  );
}

/** Take a folder of the server as the Sent folder, and fetch its list. */
async function useAsSent(name) {
  const folder = await until(() => threePane.gFolder.rootFolder.getChildNamed(name));
  folder.setFlag(Ci.nsMsgFolderFlags.SentMail);
  folder.updateFolder(null);
}

function getNewMail() {
  threePane.gFolder.updateFolder(null);
}

/** A message of the displayed folder, by its subject or its Message-ID. */
function headerOf(name) {
  return [...threePane.gFolder.messages].find((header) => isNamed(header, name));
}

function isNamed(header, name) {
  return header.mime2DecodedSubject === name || header.messageId === name;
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

function selectAll() {
  threePane.threadTree.selectAll();
}

/** The message view that the user looks at: in a window of its own, a tab or the message pane. */
function messageView() {
  const alone = Services.wm.getMostRecentWindow("mail:messageWindow");
  return alone ? alone.messageBrowser?.contentWindow : tabmail.currentAboutMessage;
}

function messageDocument() {
  return messageView()?.getMessagePaneBrowser?.().contentDocument;
}

function isLoaded(name) {
  const { msgLoaded, gMessage } = messageView() ?? {};
  return Boolean(
    msgLoaded &&
    isNamed(gMessage, name) &&
    messageDocument().title.endsWith(gMessage.mime2DecodedSubject),
  );
}

function shownSubject() {
  return messageDocument()?.title;
}

/** Run a function of thunderbird_document.js on the displayed message. */
function inMessage(action, ...values) {
  return messageDocument() ? action(messageDocument(), ...values) : null;
}

function pageBrowser(name) {
  const popups = composer()?.document.querySelectorAll("browser.webextension-popup-browser") ?? [];
  const browsers = [...popups, tabmail.currentTabInfo.browser];
  return browsers.find((browser) => browser?.currentURI?.filePath === `/pages/${name}.html`);
}

function pageAddress(name) {
  return pageBrowser(name)?.currentURI.spec;
}

/** Run a script in a page of the add-on, which lives in another process. */
function inPage(name, script, values) {
  const actor =
    pageBrowser(name)?.browsingContext.currentWindowGlobal.getActor("MarionetteCommands");
  return actor?.executeScript(script, values, {
    sandboxName: "system",
    newSandbox: true,
    timeout: 600_000,
  });
}

function openOptions() {
  window.openTab("contentTab", { url: extension().baseURI.resolve("pages/options.html") });
}

/** Wait for a draft to open, close it, and return its subject. */
async function closeDraft() {
  await until(() => composer()?.composeEditorReady);
  const subject = composer().document.getElementById("msgSubject").value;
  await closeComposer();
  return subject;
}

/** Close all but the first tab, and any other window. */
async function closeOthers() {
  tabmail.closeOtherTabs(0);
  await closeComposer();
}

async function closeComposer() {
  composer()?.close();
  await until(() => !composer());
  // No window manager is there to hand the focus back.
  window.focus();
  await until(() => Services.focus.activeWindow === window);
}

/** Press keys, named as in "Alt+Shift+S", in the window that is in front. */
function press(keys) {
  const target = composer() ?? window;
  const input = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
  input.beginInputTransactionForTests(target);
  const events = keys.split("+").map((key) => {
    const keyCode = key.length === 1 ? key.toUpperCase().charCodeAt(0) : 0;
    return new target.KeyboardEvent("", { key, keyCode });
  });
  events.forEach((event) => input.keydown(event));
  events.reverse().forEach((event) => input.keyup(event));
}

/** Click the add-on's button in the toolbar, a message's header or the compose window. */
async function clickButton(place) {
  const look = {
    toolbar: () => window.document.querySelector(`.unified-toolbar [extension="${ADD_ON}"]`),
    header: () =>
      messageView().document.getElementById(`${WIDGET}-messageDisplayAction-toolbarbutton`),
    compose: composeButton,
  }[place];
  const button = await until(look);
  const { left, top, width, height } = button.getBoundingClientRect();
  for (const type of ["mousedown", "mouseup"]) {
    button.ownerDocument.defaultView.synthesizeMouseEvent(
      type,
      left + width / 2,
      top + height / 2,
      { clickCount: 1 },
    );
  }
}

/** Choose an entry of the message's or the list's context menu, or of the folder's. */
async function chooseMenuItem(label, over = null) {
  const row = {
    list: () => threePane.threadTree.getRowAtIndex(threePane.threadTree.selectedIndices[0]),
    folder: () => threePane.folderTree.selectedRow.querySelector(".name"),
  }[over];
  if (row) {
    const { left, top } = (await until(row)).getBoundingClientRect();
    threePane.synthesizeMouseEvent("contextmenu", left + 30, top + 8, { button: 2 });
  }
  const item = await until(() =>
    [threePane, messageView() ?? threePane, window]
      .flatMap((view) => [...view.document.querySelectorAll(`menuitem[id^="${WIDGET}"]`)])
      .find((entry) => entry.label === label && entry.parentNode.state === "open"),
  );
  item.parentNode.activateItem(item);
}

/** Where the panel is, and what a message's styles could have done to it. */
function readPanel() {
  const document = messageDocument();
  const panel = document && panelRoot(document)?.querySelector("aside");
  if (!panel) {
    return null;
  }
  const box = panel.getBoundingClientRect();
  const body = document.body.getBoundingClientRect();
  const { color, backgroundColor, font, direction } = document.defaultView.getComputedStyle(panel);
  return {
    text: panel.textContent,
    sentences: texts(document, ".chosen .words"),
    place: box.bottom <= body.top ? "above" : box.left >= body.right ? "beside" : "over",
    style: { color, backgroundColor, font, direction },
  };
}

/** Select a row of the message list, and return its panel. */
async function panelAt(row) {
  await until(() => row < threePane.gDBView?.rowCount);
  const earlier = messageDocument();
  threePane.threadTree.selectedIndex = row;
  return until(() => messageDocument() !== earlier && readPanel());
}

/** The role and the name of each thing in the panel, as a screen reader is told them. */
async function hearPanel() {
  const service = Cc["@mozilla.org/accessibilityService;1"].getService(Ci.nsIAccessibilityService);
  const hear = (part) => [
    [service.getStringRole(part.role), part.name],
    ...[...part.children.enumerate(Ci.nsIAccessible)].flatMap(hear),
  ];
  const aside = panelRoot(messageDocument()).querySelector("aside");
  return hear(await until(() => service.getAccessibleFor(aside)));
}

/** Open a second view of a message, and return its panel. */
async function openInTab(subject) {
  const messageURI = threePane.gFolder.getUriForMsg(headerOf(subject));
  const tab = tabmail.openTab("mailMessageTab", { messageURI });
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

/** The pixels of the panel, or of the whole message, as a hash. */
async function pixelsOf(part) {
  const { browsingContext } = messageView().getMessagePaneBrowser();
  const document = messageDocument();
  const node = part === "panel" ? panelRoot(document).querySelector("aside") : document.body;
  const { x, y, width, height } = node.getBoundingClientRect();
  // Rounded corners let the message's background through.
  const inner = new window.DOMRect(x + 4, y + 4, Math.max(width - 8, 1), Math.max(height - 8, 1));
  const picture = await browsingContext.currentWindowGlobal.drawSnapshot(inner, 1, "white");
  const context = new window.OffscreenCanvas(picture.width, picture.height).getContext("2d");
  context.drawImage(picture, 0, 0);
  const { data } = context.getImageData(0, 0, picture.width, picture.height);
  return data.reduce((hash, value) => (hash * 31 + value) % 2147483647, picture.width);
}

/** Whether the panel would be on paper, and the message's pixels there. */
async function asPrinted() {
  const context = messageView().getMessagePaneBrowser().browsingContext;
  context.mediumOverride = "print";
  const panel = panelRoot(messageDocument())?.host.getBoundingClientRect().height > 0;
  const pixels = await pixelsOf("message");
  context.mediumOverride = "";
  return { panel, pixels };
}

function composer() {
  return Services.wm.getMostRecentWindow("msgcompose");
}

function composeButton() {
  return composer()?.document.getElementById(`${WIDGET}-composeAction-toolbarbutton`);
}

function composeBadge() {
  return composeButton()?.getAttribute("badge") ?? "";
}

async function startReply(command = "cmd_reply") {
  window.goDoCommand(command);
  await until(() => composer()?.composeEditorReady);
  composer().resizeTo(900, 600);
}

function typeInDraft(text) {
  composer().GetCurrentEditor().insertText(text);
}

/** Select the whole document, panel included, reply or forward, and return the draft's HTML. */
async function draftOf(command) {
  messageDocument().getSelection().selectAllChildren(messageDocument().documentElement);
  await startReply(command);
  const draft = composer().GetCurrentEditor().outputToString("text/html", 0);
  await closeComposer();
  return draft;
}

/** Step through messages at an uneven pace; return each [title, panel text] that was on screen. */
async function stepThrough(subjects) {
  const seen = [];
  for (const [step, subject] of subjects.entries()) {
    select(subject);
    const leave = Date.now() + ((step * 70) % 200);
    let panel;
    // On a slow machine too, the first step lasts until there is a panel to go stale.
    do {
      await pause(5);
      if ((panel = readPanel())) {
        seen.push([messageDocument().title, panel.text]);
      }
    } while (Date.now() < leave || (step === 0 && !panel?.text.includes(subject)));
  }
  return seen;
}
