/** The settings, the daemon's state and its model; with "?welcome", also the first run. */

/* global askBackground, button, counted, element, label, problemView */

import { pair } from "../link/door.js";
import { problemOf } from "../link/problems.js";
import { changeSettings, readSettings } from "../shared/settings.js";
import { fill, localize } from "./page.js";
import { reportCardView } from "./report-card.js";

const POLL_MS = 2000;
const DRAFTS = { permissions: ["compose"] };

const byId = (id) => document.getElementById(id);
let shownState = "";
let wasTraining = false;

async function bindSettings() {
  const settings = await readSettings();
  for (const input of document.querySelectorAll("input[name]")) {
    const radio = input.type === "radio";
    input.checked = radio ? settings[input.name] === input.value : settings[input.name];
    input.addEventListener("change", () =>
      changeSettings({ [input.name]: radio ? input.value : input.checked }),
    );
  }
  const drafts = byId("drafts");
  drafts.checked = await browser.permissions.contains(DRAFTS);
  drafts.addEventListener("change", async () => {
    await (drafts.checked
      ? browser.permissions.request(DRAFTS)
      : browser.permissions.remove(DRAFTS));
    drafts.checked = await browser.permissions.contains(DRAFTS);
  });
}

async function listAccounts() {
  const { accountsOff } = await readSettings();
  const rows = (await browser.accounts.list(false)).map(({ id, name }) => {
    const box = element("input", { type: "checkbox", value: id });
    box.checked = !accountsOff.includes(id);
    return element("label", {}, box, element("bdi", {}, name));
  });
  fill("accounts", rows);
  byId("accounts").addEventListener("change", () => {
    const off = byId("accounts").querySelectorAll("input:not(:checked)");
    changeSettings({ accountsOff: Array.from(off, (box) => box.value) });
  });
}

async function listShortcuts() {
  const rows = (await browser.commands.getAll()).map(({ description, shortcut }) => [
    element("dt", {}, description),
    element("dd", {}, shortcut ? element("kbd", {}, shortcut) : "–"),
  ]);
  fill("shortcuts", rows);
}

/**
 * @param {import("../link/daemon.js").Reply} reply To `status`.
 * @param {boolean} paired
 * @returns {any[]}
 */
function stateView({ status, feed, backlog, training }, paired) {
  const accounts = new Intl.ListFormat(label("language")).format(status.accounts);
  const facts = [
    [
      "stored",
      [counted("messagesCount", status.messages), counted("pairsCount", status.pairs)].join(" · "),
    ],
    ["source", feed ? label("sourceThunderbird") : accounts],
    !feed && ["syncing", label(status.daemon ? "syncingLive" : "syncingByHand")],
    backlog > 0 && ["waiting", counted("messagesCount", backlog)],
    ["model", training ? label("modelInTraining", status.model) : status.model],
  ];
  return [
    element("p.connected", { role: "status" }, label(paired ? "connectedByDoor" : "connected")),
    element(
      "dl",
      {},
      facts
        .filter(Boolean)
        .map(([name, value]) => [element("dt", {}, label(name)), element("dd", {}, value)]),
    ),
    ...status.problems.map(({ subject, text }) => problemView({ notice: `${subject}: ${text}` })),
    ...status.notices.map(({ text }) => element("p.note", {}, text)),
  ];
}

/** @returns {Promise<boolean>} Whether the daemon answers. */
async function showState() {
  const reply = await askBackground("status");
  const paired = Boolean((await readSettings()).pairing);
  byId("unpair").hidden = !paired;
  byId("train").disabled = Boolean(reply.error || reply.training);
  byId("rollback").disabled = !reply.can_roll_back;
  byId("report").disabled = Boolean(reply.error);
  const view = reply.error
    ? [problemView(problemOf(reply), button("", {}, poll, label("retry")))]
    : stateView(reply, paired);
  // Drawing the same again would make a screen reader say it again.
  const state = view.map((node) => node.textContent).join();
  if (state !== shownState) {
    shownState = state;
    fill("state", view);
    byId("pairing").open ||= Boolean(reply.error);
  }
  if (wasTraining && reply.training === false) {
    fill("outcome", element("p", {}, label("trainingEnded")));
    showReport();
  }
  wasTraining = reply.training ?? wasTraining;
  return !reply.error;
}

let timer = 0;

/** Keep the state fresh. A broken link is tried again only on request or on coming back. */
async function poll() {
  const answers = !document.hidden && (await showState());
  clearTimeout(timer);
  timer = answers ? setTimeout(poll, POLL_MS) : 0;
}

async function showReport() {
  fill("card", element("p.note", { role: "status" }, label("measuring")));
  const reply = await askBackground("report");
  fill("card", reply.error ? problemView(problemOf(reply)) : reportCardView(reply.report));
}

/**
 * @param {"train"|"rollback"} type
 * @param {(reply: object) => string} tell
 */
async function changeModel(type, tell) {
  byId(type).disabled = true;
  const reply = await askBackground(type);
  wasTraining = type === "train" && !reply.error;
  fill("card");
  fill("outcome", reply.error ? problemView(problemOf(reply)) : element("p", {}, tell(reply)));
  await poll();
}

/** @param {SubmitEvent} event */
async function submitCode(event) {
  event.preventDefault();
  const { pairing, ...fault } = await pair(byId("code").value);
  fill("pairing-problem", !pairing && problemView(problemOf(fault)));
  if (pairing) {
    byId("code").value = "";
    byId("pairing").open = false;
    await changeSettings({ pairing });
  }
}

localize();
byId("welcome").hidden = location.search !== "?welcome";
byId("pair").addEventListener("submit", submitCode);
const clicks = {
  unpair: () => changeSettings({ pairing: null }),
  report: showReport,
  train: () => changeModel("train", () => label("trainingStarted")),
  rollback: () => changeModel("rollback", ({ model }) => label("rolledBack", model)),
  "change-shortcuts": () => browser.commands.openShortcutSettings(),
};
Object.entries(clicks).forEach(([id, action]) => byId(id).addEventListener("click", action));
browser.storage.local.onChanged.addListener((changes) => "pairing" in changes && poll());
document.addEventListener("visibilitychange", poll);
window.addEventListener("focus", poll);
bindSettings();
listAccounts();
listShortcuts();
showState().then((answers) => answers && poll());
