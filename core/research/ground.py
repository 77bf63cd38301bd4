"""What runs of one experiment share: the lexicon, the encoded texts and their skip-gram vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from iqe.core.models.features import Floats
from iqe.core.models.vocabulary import Vocabulary
from iqe.core.research.checkpoint import Arrays, Checkpoint
from iqe.core.research.settings import Settings
from iqe.core.research.skipgram import skipgram
from iqe.core.research.texts import Lexicon, Texts


@dataclass(frozen=True)
class Ground:
    lexicon: Lexicon
    texts: Texts
    vectors: Floats

    @classmethod
    def lay(cls, texts: Sequence[Sequence[str]], settings: Settings) -> "Ground":
        """Learn the words from the training texts. One that is there many times counts once."""
        numbers = {text: n for n, text in enumerate(dict.fromkeys(map(tuple, texts)))}
        lexicon = Lexicon.learn(list(numbers), settings)
        once = lexicon.encode(numbers, settings)
        rows = len(lexicon.vocabulary)
        vectors = skipgram(once.tokens, rows, settings.embedding, settings.skipgram_epochs)
        repeated = [once.numbers[numbers[tuple(text)]] for text in texts]
        return cls(lexicon, Texts(once.tokens, once.starts, once.lengths, repeated), vectors)

    def plant(self, embedding: nn.Embedding, settings: Settings) -> None:
        embedding.weight.data = torch.tensor(self.vectors)
        embedding.weight.requires_grad = settings.tune_embeddings

    def save(self) -> Checkpoint:
        common, texts = self.lexicon.common, self.texts
        label = {
            "tokens": self.lexicon.vocabulary.tokens,
            "common": None if common is None else sorted(common),
        }
        arrays: Arrays = {
            "rarity": self.lexicon.vocabulary.rarity,
            "vectors": self.vectors,
            "tokens": texts.tokens,
            "lengths": texts.lengths,
            "spans": np.array([(numbers[0], len(numbers)) for numbers in texts.numbers]),
        }
        return Checkpoint(label, arrays)

    @classmethod
    def restore(cls, saved: Checkpoint) -> "Ground":
        label, arrays = saved.label, saved.arrays
        common = None if label["common"] is None else frozenset(label["common"])
        lengths = arrays["lengths"]
        numbers = [np.arange(first, first + count) for first, count in arrays["spans"]]
        return cls(
            Lexicon(Vocabulary(label["tokens"], arrays["rarity"]), common),
            Texts(arrays["tokens"], lengths.cumsum() - lengths, lengths, numbers),
            arrays["vectors"],
        )
