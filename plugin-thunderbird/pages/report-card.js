/** The model's report card, as `iqe-daemon evaluate --json` gives it. */

/* global counted, element, label */

const MEASURES = ["quote_mrr", "reply_identification", "summary_quality"];
const figures = new Intl.NumberFormat(undefined, { minimumFractionDigits: 3 });

/**
 * @param {{outcome: string, model: string, pairs_needed: number, objection: ?string}} run
 * @returns {string}
 */
export function outcomeText({ outcome, model, pairs_needed: needed, objection }) {
  if (outcome === "promoted") {
    return label("promoted", model);
  }
  return outcome === "refused"
    ? label("refused", objection ?? "")
    : counted("tooLittleMail", needed);
}

/**
 * @param {Record<string, any>} report
 * @returns {HTMLElement[]}
 */
export function reportCardView(report) {
  const roles = { [report.model]: "yours", [report.base]: "shipped" };
  const row = (marks) =>
    element(
      marks.model === report.model ? "tr.serving" : "tr",
      {},
      element(
        "th",
        { scope: "row" },
        marks.model,
        " ",
        roles[marks.model] && element("span.tag", {}, label(roles[marks.model])),
      ),
      MEASURES.map((name) =>
        element("td", {}, marks[name] === null ? "–" : figures.format(marks[name])),
      ),
    );
  const heading = (name) =>
    element("th", { scope: "col", title: label(`measureHint_${name}`) }, label(`measure_${name}`));
  const numbers = (...names) => names.map((name) => report[name].toLocaleString());
  const notes = [
    label("reportBasis", ...numbers("answered_posts", "quoted_posts")),
    report.model !== report.base &&
      label("reportChanges", ...numbers("summaries_changed", "summaries_compared")),
    report.last_run && outcomeText(report.last_run),
  ];
  return [
    element(
      "table",
      { "aria-label": label("showReport") },
      element(
        "thead",
        {},
        element("tr", {}, element("th", { scope: "col" }, label("model")), MEASURES.map(heading)),
      ),
      element("tbody", {}, report.marks.map(row)),
    ),
    ...notes.filter(Boolean).map((note) => element("p.note", {}, note)),
  ];
}
