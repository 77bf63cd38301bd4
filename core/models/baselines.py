"""Rankings that learn nothing: what a model has to beat."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from iqe.core.models.ranker import Pick, Post, Ranker
from iqe.core.models.vocabulary import count_words, is_word, tokenize

DAMPING = 0.85
FULL_SENTENCE_WORDS = 6
SPREAD = 4
# Most of these compare every two sentences. Those past this many rank last.
MOST_SENTENCES = 300
LEXRANK_THRESHOLD = 0.1
KLSUM_SMOOTHING = 1e-4
PACSUM_BACKWARD = 0.3

Matrix = NDArray[np.floating]
Idf = Callable[[str], float]


@dataclass(frozen=True)
class Baseline:
    """Ranks by one term; the earlier sentence wins a tie."""

    name: str
    term: str
    score: Callable[[list[str]], Sequence[float]]

    def rank(self, post: Post) -> list[Pick]:
        texts = [sentence.text for sentence in post.sentences[:MOST_SENTENCES]]
        scores = list(self.score(texts)) if texts else []
        scores += [min(scores, default=0)] * (len(post.sentences) - len(texts))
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


def pagerank(edges: Matrix) -> list[float]:
    """Of an undirected graph, without its loops. Sentences with no edge keep the least rank."""
    edges = edges * (1 - np.eye(len(edges)))
    rest = np.full(len(edges), (1 - DAMPING) / len(edges))
    return list(np.linalg.solve(np.eye(len(edges)) - DAMPING * edges / (edges.sum(0) + 1e-9), rest))


def textrank(texts: list[str]) -> list[float]:
    """Mihalcea and Tarau, 2004: PageRank over the words that sentences share."""
    bags = [set(_words(text)) for text in texts]
    sizes = np.array([math.log(len(bag) + 1) + 1e-9 for bag in bags])
    return pagerank(np.array([[len(a & b) for b in bags] for a in bags]) / (sizes + sizes[:, None]))


def lexrank(texts: list[str], idf: Idf | None) -> list[float]:
    """Erkan and Radev, 2004: PageRank over the sentences whose tf-idf cosine passes a threshold."""
    products = _tfidf_products(texts, idf)
    norms = np.sqrt(products.diagonal()) + 1e-9
    return pagerank(1.0 * (products / norms / norms[:, None] > LEXRANK_THRESHOLD))


def pacsum(texts: list[str], idf: Idf | None, backward: float, threshold: float) -> list[float]:
    """Zheng and Lapata, 2019, with tf-idf: degree centrality that tells earlier from later.

    Likeness to an earlier sentence counts `backward`, and to a later one the rest of 1. The
    weakest edges, up to a `threshold` share of their range, count nothing.
    """
    products = _tfidf_products(texts, idf)
    edges = products[np.triu_indices(len(texts), 1)]
    least = edges.min() + threshold * np.ptp(edges) if len(edges) else 0
    later = np.triu(np.maximum(products - least, 0), 1)
    return list(backward * later.sum(0) + (1 - backward) * later.sum(1))


def klsum(texts: list[str], smoothing: float = 0) -> list[float]:
    """Haghighi and Vanderwende, 2009: add the sentence that brings the words nearest the text's.

    Without smoothing, the divergence passes over the words that the summary lacks, as in sumy.
    """
    counts, _ = _count(texts)
    target = counts.sum(0) / max(counts.sum(), 1)
    owners, words = counts.nonzero()
    sizes = counts.sum(1)
    summary = np.full(len(target), float(smoothing))

    def parts(shares: Matrix, said: Matrix) -> Matrix:
        """Each word's part in the divergence from raw counts, and in the weight of their sum."""
        both = np.stack([shares * np.log(shares / said.clip(1e-9)), shares])
        return np.where(said > 0, both, 0.0)

    order = np.zeros(len(texts))
    for rank in range(1, len(texts) + 1):
        now = parts(target, summary)
        changes = parts(target[words], summary[words] + counts[owners, words]) - now[:, words]
        raw, weight = (now[i].sum() + np.bincount(owners, changes[i], len(texts)) for i in (0, 1))
        divergence = raw + weight * np.log(summary.sum() + sizes + 1e-9)
        best = np.where(order == 0, np.where(sizes > 0, divergence, 1e9), np.inf).argmin()
        order[best] = 1 / rank
        summary += counts[best]
    return list(order)


def learn_idf(texts: Iterable[str]) -> Idf:
    bags = [set(_words(text)) for text in texts]
    counts = Counter(word for bag in bags for word in bag)
    return lambda word: math.log((len(bags) + 1) / (counts[word] + 0.5))


def with_idf(
    idf: Idf | None, backward: float = PACSUM_BACKWARD, threshold: float = 0.0
) -> list[Baseline]:
    """Return the baselines that weigh words. With no idf, a post's sentences give their own."""
    return [
        Baseline("lexrank", "centrality", partial(lexrank, idf=idf)),
        Baseline(
            "pacsum", "centrality", partial(pacsum, idf=idf, backward=backward, threshold=threshold)
        ),
    ]


def _words(text: str) -> list[str]:
    return list(filter(is_word, tokenize(text)))


def _count(texts: list[str]) -> tuple[Matrix, list[str]]:
    sentences = [Counter(_words(text)) for text in texts]
    columns: dict[str, int] = {}
    cells = [[columns.setdefault(word, len(columns)) for word in bag] for bag in sentences]
    counts = np.zeros((len(texts), len(columns)))
    for row, places, bag in zip(counts, cells, sentences, strict=True):
        row[places] = list(bag.values())
    return counts, list(columns)


def _tfidf_products(texts: list[str], idf: Idf | None) -> Matrix:
    counts, words = _count(texts)
    vectors = counts * list(map(idf or learn_idf(texts), words))
    products: Matrix = vectors @ vectors.T
    return products


BASELINES: dict[str, Ranker] = {Lead.name: Lead()}
BASELINES |= {
    baseline.name: baseline
    for baseline in (
        Baseline("longest", "length", _longest),
        Baseline("spread", "position", _spread),
        Baseline("textrank", "centrality", textrank),
        Baseline("random", "chance", _random),
        Baseline("klsum", "order", klsum),
        Baseline("klsum-smoothed", "order", partial(klsum, smoothing=KLSUM_SMOOTHING)),
        *with_idf(None),
    )
}
