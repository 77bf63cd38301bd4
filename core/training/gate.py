"""May a candidate serve? Decided on threads that no model trained on, with no need of torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from iqe.core.evaluation.measures import Difference, quote_likelihood, reciprocal_rank
from iqe.core.evaluation.quality import summary_quality
from iqe.core.models.features import Floats, encode_post
from iqe.core.models.ranker import Post, Ranker
from iqe.core.models.served import ServedModel
from iqe.core.models.vocabulary import Vocabulary
from iqe.core.training.examples import Exchange, encode_exchange
from iqe.core.training.judge import judge_picks, judge_sentences

FEWEST_QUOTED_POSTS = 50
# The normal interval is unsound on fewer draws.
FEWEST_THREADS = 15
# Of each kind, the newest posts: enough for a sharp test, and judged in seconds.
MOST_POSTS = 1500
# One changed pick in the bundled check moves it by 0.003, so a fall counts only if it is more
# than chance, or more than this.
MOST_QUALITY_LOSS = 0.02
CONFIDENCES = tuple(tenths / 10 for tenths in range(14))
TOO_FEW_THREADS = "too few threads are reserved to judge it"


class Measure(StrEnum):
    QUOTES = "quote likelihood"
    JUDGE = "reply identification"


@dataclass(frozen=True)
class Verdict:
    """The candidate's figures against the serving model's; its quality against the shipped one."""

    measure: Measure
    posts: int
    threads: int
    fit: Difference
    mrr: Difference | None
    quality: Difference
    # Without quotes: the measure on the summaries' picks, where `fit` takes the extractor's.
    served: Difference | None = None

    @property
    def objection(self) -> str | None:
        """Return why the candidate may not serve, or None if it may."""
        if self.threads < FEWEST_THREADS:
            return TOO_FEW_THREADS
        if not self.fit.rose_beyond_chance:
            return f"its {self.measure} rose by no more than chance"
        if self.mrr and self.mrr.gain < 0:
            return "it ranks quoted sentences lower"
        if self.served and self.served.fell_beyond_chance:
            return "its summaries say less of what replies answer"
        if self.quality.fell_beyond_chance or self.quality.gain < -MOST_QUALITY_LOSS:
            return "its summaries are worse on the bundled check"
        return None


class Trial:
    """Held-out posts, and the measure that suits them."""

    def __init__(
        self, exchanges: Sequence[Exchange], vocabulary: Vocabulary, measure: Measure | None = None
    ) -> None:
        self.vocabulary = vocabulary
        self.answered = exchanges[-MOST_POSTS:]
        self.quoted = [exchange for exchange in exchanges if exchange.quoted][-MOST_POSTS:]
        enough = FEWEST_QUOTED_POSTS if measure is None else 1
        by_quotes = measure is not Measure.JUDGE and len(self.quoted) >= enough
        self.measure = Measure.QUOTES if by_quotes else Measure.JUDGE
        self.exchanges = self.quoted if by_quotes else self.answered

    def fit(self, quotability: Sequence[Floats]) -> list[float]:
        """Apply the measure to an extractor's odds for each of `exchanges`."""
        if self.measure is Measure.QUOTES:
            return list(map(quote_likelihood, quotability, (e.quoted for e in self.exchanges)))
        orders = (np.argsort(-odds, kind="stable").tolist() for odds in quotability)
        return list(map(judge_picks, orders, self._verdicts))

    def reciprocal_ranks(self, model: Ranker) -> list[float]:
        return [reciprocal_rank(_order(model, e.post), e.quoted) for e in self.quoted]

    def identifications(self, model: Ranker) -> list[float]:
        orders = (_order(model, exchange.post) for exchange in self.answered)
        return list(map(judge_picks, orders, self._verdicts))

    def judge(self, candidate: ServedModel, serving: ServedModel, shipped: Ranker) -> Verdict:
        threads = [exchange.thread for exchange in self.exchanges]
        fit = Difference.of(self._best_fit(serving), self._best_fit(candidate), threads)
        mrr = served = None
        if self.measure is Measure.QUOTES:
            ranks = self.reciprocal_ranks(serving), self.reciprocal_ranks(candidate)
            mrr = Difference.of(*ranks, threads)
        else:
            finds = self.identifications(serving), self.identifications(candidate)
            served = Difference.of(*finds, threads)
        before = summary_quality(shipped)
        quality = Difference.of(before, summary_quality(candidate), range(len(before)))
        return Verdict(self.measure, len(threads), len(set(threads)), fit, mrr, quality, served)

    def _best_fit(self, model: ServedModel) -> list[float]:
        """Take a model at the confidence that suits it best.

        Even random labels teach a model to be less sure, which mends the likelihood of one that is
        too sure.
        """
        posts = (encode_post(exchange.post, model.vocabulary) for exchange in self.exchanges)
        odds = [model.weigh(post).quotability for post in posts]
        scales = CONFIDENCES if self.measure is Measure.QUOTES else (1,)
        return max((self.fit([scale * each for each in odds]) for scale in scales), key=sum)

    @cached_property
    def _verdicts(self) -> list[Floats]:
        return judge_sentences([encode_exchange(e, self.vocabulary) for e in self.answered])


def _order(model: Ranker, post: Post) -> list[int]:
    return [pick.index for pick in model.rank(post)]
