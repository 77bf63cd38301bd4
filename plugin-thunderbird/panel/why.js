/** Shows why a sentence has its score. */

/* global element, label */
/* exported heatLegend, termBars */

/**
 * @param {import("../link/daemon.js").Sentence} sentence
 * @param {import("../link/daemon.js").Sentence[]} shown All that get bars, which share a scale.
 * @returns {HTMLElement} A bar for each term; those that lower the score have their own colour.
 */
function termBars(sentence, shown) {
  const SMALLEST = 0.0005;
  const largest = Math.max(...shown.flatMap(({ terms }) => Object.values(terms).map(Math.abs)));
  const digits = { minimumFractionDigits: 3, maximumFractionDigits: 3, signDisplay: "always" };
  const figure = new Intl.NumberFormat(undefined, digits);
  const rows = Object.entries(sentence.terms)
    .filter(([, value]) => Math.abs(value) >= SMALLEST)
    .map(([name, value]) => {
      const bar = element(value < 0 ? "span.bar.against" : "span.bar");
      bar.style.inlineSize = `${(100 * Math.abs(value)) / largest}%`;
      return element(
        "div",
        { title: label(`termHint_${name}`) },
        element("dt", {}, label(`term_${name}`) || name),
        element("dd", {}, element("span.track", {}, bar), element("bdi", {}, figure.format(value))),
      );
    });
  return element("dl.terms", { "aria-label": label("rankOf", String(sentence.rank)) }, rows);
}

/** @returns {HTMLElement} */
function heatLegend() {
  const scale = element("span.scale", { "aria-hidden": true });
  return element(
    "p.note.legend",
    {},
    element("span", {}, label("heatLow"), scale, label("heatHigh")),
    element("span", {}, label("heatHint")),
  );
}
