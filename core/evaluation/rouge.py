"""ROUGE-1, -2 and -L (Lin, 2004), as Google's rouge-score computes them without stemming."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

VARIANTS = ("ROUGE-1", "ROUGE-2", "ROUGE-L")
_WORD = re.compile(r"[a-z0-9]+")


class Overlap(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def rouge(summary: str, reference: str) -> tuple[Overlap, Overlap, Overlap]:
    ours, theirs = words(summary), words(reference)
    unigrams = (Counter(ours) & Counter(theirs)).total()
    bigrams = (Counter(pairwise(ours)) & Counter(pairwise(theirs))).total()
    return (
        _overlap(unigrams, len(ours), len(theirs)),
        _overlap(bigrams, len(ours) - 1, len(theirs) - 1),
        _overlap(_longest_common_subsequence(ours, theirs), len(ours), len(theirs)),
    )


@dataclass(frozen=True)
class Limited:
    """ROUGE of a summary's beginning: F1 as the IQE paper has it, or limited-length recall."""

    measure: Literal["f1", "recall"]
    length: int
    unit: Literal["words", "bytes"]

    def __str__(self) -> str:
        return f"{self.length} {self.unit}"

    def cut(self, text: str) -> str:
        if self.unit == "words":
            return " ".join(text.split()[: self.length])
        return text.encode(errors="replace")[: self.length].decode(errors="ignore")

    def __call__(self, sentences: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Return the three variants, averaged over the references."""
        summary = self.cut(" ".join(sentences))
        # Limited-length recall cuts the references too: 75 bytes could recall little of a whole.
        wanted = map(self.cut, references) if self.measure == "recall" else references
        scores = [[getattr(o, self.measure) for o in rouge(summary, text)] for text in wanted]
        means: NDArray[np.float64] = np.mean(scores, 0)
        return means


def _overlap(shared: int, ours: int, theirs: int) -> Overlap:
    return Overlap(shared / max(ours, 1), shared / max(theirs, 1))


def _longest_common_subsequence(first: list[str], second: list[str]) -> int:
    """A row of the usual table is kept as the bits of one integer: 0 where its value steps up."""
    places: dict[str, int] = {}
    for place, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << place
    row = full = (1 << len(first)) - 1
    for word in second:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & full
    return len(first) - row.bit_count()
