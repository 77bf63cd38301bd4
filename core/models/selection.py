"""From the networks' outputs to a ranking.

Three sentences are chosen as a set: for the words of a person's summary that they are likely to
hold, for their worth, and for the chance that a reply quotes one. They rank first, the most
quotable on top. The others follow by what each adds.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from iqe.core.models.features import EncodedPost, Floats, Integers, without_false_alarms
from iqe.core.models.ranker import Pick

SET_SIZE = 3
CANDIDATES = 9
# Past this rank, a sentence no longer lowers the ones that repeat it.
LONGEST_SUMMARY = 5
# In words: what a reader takes in at a glance, and the length of people's own summaries.
GLANCE = 60
REFERENCE = 75
# What it costs to say a sentence again: more than any sentence can gain.
REPEAT_COST = 0.5
# Enough to put an aside below any other sentence, even when it has the subject's words.
ASIDE_COST = 0.3

# "set" lifts a sentence that was chosen for the set's sake above those that rank below it.
TERMS = ("quotability", "content", "salience", "position", "coverage", "redundancy", "aside", "set")
_QUOTABILITY, _WORTH, _COVERAGE, _REDUNDANCY, _ASIDE, _SET = 0, slice(1, 4), 4, 5, 6, 7


@dataclass(frozen=True)
class Weights:
    """How much each aim counts beside coverage, which is an expected word F1.

    Quotability is a probability, so its greatest weight bounds what personal training can change.
    """

    # From a post that nobody would quote in part, to one where that is as likely as not.
    least_quotability: float = 0.1
    most_quotability: float = 0.4
    worth: float = 0.15
    # Quotes come in runs: the chance that a sentence shares the fate of the one before it, and
    # what is left of that across the end of a paragraph.
    run: float = 0.8
    run_across_paragraphs: float = 0.5

    def quotability(self, quoting_chance: float) -> float:
        span = self.most_quotability - self.least_quotability
        return self.least_quotability + span * min(2 * quoting_chance, 1)


@dataclass(frozen=True)
class Evidence:
    """What the networks say of a post's N sentences and W words, as log-odds."""

    quotability: Floats  # (N,)
    quoting: Floats  # (1,): that replies quote the post in part at all.
    terms: Floats  # (N, 3): content, salience and position.
    uses: Floats  # (W, USES): that a person's summary has a word once, twice, and so on.


@without_false_alarms
def rank_sentences(post: EncodedPost, evidence: Evidence, weights: Weights) -> list[Pick]:
    """Rank every sentence. Scores never rise with the rank."""
    selection = _Selection(post, evidence, weights)
    order, terms = selection.extend(selection.best_set())
    scores = terms.sum(1)[order]
    terms[order, _SET] = np.maximum.accumulate(scores[::-1])[::-1] - scores
    rows = terms.tolist()
    return [Pick(i, dict(zip(TERMS, rows[i], strict=True))) for i in order]


