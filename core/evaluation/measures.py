"""Measures of one ranking, and whether a difference in them is more than chance."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from iqe.core.models.features import Floats

RANKS = 4
ONE_SIDED_95 = 1.645
TWO_SIDED_95 = 1.96


def reciprocal_rank(order: Sequence[int], quoted: Collection[int]) -> float:
    """Of the first quoted sentence, and 0 past the fourth rank (Kano et al. 2020, eq. 12)."""
    return next((1 / rank for rank, i in enumerate(order[:RANKS], 1) if i in quoted), 0.0)


def quote_likelihood(quotability: Floats, quoted: Collection[int]) -> float:
    """The quoted sentences' mean log-likelihood as the first pick, less that of a blind guess."""
    logs = quotability - np.logaddexp.reduce(quotability)
    return float(logs[list(quoted)].mean()) + math.log(len(quotability))


@dataclass(frozen=True)
class Difference:
    """Two models' means on the same posts, and the standard error of the gain."""

    before: float
    after: float
    error: float

    @classmethod
    def of(
        cls, before: Sequence[float], after: Sequence[float], groups: Sequence[Hashable]
    ) -> "Difference":
        """Posts of a group, such as a thread, resemble each other, so they count as one draw."""
        gains = np.subtract(after, before)
        sums: defaultdict[Hashable, float] = defaultdict(float)
        for group, deviation in zip(groups, gains - gains.mean(), strict=True):
            sums[group] += deviation
        variance = sum(value**2 for value in sums.values()) * len(sums) / max(len(sums) - 1, 1)
        return cls(float(np.mean(before)), float(np.mean(after)), math.sqrt(variance) / len(gains))

    @property
    def gain(self) -> float:
        return self.after - self.before

    @property
    def rose_beyond_chance(self) -> bool:
        return self.gain > ONE_SIDED_95 * self.error

    @property
    def fell_beyond_chance(self) -> bool:
        return self.gain < -ONE_SIDED_95 * self.error

    def __str__(self) -> str:
        interval = TWO_SIDED_95 * self.error
        return f"{self.before:.3f} -> {self.after:.3f} ({self.gain:+.3f} +/- {interval:.3f})"
