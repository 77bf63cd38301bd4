"""LReg: logistic regression on features of a sentence, a baseline of "Classify or Select".

The features follow Cheng and Lapata, 2016: length, position, entities, cohesion with the other
sentences and relevance to the document. Rare words stand for entities, which lower case hides.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iqe.core.models.features import Floats
from iqe.core.models.ranker import Pick, Post
from iqe.core.models.vocabulary import Vocabulary, is_word, tokenize

FEATURES = ("length", "position", "nearness", "entities", "cohesion", "relevance", "bias")
RARE = 0.6
NEWTON_STEPS = 12
RIDGE = 1e-2


@dataclass
class LogisticRegression:
    vocabulary: Vocabulary
    vectors: Floats
    weights: NDArray[np.float64]
    name: str = "lreg"

    @classmethod
    def fit(
        cls,
        vocabulary: Vocabulary,
        vectors: Floats,
        posts: Sequence[Post],
        picks: Sequence[Sequence[int]],
    ) -> "LogisticRegression":
        model = cls(vocabulary, vectors, np.zeros(len(FEATURES)))
        features = [model.features(post) for post in posts]
        labels = [np.isin(range(len(f)), p) for f, p in zip(features, picks, strict=True)]
        inputs, truth = np.concatenate(features), np.concatenate(labels)
        for _ in range(NEWTON_STEPS):
            chance = (1 + np.tanh(inputs @ model.weights / 2)) / 2
            slope = inputs.T @ (chance - truth) + RIDGE * model.weights
            curvature = (inputs.T * chance * (1 - chance)) @ inputs + RIDGE * np.eye(len(FEATURES))
            model.weights -= np.linalg.solve(curvature, slope)
        return model

    def features(self, post: Post) -> NDArray[np.float64]:
        rows = [self.vocabulary.rows(filter(is_word, tokenize(s.text))) for s in post.sentences]
        rarity = self.vocabulary.rarity
        sums = np.array([rarity[words] @ self.vectors[words] for words in rows])
        units = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9)
        whole, place = sums.sum(0), np.arange(len(rows))
        columns = [
            np.log1p([len(words) for words in rows]),
            place / len(rows),
            1 / (1 + place),
            np.log1p([(rarity[words] > RARE).sum() for words in rows]),
            units @ units.mean(0),
            units @ whole / (np.linalg.norm(whole) + 1e-9),
            np.ones(len(rows)),
        ]
        return np.stack(columns, 1)

    def rank(self, post: Post) -> list[Pick]:
        if not post.sentences:
            return []
        terms = self.features(post) * self.weights
        order = np.argsort(-terms.sum(1), kind="stable").tolist()
        return [Pick(i, dict(zip(FEATURES, terms[i].tolist(), strict=True))) for i in order]
