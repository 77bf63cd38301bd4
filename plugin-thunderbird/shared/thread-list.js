/** A conversation's summary, for the panel and the catch-up tab. A plain script. */

/* global button, counted, directionOf, element, label, nameOf, problemView, reasonText, shortDate, tag */
/* exported threadView */

/**
 * @typedef {import("../background/threads.js").Thread} Thread
 * @typedef {import("../background/threads.js").ThreadSentence} ThreadSentence
 */

/**
 * @param {?Thread} thread Null while it is on its way.
 * @param {(sentence: ThreadSentence) => void} jump
 * @returns {HTMLElement}
 */
function threadView(thread, jump) {
  if (thread?.problem) {
    return problemView(thread.problem);
  }
  if (!thread || thread.reason) {
    const words = thread ? reasonText(thread.reason) : label("readingThread");
    return element("p.note", { role: "status" }, words);
  }
  const row = (sentence, index, sentences) => {
    const again = sentences[index - 1]?.message_id === sentence.message_id;
    const byline = [element("bdi", {}, nameOf(sentence.author)), " ", shortDate(sentence.date)];
    const attributes = {
      dir: directionOf(sentence.text),
      title: label("goToMessage"),
      "data-key": sentence.text,
    };
    return element(
      "li",
      {},
      !again && element("div.byline", {}, byline),
      button(
        ".sentence",
        attributes,
        () => jump(sentence),
        sentence.forwarded && tag("forwarded"),
        element("bdi.words", {}, sentence.text),
      ),
    );
  };
  const part = (name, heading, sentences) =>
    sentences.length > 0 &&
    element(
      `section.${name}`,
      {},
      element("h3", {}, heading),
      element("ol", {}, sentences.map(row)),
    );
  const news = new Set(thread.new.map(({ text }) => text));
  const rest = thread.sentences.filter(({ text }) => !news.has(text));
  return element(
    "div.thread",
    {},
    part("whole", counted("threadOf", thread.messages), rest),
    part("news", label("newSinceRead"), thread.new),
    rest.length + news.size === 0 && element("p.note", {}, label("emptyThread")),
  );
}
