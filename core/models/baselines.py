"""Rankings that learn nothing: what a model has to beat."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from iqe.core.models.ranker import Pick, Post, Ranker
from iqe.core.models.vocabulary import count_words, is_word, tokenize

DAMPING = 0.85
FULL_SENTENCE_WORDS = 6
SPREAD = 4


@dataclass(frozen=True)
class Baseline:
    """Ranks by one term; the earlier sentence wins a tie."""

    name: str
    term: str
    score: Callable[[list[str]], Sequence[float]]

    def rank(self, post: Post) -> list[Pick]:
        scores = self.score([s.text for s in post.sentences]) if post.sentences else []
        order = sorted(range(len(scores)), key=lambda i: -scores[i])
        return [Pick(i, {self.term: float(scores[i])}) for i in order]


class Lead:
    """The first sentences."""

    name = "lead"

    def rank(self, post: Post) -> list[Pick]:
        return [Pick(i, {"position": 1 / (i + 1)}) for i in range(len(post.sentences))]


def _random(texts: list[str]) -> list[float]:
    draw = random.Random(ascii(texts))
    return [draw.random() for _ in texts]


def _longest(texts: list[str]) -> list[int]:
    return [count_words(text) for text in texts]


def _spread(texts: list[str]) -> list[float]:
    """Evenly spaced full sentences are hard to beat on quotes, which come in runs."""
    full = [i for i, text in enumerate(texts) if count_words(text) >= FULL_SENTENCE_WORDS]
    chosen = {full[step * len(full) // SPREAD] for step in range(SPREAD)} if full else set()
    return [float(i in chosen) for i in range(len(texts))]


def _textrank(texts: list[str]) -> list[float]:
    """Mihalcea and Tarau, 2004: PageRank over the words that sentences share."""
    bags = [set(filter(is_word, tokenize(text))) for text in texts]
    sizes = np.array([math.log(len(bag) + 1) + 1e-9 for bag in bags])
    edges = np.array([[len(a & b) for b in bags] for a in bags]) / (sizes + sizes[:, None])
    np.fill_diagonal(edges, 0)
    edges /= edges.sum(0) + 1e-9
    rest = np.full(len(bags), (1 - DAMPING) / len(bags))
    return list(np.linalg.solve(np.eye(len(bags)) - DAMPING * edges, rest))


BASELINES: dict[str, Ranker] = {Lead.name: Lead()}
BASELINES |= {
    baseline.name: baseline
    for baseline in (
        Baseline("longest", "length", _longest),
        Baseline("spread", "position", _spread),
        Baseline("textrank", "centrality", _textrank),
        Baseline("random", "chance", _random),
    )
}
