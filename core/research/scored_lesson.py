"""How a Classifier or a Selector is trained and chosen (the paper's section 4)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from iqe.core.models.classifier import Classifier
from iqe.core.models.selector import Selector
from iqe.core.research.rankers import POSTS_AT_ONCE, Scoring
from iqe.core.research.texts import Texts
from iqe.core.research.training import OVERALL


@dataclass(frozen=True)
class Labelled:
    texts: Texts
    picks: Sequence[Sequence[int]]  # For each text, its greedy labels in the order of choice.

    def shuffled(self, seed: int) -> "Labelled":
        """Put each document's sentences in a random order, which the labels follow."""
        random, texts = np.random.default_rng(seed), self.texts
        orders = [random.permutation(len(numbers)) for numbers in texts.numbers]
        numbers = [text[order] for text, order in zip(texts.numbers, orders, strict=True)]
        picks = [o.argsort()[list(p)].tolist() for o, p in zip(orders, self.picks, strict=True)]
        return Labelled(Texts(texts.tokens, texts.starts, texts.lengths, numbers), picks)


@dataclass
class ScoredLesson:
    model: Scoring
    training: Labelled
    validation: Labelled

    @property
    def network(self) -> Classifier | Selector:
        return self.model.network

    def losses(self, epoch: int, random: np.random.Generator) -> Iterator[Tensor]:
        order = random.permutation(len(self.training.picks))
        for batch in np.array_split(order, len(order) // self.model.settings.batch or 1):
            yield self._loss(self.training, batch.tolist())

    def validate(self, epoch: int) -> dict[str, float]:
        """The log-likelihood of the validation labels, for each document."""
        count = len(self.validation.picks)
        batches = np.array_split(np.arange(count), count // POSTS_AT_ONCE or 1)
        total = sum(self._loss(self.validation, b.tolist()).item() * len(b) for b in batches)
        return {OVERALL: -total / count}

    def _loss(self, labelled: Labelled, batch: list[int]) -> Tensor:
        packed = labelled.texts.pack([labelled.texts.numbers[i] for i in batch])
        picks = [list(labelled.picks[i]) for i in batch]
        most = max(1, *map(len, picks))
        padded = torch.tensor([row + [-1] * (most - len(row)) for row in picks])
        return self.network.loss(self.network.encoder(*packed), padded)
