"""From sentences to the tensors that both papers' encoders take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from iqe.core.models.features import Integers
from iqe.core.models.vocabulary import PADDING, Vocabulary, tokenize
from iqe.core.research.entities import common_words, mask_entities
from iqe.core.research.settings import Settings


class Packed(NamedTuple):
    """B texts of up to N sentences."""

    buckets: list[Tensor]  # All sentences, grouped by padded length.
    places: Tensor  # (B, N): places in the buckets' concatenation.
    mask: Tensor  # (B, N)


@dataclass(frozen=True)
class Texts:
    """Many texts in one array. A text is known by the numbers of its sentences."""

    tokens: NDArray[np.int32]
    starts: Integers
    lengths: Integers  # Padded to a multiple of the step, whatever else is in a batch.
    numbers: list[Integers]

    def pack(self, texts: Sequence[Integers]) -> Packed:
        sentences = np.concatenate(texts)
        starts, lengths = self.starts[sentences], self.lengths[sentences]
        buckets = [
            torch.from_numpy(self.tokens[starts[lengths == size, None] + np.arange(size)]).long()
            for size in np.unique(lengths)
        ]
        sizes = np.array([len(text) for text in texts])
        mask = np.arange(sizes.max()) < sizes[:, None]
        places = np.zeros(mask.shape, np.int64)
        places[mask] = lengths.argsort(kind="stable").argsort()
        return Packed(buckets, torch.from_numpy(places), torch.from_numpy(mask).float())


@dataclass(frozen=True)
class Lexicon:
    """How a model reads: which words are names to be masked, and the number of each word."""

    vocabulary: Vocabulary
    common: frozenset[str] | None  # None if names are left as they are.

    @classmethod
    def learn(cls, texts: Sequence[Sequence[str]], settings: Settings) -> "Lexicon":
        common = None
        if settings.tagger == "capitals":
            common = frozenset(common_words(sentence for text in texts for sentence in text))
        masked = (" ".join(_masked(sentence, common) for sentence in text) for text in texts)
        return cls(Vocabulary.learn(masked, settings.vocabulary), common)

    def encode(self, texts: Iterable[Sequence[str]], settings: Settings) -> Texts:
        sentences: list[NDArray[np.int32]] = []
        numbers = []
        for text in texts:
            kept = text[: settings.most_sentences]
            numbers.append(np.arange(len(sentences), len(sentences) + len(kept)))
            for sentence in kept:
                tokens = tokenize(_masked(sentence, self.common))[: settings.most_words]
                rows = self.vocabulary.rows(tokens) or [PADDING]
                rows += [PADDING] * (-len(rows) % settings.padding_step)
                sentences.append(np.array(rows, np.int32))
        lengths = np.array([len(rows) for rows in sentences])
        return Texts(np.concatenate(sentences), lengths.cumsum() - lengths, lengths, numbers)


def _masked(sentence: str, common: frozenset[str] | None) -> str:
    return sentence if common is None else mask_entities(sentence, common)