class _Selection:
    def __init__(self, post: EncodedPost, evidence: Evidence, weights: Weights) -> None:
        self.weights = weights
        self.counts = post.counts
        self.present = np.minimum(post.counts, 1)
        self.sizes = np.maximum(post.counts.sum(1), 1)
        self.quoted = _sigmoid(evidence.quotability)
        self.quote_weight = weights.quotability(_sigmoid(evidence.quoting).item())
        self.uses = _sigmoid(evidence.uses)
        odds = evidence.terms.sum(1)
        self.worth = _sigmoid(odds)
        # A long sentence crowds others out, so its words count for less.
        self.scale = 2 / (GLANCE + REFERENCE) / np.maximum(self.sizes * (SET_SIZE / GLANCE), 1)

        self.terms = np.zeros((len(odds), len(TERMS)), float)
        self.terms[:, _QUOTABILITY] = self.quote_weight * self.quoted
        slope = np.tanh((abs(odds) + 1e-3) / 2) / (2 * (abs(odds) + 1e-3))
        # The three terms share out the worth's distance from a half, each as in the log-odds.
        self.terms[:, _WORTH] = evidence.terms * (weights.worth * slope)[:, None]
        self.terms[:, _COVERAGE] = self.present @ self.uses[:, 0] * self.scale
        self.terms[:, _ASIDE] -= ASIDE_COST * post.asides

        place = np.arange(len(odds)) * np.log(weights.run)
        place += post.paragraphs * np.log(weights.run_across_paragraphs)
        tie = np.exp(-abs(place - place[:, None]))
        # [i, j]: the share of j's chance of a quote that is left once i proves unquoted.
        self.left = 1 - tie * np.minimum(self.quoted[:, None] / self.quoted, 1)
        # [i, j]: the cost of j beside i. The power spares sentences that only share a topic.
        shared = self.present @ self.present.T
        distinct = shared.diagonal() + 1e-3
        self.repeats = REPEAT_COST * (2 * shared / (distinct + distinct[:, None])) ** 5

    def best_set(self) -> list[int]:
        candidates = np.argsort(-self.terms.sum(1), kind="stable")[:CANDIDATES]
        candidates = candidates[np.argsort(-self.quoted[candidates], kind="stable")]
        sets = candidates[_subsets(len(candidates))]  # (S, SET_SIZE)
        if len(sets) > 1:
            sizes = self.sizes[sets]
            worth = (self.worth[sets] * sizes).sum(1) / sizes.sum(1)
            value = self._expected_f1(sets) + self.weights.worth * worth
            value += self.quote_weight * self._expected_reciprocal_rank(sets)
            value += self.terms[sets, _ASIDE].sum(1)
            value -= self.repeats[sets, sets[:, [1, 2, 0]]].sum(1)
            sets = sets[value.argmax(), None]
        return [int(i) for i in sets[0]]

    def extend(self, order: list[int]) -> tuple[list[int], NDArray[np.float64]]:
        """Rank the other sentences, each with its terms given those above it."""
        terms, unsaid, again = self.terms, self.uses[:, 0], -self.terms[:, _COVERAGE]
        unranked = np.ones(len(terms), bool)
        for rank in range(min(len(terms), LONGEST_SUMMARY) - 1):
            if rank == len(order):
                order.append(int(np.where(unranked, terms.sum(1), -np.inf).argmax()))
            unranked[order[rank]] = False
            unsaid = unsaid * (1 - self.present[order[rank]])
            again = again - self.repeats[order[rank]]
            repeated = self.present @ unsaid * self.scale + again
            np.copyto(terms[:, _REDUNDANCY], repeated, where=unranked)
            quotability = terms[:, _QUOTABILITY]
            np.multiply(quotability, self.left[order[rank]], quotability, where=unranked)
        rest = np.argsort(-terms.sum(1), kind="stable").tolist()
        return order + [i for i in rest if i not in order], terms

    def _expected_f1(self, sets: Integers) -> Floats:
        """Against a person's summary, for the words that are read at a glance."""
        sizes = self.sizes[sets]
        read = np.minimum(np.maximum((GLANCE - sizes.cumsum(1)) / sizes + 1, 0), 1)
        counts = (read[:, None] @ self.counts[sets])[:, 0]  # (S, W)
        # The k-th use of a word pays only if the person's summary has k of them.
        steps = -np.diff(self.uses, append=np.float32(0)).T
        overlap = sum(np.minimum(counts, use) @ step for use, step in enumerate(steps, 1))
        f1: Floats = 2 * overlap / (np.minimum(sizes.sum(1), GLANCE) + REFERENCE)
        return f1

    def _expected_reciprocal_rank(self, sets: Integers) -> Floats:
        """Of the first quoted sentence."""
        first, second, third = sets.T
        one = self.quoted[first]
        two = self.quoted[second] * self.left[first, second]
        three = self.quoted[third] * self.left[first, third] * self.left[second, third]
        expected: Floats = one + (1 - one) * (two / 2 + (1 - two) * three / 3)
        return expected


def _sigmoid(odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(np.minimum(-odds, 20)))
    return chance


@cache
def _subsets(count: int) -> Integers:
    return np.array(list(combinations(range(count), min(SET_SIZE, count))))
