/** The compose window's list of the asks that the draft has not touched yet. */

/* global askBackground, button, counted, element, label, problemView */

import { fill, localize } from "./page.js";

const LACKS = { "no reply": "notAReply", "account off": "accountOff", encrypted: "asksEncrypted" };

async function allow() {
  const answer = browser.permissions.request({ permissions: ["compose"] });
  // Thunderbird's question would be hidden behind this popup.
  window.close();
  await answer;
}

/**
 * @param {string} name
 * @param {string} heading
 * @param {{text: string}[]} asks
 * @returns {HTMLElement}
 */
function part(name, heading, asks) {
  const items = asks.map(({ text }) => element("li", { dir: "auto" }, text));
  return element(`section.${name}`, {}, element("h1", {}, heading), element("ul", {}, items));
}

async function show() {
  const [tab] = await browser.tabs.query({ currentWindow: true });
  const { asks, lacks, problem } = await askBackground("asks", { tabId: tab.id });
  if (problem) {
    fill("asks", problemView(problem, button("", {}, show, label("retry"))));
  } else if (lacks === "permission") {
    const allowing = button(".primary", {}, allow, label("allow"));
    fill("asks", element("p", {}, label("whyCompose")), element("div.buttons", {}, allowing));
  } else if (lacks || asks.length === 0) {
    fill("asks", element("p", {}, label(LACKS[lacks] ?? "noAsks")));
  } else {
    const { open = [], touched } = Object.groupBy(asks, (ask) =>
      ask.touched ? "touched" : "open",
    );
    const heading = open.length > 0 ? counted("untouched", open.length) : label("allTouched");
    fill(
      "asks",
      part("open", heading, open),
      touched && part("touched", label("touched"), touched),
    );
  }
}

localize();
show();
