"""An experiment's plots, as SVG."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from iqe.core.evaluation.measures import TWO_SIDED_95
from iqe.core.models.hierarchy import TERMS
from iqe.core.models.ranker import Pick
from iqe.core.research.corpus import Document
from iqe.core.research.tables import Cell
from iqe.core.research.training import OVERALL
from iqe.daemon.terminal import printable

SHOWN_SENTENCES = 12


def pagerank(curves: Mapping[str, Mapping[str, Mapping[float, Cell]]]) -> bytes:
    """The IQE paper's Figure 3, a panel for each corpus. Bars are standard errors."""
    figure = Figure((4.5 * len(curves), 3.2), layout="constrained")
    for number, (corpus, rows) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(1, len(curves), number)
        for (row, cells), style in zip(rows.items(), ("o-", "s--"), strict=True):
            errors = [(cell.margin or 0) / TWO_SIDED_95 for cell in cells.values()]
            values = [cell.value for cell in cells.values()]
            axes.errorbar(list(cells), values, errors, fmt=style, capsize=3, label=row)
        axes.set(title=corpus, xlabel="Greatest PageRank", ylabel="ROUGE-1 F1 at 60 words")
        axes.legend(frameon=False)
    return _svg(figure)


def terms(document: Document, picks: Sequence[Pick]) -> bytes:
    """Figure 3 of "Classify or Select": each term of each sentence, less the term's mean."""
    shown = sorted(enumerate(picks, 1), key=lambda ranked: ranked[1].index)[:SHOWN_SENTENCES]
    values = np.array([[pick.terms[term] for term in TERMS] for _, pick in shown])
    values -= values.mean(0)
    figure = Figure((10, 0.8 + 0.42 * len(shown)), layout="constrained")
    axes, reach = figure.add_subplot(), abs(values).max() * 1.6 + 1e-6
    axes.pcolormesh(values, cmap="RdBu", vmin=-reach, vmax=reach)
    for (row, column), value in np.ndenumerate(values):
        axes.text(column + 0.5, row + 0.5, f"{value:+.2f}", ha="center", va="center")
    texts = [
        textwrap.fill(printable(document.sentences[pick.index]), 75, max_lines=2) + f"  #{rank}"
        for rank, pick in shown
    ]
    axes.set_yticks(np.arange(len(shown)) + 0.5, texts, size=8, parse_math=False)
    axes.set_xticks(np.arange(len(TERMS)) + 0.5, TERMS)
    axes.xaxis.tick_top()
    axes.invert_yaxis()
    return _svg(figure)


def learning(histories: Mapping[str, Any]) -> bytes:
    """Each run's training loss and validation mark."""
    figure = Figure((11, 4.2), layout="constrained")
    losses, marks = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    for number, (run, history) in enumerate(histories.items()):
        style: dict[str, Any] = {"color": f"C{number}", "marker": ".x+^"[number // 10 % 4]}
        epochs = history["epochs"]
        losses.plot([e["epoch"] for e in epochs], [e["loss"] for e in epochs], label=run, **style)
        marked = [epoch for epoch in epochs if epoch["marks"]]
        marks.plot([e["epoch"] for e in marked], [e["marks"][OVERALL] for e in marked], **style)
    for axes, label in ((losses, "Training loss"), (marks, "Validation mark")):
        axes.set(xlabel="Epoch", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return _svg(figure)


def _svg(figure: Figure) -> bytes:
    """Text stays text, for the viewer's fonts, and the same plot gives the same bytes."""
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": "iqe"}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(data := io.BytesIO(), format="svg", metadata={"Date": None})
    return data.getvalue()
