"""Training's outcome and the report card, as a person reads them."""

from collections.abc import Sequence

import numpy as np

from iqe.daemon.learning.outcome import Outcome, Result
from iqe.daemon.learning.report_card import ReportCard

PLOT_COLUMNS = 56
PLOT_ROWS = 8


def outcome_text(outcome: Outcome) -> str:
    if not (gate := outcome.gate):
        return (
            f"Too little mail to train on: {outcome.pairs:,} usable post-reply pairs, and about "
            f"{outcome.pairs_needed:,} more are needed. Sync or import more, Sent above all."
        )
    resumed = f", resumed at step {outcome.resumed_at:,}" if outcome.resumed_at else ""
    figures = {
        gate.measure: gate.fit,
        "the same, as served": gate.served,
        "quote MRR": gate.mrr,
        "summary quality": gate.quality,
    }
    lines = [
        f"Trained {outcome.steps:,} steps on {outcome.device}{resumed}; {outcome.pairs:,} pairs, "
        f"{outcome.own_pairs:,} of them with your own replies.",
        *([f"Your labels trained on: {outcome.labels:,}."] if outcome.labels else []),
        f"The gate judged {gate.posts:,} posts of {gate.threads:,} reserved threads:",
        *(f"  {name:<22}{figure}" for name, figure in figures.items() if figure),
    ]
    if outcome.outcome is Result.PROMOTED:
        lines.append(f"Promoted {outcome.model}. To undo that: iqe-daemon model rollback")
    else:
        lines.append(f"Refused the candidate: {outcome.objection}. {outcome.model} still serves.")
    if not outcome.finished:
        lines.append("The time ran out. Run `iqe-daemon train` again to go on.")
    return "\n".join(lines)


def report_card_text(card: ReportCard) -> str:
    roles = {card.model: " (yours)", card.base: " (shipped)"}
    lines = [
        f"Reserved threads: {card.answered_posts:,} posts with replies, "
        f"{card.quoted_posts:,} with quotes. Higher is better.",
        "",
        f"{'model':<28}{'quote MRR':>10}{'finds the reply':>17}{'bundled check':>15}",
    ]
    for marks in card.marks:
        name = marks.model + roles.get(marks.model, "")
        mrr, finds = _figure(marks.quote_mrr), _figure(marks.reply_identification)
        lines.append(f"{name:<28}{mrr:>10}{finds:>17}{_figure(marks.summary_quality):>15}")
    lines.append("")
    if card.mrr_against_base:
        lines.append(f"Quote MRR, shipped to yours: {card.mrr_against_base}")
    if card.model == card.base:
        lines.append("The shipped model serves. `iqe-daemon train` makes one of your own.")
    else:
        lines.append(
            f"Of your newest {card.summaries_compared:,} summaries, "
            f"{card.summaries_changed:,} differ from the shipped model's."
        )
    if (run := card.last_run) and run["pairs_needed"]:
        lines.append(f"Last training: about {run['pairs_needed']:,} more pairs were needed.")
    elif run:
        title = f"Last training ({run['outcome']}): {run['curve_measure']} on validation threads"
        lines += ["", title, *plot(run["curve"])]
    return "\n".join(lines)


def plot(curve: Sequence[tuple[int, float]]) -> list[str]:
    steps, fits = np.transpose(curve)
    line = np.interp(np.linspace(0, steps[-1], PLOT_COLUMNS), steps, fits)
    low, high = fits.min(), fits.max()
    heights = np.rint((line - low) / (high - low or 1) * (PLOT_ROWS - 1))
    labels = {0: f"{low:.3f}", PLOT_ROWS - 1: f"{high:.3f}"}
    rows = [
        f"{labels.get(row, ''):>7} |{''.join(np.where(heights == row, '*', ' '))}".rstrip()
        for row in reversed(range(PLOT_ROWS))
    ]
    last = f"{int(steps[-1]):,} steps"
    return [*rows, f"{'+':>9}{'-' * PLOT_COLUMNS}", f"{0:>10}{last:>{PLOT_COLUMNS - 1}}"]


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
