/** The catch-up tab: unread or selected mail by thread, with summaries, asks first. */

/* global askBackground, button, counted, directionOf, element, label, nameOf, problemView,
   reasonText, shortDate, tag, threadView */

import { askCount, threadsOf } from "./catch-up-threads.js";
import { fill, localize } from "./page.js";

const FIRST_SCREEN_THREADS = 20;
const MOST_ASKS = 3;

/** @typedef {import("../background/catch-up.js").Entry} Entry */

const list = document.getElementById("threads");
/** @type {WeakMap<Element, Entry[]>} */
const threadIn = new WeakMap();
let loads = 0;

/**
 * @param {number} messageId
 * @param {string} [text] The sentence to scroll to.
 */
function open(messageId, text) {
  askBackground("open", { messageId, text });
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function messageView({ id, author, date, gist }) {
  const asks = gist?.asks.slice(0, MOST_ASKS) ?? [];
  const texts = [...new Set([...asks, ...(gist?.sentences ?? [])])];
  const sentence = (text) =>
    button(
      ".sentence",
      { tabindex: -1, dir: directionOf(text) },
      () => open(id, text),
      gist.forwarded.includes(text) && tag("forwarded"),
      gist.asks.includes(text) && tag("ask"),
      element("bdi.words", {}, text),
    );
  const nothing = () =>
    element("p.note", {}, gist ? reasonText(gist.reason ?? "too short") : label("summarizing"));
  return element(
    "li.message",
    { id: `message-${id}` },
    element("div.sender", {}, element("bdi", {}, nameOf(author)), shortDate(date)),
    element("div.gist", {}, texts.length > 0 ? texts.map(sentence) : nothing()),
  );
}

/**
 * @param {Entry[]} thread
 * @returns {HTMLElement}
 */
function cardView(thread) {
  const [{ id, topic }] = thread;
  const subject = button(
    ".subject",
    { tabindex: -1 },
    () => open(id),
    element("bdi", {}, topic || label("noSubject")),
  );
  const whole = button(
    ".quiet.whole",
    { tabindex: -1, "aria-pressed": false },
    () => toggleWhole(card),
    label("modeThread"),
  );
  const card = element(
    "article",
    { tabindex: -1, "aria-labelledby": `subject-${id}` },
    element(
      "header",
      {},
      element("h3", { id: `subject-${id}` }, subject),
      thread.length > 1 && element("span.tag", {}, counted("messagesCount", thread.length)),
      whole,
    ),
    element("ol.messages", {}, thread.map(messageView)),
  );
  threadIn.set(card, thread);
  return card;
}

/** @param {HTMLElement} card It shows its conversation's summary, or again its messages. */
async function toggleWhole(card) {
  const messages = card.querySelector(".messages");
  messages.hidden = !messages.hidden;
  card.querySelector("button.whole").ariaPressed = String(messages.hidden);
  card.querySelector(".conversation")?.remove();
  card.focus();
  if (messages.hidden) {
    const place = card.appendChild(element("div.conversation", {}, threadView(null)));
    const thread = await askBackground("thread", { messageId: threadIn.get(card).at(-1).id });
    place.replaceChildren(
      threadView(thread, (sentence) => askBackground("jump", { thread, sentence })),
    );
  }
}

/** @returns {HTMLElement[]} */
function cards() {
  return [...list.querySelectorAll("article")];
}

/**
 * @param {Entry[]} entries
 * @param {string} nothing The label that explains an empty list.
 */
async function draw(entries, nothing) {
  const threads = threadsOf(entries);
  const asking = threads.filter(askCount).length;
  const views = (from, to) =>
    threads.slice(from, to).flatMap((thread, offset) => {
      const heading = { [asking]: "otherThreads", 0: "threadsWithAsks" }[from + offset];
      return [
        asking > 0 && heading ? element("h2", {}, label(heading)) : [],
        cardView(thread),
      ].flat();
    });
  // Someone who has begun to read keeps their place.
  const current = document.activeElement.closest("article");
  const place = current && current !== cards()[0] ? threadIn.get(current)[0] : null;
  fill(
    "threads",
    threads.length > 0 ? views(0, FIRST_SCREEN_THREADS) : element("p.empty", {}, label(nothing)),
  );
  await new Promise((resolve) => setTimeout(resolve));
  list.append(...views(FIRST_SCREEN_THREADS));
  (cards().find((card) => threadIn.get(card).includes(place)) ?? cards()[0])?.focus();
}

/** @param {import("../link/problems.js").Problem} [problem] */
function showProblem(problem) {
  fill("problem", problem && problemView(problem, button("", {}, load, label("retry"))));
}

/**
 * Summarize, from the top, what the daemon's store lacks.
 * @param {Entry[]} entries
 * @param {(left: number) => void} tell
 * @returns {Promise<boolean>} Whether anything is new, in a listing that is still the current one.
 */
async function fillIn(entries, tell) {
  const mine = loads;
  const lacking = threadsOf(entries)
    .flat()
    .filter(({ gist }) => !gist);
  for (const [done, entry] of lacking.entries()) {
    tell(lacking.length - done);
    const gist = await askBackground("gist", { messageId: entry.id });
    if (mine !== loads) {
      return false;
    }
    if (gist.problem?.command) {
      showProblem(gist.problem);
      break;
    }
    entry.gist = { ...gist, reason: gist.problem ? "unreadable" : gist.reason };
    document.getElementById(`message-${entry.id}`).replaceWith(messageView(entry));
  }
  tell(0);
  return lacking.length > 0;
}

async function load() {
  const mine = ++loads;
  const { title, total, entries, turnedOff, problem } = await askBackground("listing", {
    source: location.search.slice(1),
  });
  if (mine !== loads) {
    return;
  }
  const threadCount = threadsOf(entries).length;
  const tell = (left) => {
    const facts = [
      element("bdi", {}, title),
      counted("messagesCount", total),
      total > entries.length
        ? counted("newestShown", entries.length)
        : counted("threadsCount", threadCount),
      left > 0 && counted("leftToSummarize", left),
    ];
    fill(
      "tally",
      facts
        .filter(Boolean)
        .flatMap((fact) => [" · ", fact])
        .slice(1),
    );
    document.getElementById("tally").ariaBusy = String(left > 0);
  };
  document.title = label("catchUpOn", title);
  tell(0);
  showProblem(problem);
  const nothing = turnedOff ? "accountOff" : "caughtUp";
  await draw(entries, nothing);
  if (!problem?.command && (await fillIn(entries, tell))) {
    await draw(entries, nothing);
  }
}

/**
 * @param {Element[]} stops
 * @param {Element} from
 * @param {number} by
 */
function step(stops, from, by) {
  stops[Math.max(0, stops.indexOf(from) + by)]?.focus();
}

/** @param {KeyboardEvent} event */
function followKey(event) {
  const focused = document.activeElement;
  const card = focused.closest("article");
  const thread = threadIn.get(card);
  const lines = () => [...list.querySelectorAll("article, :not([hidden]) > li .sentence")];
  const message = () => thread.find(({ id }) => focused.closest(`#message-${id}`)) ?? thread.at(-1);
  const anywhere = {
    j: () => step(cards(), card, 1),
    k: () => step(cards(), card, -1),
    arrowdown: () => step(lines(), focused, 1),
    arrowup: () => step(lines(), focused, -1),
    home: () => cards()[0]?.focus(),
    end: () => cards().at(-1)?.focus(),
  };
  const inCard = {
    t: () => toggleWhole(card),
    r: () => browser.compose.beginReply(message().id),
    enter: () => (focused === card ? open(thread[0].id) : focused.click()),
  };
  const action = { ...anywhere, ...(card && inCard) }[event.key.toLowerCase()];
  if (action && !(event.ctrlKey || event.altKey || event.metaKey)) {
    event.preventDefault();
    action();
  }
}

/** Thunderbird gives a new tab no focus, and a page cannot take it. */
function hintAtFocus() {
  document.getElementById("take-focus").hidden = document.hasFocus();
}

localize();
hintAtFocus();
window.addEventListener("focus", hintAtFocus);
window.addEventListener("blur", hintAtFocus);
document.addEventListener("keydown", followKey);
document.getElementById("refresh").addEventListener("click", load);
browser.messages.onUpdated.addListener(({ id, read }) => {
  document.getElementById(`message-${id}`)?.classList.toggle("read", read);
});
load();
