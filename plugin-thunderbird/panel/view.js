/** Turns the panel's state into elements. */

/* global button, counted, directionOf, element, heatLegend, iconButton, label, nameOf,
   problemView, reasonText, tag, termBars, threadView */
/* exported panelView, summaryLength */

/**
 * @typedef {import("../link/daemon.js").Sentence} Sentence
 * @typedef {import("./panel.js").State} State
 * @typedef {Record<string, Function>} Actions
 */

/**
 * @param {State} state
 * @returns {number} How many sentences the summary has now.
 */
function summaryLength({ ranking: { sentences, length }, looks, extra }) {
  if (length === 0) {
    return 0;
  }
  const usual = Math.max(1, length + { shorter: -1, standard: 0, longer: 2 }[looks.length]);
  return Math.max(1, Math.min(usual, sentences.length) + extra);
}

/**
 * @param {Sentence} sentence
 * @param {State} state
 * @param {Actions} actions
 * @param {Sentence[]} listed
 * @returns {HTMLElement}
 */
function sentenceView(sentence, state, actions, listed) {
  const { text, answers, quoted_by: quoters, important } = sentence;
  const index = state.ranking.sentences.indexOf(sentence);
  const chosen = sentence.rank <= summaryLength(state);
  const names = () =>
    new Intl.ListFormat(label("language")).format(
      quoters.map((who) => `\u2068${nameOf(who)}\u2069`),
    );
  const words = button(
    ".sentence",
    { title: label("showInMessage"), "data-key": `sentence ${index}` },
    () => actions.reveal(index),
    sentence.forwarded && tag("forwarded"),
    sentence.ask && tag("ask"),
    important && tag("taught"),
    element("bdi.words", {}, text),
  );
  const reject = () => actions.teach(text, important ? null : false);
  const rejection = label(important ? "takeBack" : "notImportant");
  return element(
    chosen ? "li.chosen" : "li",
    { dir: directionOf(text) },
    answers &&
      answers !== listed[listed.indexOf(sentence) - 1]?.answers &&
      element("blockquote", { dir: "auto", title: label("answersLine") }, answers),
    element(
      "div.row",
      {},
      words,
      chosen &&
        !state.ranking.decrypted &&
        iconButton("reject", rejection, { "data-key": `reject ${index}` }, reject),
    ),
    quoters.length > 0 && element("p.note.quoters", {}, label("quotedBy", names())),
    state.why && termBars(sentence, listed),
  );
}

/**
 * @param {State} state
 * @param {Actions} actions
 * @returns {any[]} The summary, and below it the other sentences that the user has asked to see.
 */
function summaryView(state, actions) {
  const { sentences } = state.ranking;
  const length = summaryLength(state);
  const chosen = sentences.filter(({ rank }) => rank <= length);
  const otherAsks = sentences.filter(({ rank, ask }) => ask && rank > length);
  const others = sentences.filter(
    (sentence, index) =>
      sentence.rank > length &&
      ((state.allAsks && sentence.ask) ||
        (state.why && (index === state.inspected || sentence.quoted_by.length > 0))),
  );
  const listed = [...chosen, ...others];
  const list = (some) =>
    element(
      "ul",
      {},
      some.map((one) => sentenceView(one, state, actions, listed)),
    );
  const attributes = { "aria-expanded": state.allAsks, "data-key": "asks" };
  return [
    list(chosen),
    otherAsks.length > 0 &&
      button(
        ".link.other-asks",
        attributes,
        actions.toggleAsks,
        counted("otherAsks", otherAsks.length),
      ),
    others.length > 0 &&
      element("section.others", {}, element("h3", {}, label("notInSummary")), list(others)),
    state.why && heatLegend(),
  ];
}

/**
 * @param {State} state
 * @param {Actions} actions
 * @returns {HTMLElement}
 */
function headerView(state, actions) {
  const { folded } = state.looks;
  const { sentences, decrypted } = state.ranking;
  const length = summaryLength(state);
  const fold = { "aria-expanded": !folded, "data-key": "fold" };
  const mode = (name, text) =>
    button(
      "",
      { "aria-pressed": state.mode === name, "data-key": name },
      () => actions.setMode(name),
      text,
    );
  const step = (name, by, spent) =>
    iconButton(name, label(name), { "aria-disabled": spent, "data-key": name }, () =>
      actions.resize(by),
    );
  const why = { "aria-pressed": state.why, title: label("whyTitle"), "data-key": "why" };
  const asks = sentences.filter(({ ask }) => ask).length;
  const tools = [
    state.mode === "message" &&
      length > 0 && [
        step("less", -1, length <= 1),
        step("more", 1, length >= sentences.length),
        button(".quiet", why, actions.toggleWhy, label("why")),
      ],
    !decrypted &&
      element(
        "div.modes",
        { role: "group", "aria-label": label("summaryOf") },
        mode("message", label("modeMessage")),
        mode("thread", label("modeThread")),
      ),
  ];
  return element(
    "header",
    {},
    iconButton("fold", label(folded ? "unfold" : "fold"), fold, actions.fold),
    element("h2", {}, label("summary")),
    decrypted && element("span.note", {}, label("notStored")),
    folded
      ? asks > 0 && element("span.tag.ask", {}, counted("asksCount", asks))
      : element("div.tools", {}, tools),
  );
}

/**
 * @param {State} state
 * @param {Actions} actions
 * @returns {?HTMLElement} What has just happened, with a way back if there is one.
 */
function noticeView({ notice }, actions) {
  if (!notice) {
    return null;
  }
  const undo = () => actions.teach(notice.undo.text, notice.undo.important, true);
  const back = notice.undo && button(".link", { "data-key": "undo" }, undo, label("undo"));
  return element("p.note.notice", {}, notice.text, " ", back);
}

/**
 * @param {State} state
 * @param {Actions} actions
 * @returns {?HTMLElement} Null if there is to be no panel.
 */
function panelView(state, actions) {
  const { problem, reason } = state.ranking;
  const aside = (classes, ...children) =>
    element(
      `aside${classes}`,
      { "aria-label": label("summary"), dir: label("direction"), lang: label("language") },
      children,
    );
  const action = (name) => button("", { "data-key": name }, actions[name], label(name));
  if (problem) {
    return aside(
      ".card",
      problemView(problem, action("retry"), problem.command && action("settings")),
    );
  }
  if (state.mode === "message" && summaryLength(state) === 0) {
    const words = reason !== "too short" && element("p.note", {}, reasonText(reason));
    const lines = [words, reason === "encrypted" && action("decrypt"), noticeView(state, actions)];
    return lines.some(Boolean) ? aside(".reason", lines) : null;
  }
  const content = () =>
    state.mode === "thread" ? threadView(state.thread, actions.jump) : summaryView(state, actions);
  const body =
    !state.looks.folded && element("div.content", {}, content(), noticeView(state, actions));
  return aside(".card", headerView(state, actions), body);
}
