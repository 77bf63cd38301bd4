"""Results as tables of means with 95% intervals, in Markdown and JSON."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iqe.core.evaluation.measures import TWO_SIDED_95
from iqe.core.evaluation.rouge import Limited
from iqe.core.research.corpus import Corpus

Orders = list[list[int]]  # For each document, its sentences from the best down.
Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Cell:
    value: float
    margin: float | None = None  # Half of the 95% interval; None if there is too little to say.
    # JSON has every margin. Markdown has those of comparisons, which are what a claim rests on.
    kind: Literal["mean", "difference", "ratio"] = "mean"

    def text(self, digits: int) -> str:
        if self.kind == "mean":
            return f"{self.value:.{digits}f}"
        sign, digits = ("+", digits) if self.kind == "difference" else ("", 2)
        margin = "?" if self.margin is None else f"{self.margin:.{digits}f}"
        return f"{self.value:{sign}.{digits}f} ± {margin}"


def mean(values: ArrayLike) -> Cell:
    """Each value is a document's, and documents are taken to be drawn independently."""
    array = np.asarray(values, float)
    error = array.std(ddof=1) / math.sqrt(len(array)) if len(array) > 1 else None
    return Cell(float(array.mean()), None if error is None else TWO_SIDED_95 * float(error))


def lead(ours: Scores, theirs: Scores) -> Cell:
    """The paired difference on the same documents."""
    return replace(mean(ours - theirs), kind="difference")


def gap(first: Cell, second: Cell) -> Cell:
    """The difference between means of different documents."""
    if first.margin is None or second.margin is None:
        return Cell(first.value - second.value, None, "difference")
    return Cell(first.value - second.value, math.hypot(first.margin, second.margin), "difference")


def ratio(ours: Scores, theirs: Scores) -> Cell | None:
    """The ratio of two means on the same documents, with its interval by the delta method."""
    if not theirs.any():
        return None
    value = float(ours.mean() / theirs.mean())
    return Cell(value, mean((ours - value * theirs) / theirs.mean()).margin, "ratio")


@dataclass
class Table:
    name: str
    title: str
    columns: Sequence[str]
    digits: int = 3
    rows: dict[str, Sequence[Cell | int | None]] = field(default_factory=dict)

    def to_markdown(self) -> str:
        lines = [["", *self.columns], ["---"] * (1 + len(self.columns))]
        lines += [[name, *map(self._text, cells)] for name, cells in self.rows.items()]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def to_json(self) -> dict[str, Any]:
        rows = {
            name: {
                column: {"value": c.value, "margin": c.margin} if isinstance(c, Cell) else c
                for column, c in zip(self.columns, cells, strict=True)
            }
            for name, cells in self.rows.items()
        }
        return {"title": self.title, "rows": rows}

    def _text(self, cell: Cell | int | None) -> str:
        if isinstance(cell, Cell):
            return cell.text(self.digits)
        return "" if cell is None else str(cell)


class Results:
    """Each row's picks in each test corpus: one set for a baseline, else one for each seed."""

    def __init__(self) -> None:
        self.picks: defaultdict[str, dict[str, list[Orders]]] = defaultdict(dict)
        self._scores: dict[tuple[str, str, Limited, int | None], Scores] = {}

    def add(self, corpus: Corpus, row: str, orders: Orders) -> None:
        self.picks[corpus.name].setdefault(row, []).append(orders)

    def rouge(self, corpus: Corpus, row: str, limit: Limited, most: int | None = None) -> Scores:
        """Score the first `most` picks, or as many as fit: (seeds, documents, variants)."""
        if (key := (corpus.name, row, limit, most)) not in self._scores:
            self._scores[key] = np.array(
                [
                    [
                        limit([document.sentences[i] for i in order[:most]], document.references)
                        for document, order in zip(corpus.documents, orders, strict=True)
                    ]
                    for orders in self.picks[corpus.name][row]
                ]
            )
        return self._scores[key]
