/** The panel of one message's document: its state, and what the user can do to it. */

/* global askBackground, clearMarks, element, label, locateSentences, markHeat, markRanges,
   panelView, scrollToRange, summaryLength */
/* exported startPanel */

/**
 * @typedef {object} State
 * @property {number} messageId
 * @property {import("../background/summaries.js").Ranking} ranking
 * @property {{placement: string, length: string, folded: boolean, highlight: boolean}} looks
 * @property {"message"|"thread"} mode
 * @property {?import("../background/threads.js").Thread} thread
 * @property {number} extra Sentences that "more" has added and "less" has taken away.
 * @property {boolean} why
 * @property {boolean} allAsks
 * @property {?number} inspected The sentence that was clicked in the heat map.
 * @property {?{text: string, undo?: {text: string, important: ?boolean}}} notice
 */

function startPanel() {
  const FLASH_MS = 2500;
  const host = element("div", { id: "iqe-panel" });
  // Neither the message's styles nor a reply that quotes a selection reach into a shadow root.
  const root = host.attachShadow({ mode: "closed" });
  const style = element("style");
  const announcer = element("p.unseen", { role: "status" });
  root.append(style, announcer);

  /** @type {State} */
  const state = {
    mode: "message",
    thread: null,
    extra: 0,
    why: false,
    allAsks: false,
    inspected: null,
    notice: null,
  };
  /** @type {(?Range)[]} One for each sentence of the ranking. */
  let ranges = [];
  let flash = 0;

  const request = (type, fields) => askBackground(type, { messageId: state.messageId, ...fields });

  /** @param {Partial<State>} changes */
  function update(changes) {
    const focused = root.activeElement?.dataset.key;
    Object.assign(state, changes);
    const view = state.ranking && panelView(state, actions);
    root.querySelector("aside")?.remove();
    if (view) {
      root.append(view);
      const beside = state.looks.placement === "beside" && view.querySelector(".content");
      host.toggleAttribute("data-beside", Boolean(beside));
      attach();
    } else {
      host.remove();
    }
    if (focused) {
      const buttons = [...root.querySelectorAll("button")];
      const keyed = (key) => buttons.find((node) => node.dataset.key === key);
      (keyed(focused) ?? keyed("undo") ?? buttons[0])?.focus({ preventScroll: true });
    }
    if (changes.notice) {
      announcer.textContent = changes.notice.text;
    }
    if ("ranking" in changes) {
      ranges = state.ranking?.sentences.length ? locateSentences(state.ranking.sentences) : [];
    }
    mark();
  }

  function attach() {
    if (!host.isConnected) {
      // Outside the body, it is no part of "Select All" and shifts none of the message's selectors.
      document.body.before(host);
    }
  }

  function mark() {
    clearMarks();
    if (!state.ranking || state.looks.folded) {
      return;
    }
    const { sentences } = state.ranking;
    const length = summaryLength(state);
    const where = (test) => ranges.filter((_, index) => test(sentences[index]));
    if (state.why && state.mode === "message") {
      markHeat(sentences, ranges);
    } else if (state.looks.highlight) {
      markRanges(
        "summary",
        where(({ rank }) => rank <= length),
      );
      markRanges(
        "ask",
        where(({ ask }) => ask),
      );
    }
  }

  /** @param {?Range} range */
  function show(range) {
    if (!range) {
      update({ notice: { text: label("notFound") } });
      return;
    }
    markRanges("current", [range]);
    scrollToRange(range);
    clearTimeout(flash);
    flash = setTimeout(() => markRanges("current", []), FLASH_MS);
  }

  /** @param {string} [text] */
  function showText(text) {
    if (text) {
      const index = state.ranking?.sentences.findIndex((sentence) => sentence.text === text);
      show(ranges[index] ?? locateSentences([{ text }])[0]);
    }
  }

  const actions = {
    fold: () => askBackground("fold"),
    settings: () => askBackground("options"),
    retry: async () => update({ ranking: await request("rank") }),
    decrypt: async () => update({ ranking: await request("decrypt") }),
    resize: (by) => update({ extra: state.extra + by, notice: null }),
    toggleWhy: () => update({ why: !state.why, inspected: null }),
    toggleAsks: () => update({ allAsks: !state.allAsks }),
    reveal: (index) => show(ranges[index]),

    async setMode(mode) {
      update({ mode, notice: null });
      if (mode === "thread" && !state.thread?.sentences) {
        update({ thread: await request("thread") });
      }
    },

    async jump(sentence) {
      if (!(await askBackground("jump", { thread: state.thread, sentence }))) {
        update({ notice: { text: label("notInThunderbird") } });
      }
    },

    async teach(text, important, undoing = false) {
      if (state.ranking.decrypted || state.ranking.reason === "encrypted") {
        update({ notice: { text: label("notTaught") } });
        return;
      }
      const before = state.ranking.sentences.find((one) => one.text === text)?.important ?? null;
      const ranking = await request("teach", { text, important });
      if (ranking.problem) {
        const { notice, command = "" } = ranking.problem;
        update({ notice: { text: `${notice} ${command}` } });
        return;
      }
      const done = label(important === null ? "takenBack" : important ? "added" : "removed");
      const notice = undoing ? null : { text: done, undo: { text, important: before } };
      update({ ranking, notice, extra: 0, inspected: null, mode: "message" });
    },
  };

  /** What the background may order, once it has said which message this is. */
  const orders = {
    looks: ({ looks }) =>
      update({ looks, extra: looks.length === state.looks.length ? state.extra : 0 }),
    reveal: ({ text }) => showText(text),
    thread: () =>
      unfolded(() =>
        actions.setMode(state.mode === "thread" && !state.looks.folded ? "message" : "thread"),
      ),
    teach: () => unfolded(() => actions.teach(String(window.getSelection()), true)),
  };

  /** @param {() => void} action One whose result stands in the panel. */
  function unfolded(action) {
    action();
    window.scrollTo({ top: host.hasAttribute("data-beside") ? window.scrollY : 0 });
    if (state.looks.folded) {
      actions.fold();
    }
  }

  function receive({ messageId, subject, ranking, looks, styles, arrival }) {
    // While an arrow key is held, Thunderbird's selection runs ahead of what it displays.
    const sentences = document.title.includes(subject) ? [] : (ranking?.sentences ?? []);
    if (sentences.length > 0 && !locateSentences(sentences).some(Boolean)) {
      return;
    }
    // An earlier version of the add-on may have left its panel here.
    document.querySelectorAll(`:root > div#${host.id}`).forEach((node) => node.remove());
    style.textContent = styles;
    const thread = arrival?.thread ? { mode: "thread", thread: arrival.thread } : {};
    update({ messageId, ranking, looks, extra: 0, inspected: null, ...thread });
    showText(arrival?.text);
  }

  /** @param {MouseEvent} event */
  function inspect({ clientX, clientY }) {
    const caret =
      state.why &&
      window.getSelection().isCollapsed &&
      document.caretPositionFromPoint(clientX, clientY);
    const inspected = caret
      ? ranges.findIndex((range) => range?.isPointInRange(caret.offsetNode, caret.offset))
      : -1;
    if (inspected >= 0) {
      update({ inspected });
      root.querySelector(`[data-key="sentence ${inspected}"]`)?.focus();
      markRanges("current", [ranges[inspected]]);
    }
  }

  const parsed = new Promise((resolve) => {
    if (document.readyState === "loading") {
      document.addEventListener("DOMContentLoaded", resolve);
    } else {
      resolve();
    }
  });
  parsed.then(() => document.body.addEventListener("click", inspect));

  let filled = null;
  function fill() {
    const mine = Promise.all([askBackground("panel"), parsed]).then(
      ([contents]) => contents && mine === filled && receive(contents),
      console.debug,
    );
    filled = mine;
  }

  fill();
  browser.runtime.onMessage.addListener((order) => {
    if (order.type === "refill") {
      fill();
    } else {
      filled.then(() => state.ranking && orders[order.type](order));
    }
  });
}
