"""The papers' networks behind `Ranker`, and their way into and out of a checkpoint."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import nn

from iqe.core.errors import IqeError
from iqe.core.models import hierarchy, iqe
from iqe.core.models.baselines import pagerank
from iqe.core.models.classifier import Classifier
from iqe.core.models.ranker import Pick, Post
from iqe.core.models.selector import Selector
from iqe.core.models.vocabulary import Vocabulary
from iqe.core.research.checkpoint import Checkpoint, CheckpointError, from_under, under
from iqe.core.research.settings import (
    SCORED_MODELS,
    IqeSettings,
    ScoredSettings,
    Settings,
    change,
)
from iqe.core.research.texts import Lexicon, Packed
from iqe.core.research.training import tensors_of, weights_of

POSTS_AT_ONCE = 128
N = TypeVar("N", bound=nn.Module)
S = TypeVar("S", bound=Settings)


@dataclass
class Neural(ABC, Generic[N, S]):
    """A network with its way of reading. Sentences past `most_sentences` rank last."""

    name: str
    kind: str
    network: N
    lexicon: Lexicon
    settings: S
    without: tuple[str, ...] = ()

    def rank(self, post: Post) -> list[Pick]:
        return self.rank_many([post])[0]

    def rank_many(self, posts: Sequence[Post]) -> list[list[Pick]]:
        """Rank in batches, which rounds otherwise than `rank`, so this is no BulkRanker."""
        texts = [[s.text for s in post.sentences] for post in posts if post.sentences]
        rankings = (picks for packed in self.batches(texts) for picks in self.rank_packed(packed))
        self.network.eval()
        with torch.no_grad():
            return [_completed(next(rankings), post) if post.sentences else [] for post in posts]

    def batches(self, texts: Sequence[Sequence[str]]) -> Iterator[Packed]:
        for start in range(0, len(texts), POSTS_AT_ONCE):
            encoded = self.lexicon.encode(texts[start : start + POSTS_AT_ONCE], self.settings)
            yield encoded.pack(encoded.numbers)

    @abstractmethod
    def rank_packed(self, packed: Packed) -> Iterator[list[Pick]]: ...

    def checkpoint(self) -> Checkpoint:
        common = self.lexicon.common
        label = {
            "kind": self.kind,
            "settings": asdict(self.settings),
            "without": self.without,
            "tokens": self.lexicon.vocabulary.tokens,
            "common": None if common is None else sorted(common),
        }
        arrays = under("network", weights_of(self.network))
        return Checkpoint(label, arrays | {"rarity": self.lexicon.vocabulary.rarity})


class Extracting(Neural[iqe.PublishedExtractor, IqeSettings]):
    """IQE: the order of extraction is the rank."""

    @classmethod
    def untrained(cls, lexicon: Lexicon, settings: IqeSettings) -> "Extracting":
        width = settings.width
        network = iqe.PublishedExtractor(
            iqe.Encoder(len(lexicon.vocabulary), settings.embedding, width, settings.dropout),
            iqe.Extractor(width, settings.temperature),
            iqe.Predictor(width, summed=True),
        )
        return cls("iqe", "iqe", network, lexicon, settings)

    def rank_packed(self, packed: Packed) -> Iterator[list[Pick]]:
        vectors = self.network.encoder(packed.buckets)[packed.places]
        order, attention = self.network.extractor.extract(vectors, packed.mask, vectors.shape[1])
        for size, picks, weights in zip(_sizes(packed), order, attention, strict=True):
            ranked = zip(picks[:size].tolist(), weights.tolist(), strict=False)
            yield [Pick(index, {"attention": weight}) for index, weight in ranked]

    def as_textrank(self) -> "EncoderTextRank":
        name = self.name.replace("iqe", "iqe-textrank", 1)
        return EncoderTextRank(name, self.kind, self.network, self.lexicon, self.settings)


class EncoderTextRank(Neural[iqe.PublishedExtractor, IqeSettings]):
    """IQETextRank: PageRank over the cosines of the vectors of IQE's encoder."""

    def rank_packed(self, packed: Packed) -> Iterator[list[Pick]]:
        vectors = self.network.encoder(packed.buckets)[packed.places]
        graphs = hierarchy.cosines(vectors, vectors).clamp(min=0).double().numpy()
        for size, edges in zip(_sizes(packed), graphs, strict=True):
            ranks = pagerank(edges[:size, :size])
            order = np.argsort(np.negative(ranks), kind="stable").tolist()
            yield [Pick(index, {"centrality": float(ranks[index])}) for index in order]


class Scoring(Neural[Classifier | Selector, ScoredSettings]):
    """A Classifier or a Selector. A pick's terms are those of the paper's equation (1)."""

    @classmethod
    def untrained(
        cls, kind: str, lexicon: Lexicon, settings: ScoredSettings, without: tuple[str, ...] = ()
    ) -> "Scoring":
        width, rows = settings.width, len(lexicon.vocabulary)
        network = (Classifier if kind.endswith("classifier") else Selector)(
            hierarchy.Encoder(rows, settings.embedding, width, settings.dropout),
            hierarchy.Score(width, settings.most_sentences, settings.first_weight, without),
            width,
            deep=not kind.startswith("shallow"),
        )
        return cls(kind, kind, network, lexicon, settings, without)

    def rank_packed(self, packed: Packed) -> Iterator[list[Pick]]:
        orders, terms = self.network.rank(self.network.encoder(*packed))
        bias = {"bias": self.network.score.bias.item()}
        for size, order, rows in zip(_sizes(packed), orders.tolist(), terms.tolist(), strict=True):
            named = [dict(zip(hierarchy.TERMS, row, strict=True)) | bias for row in rows[:size]]
            yield [Pick(index, named[index]) for index in order[:size]]

    def term_weights(self) -> dict[str, float]:
        return dict(zip(hierarchy.TERMS, self.network.score.weights.tolist(), strict=True))

    def stops(self, texts: Sequence[Sequence[str]]) -> list[int]:
        """Return how many sentences a Selector emits before its stop symbol."""
        if not isinstance(network := self.network.eval(), Selector):
            return []
        with torch.no_grad():
            lengths = [network.select(network.encoder(*p))[1] for p in self.batches(texts)]
        return torch.cat(lengths).tolist()


def load_ranker(data: bytes, origin: object) -> Extracting | Scoring:
    """Rebuild a model from its checkpoint, and name it by its content."""
    saved = Checkpoint.from_bytes(data, origin)
    label = saved.label
    model: Extracting | Scoring
    try:
        common = None if label["common"] is None else frozenset(label["common"])
        lexicon = Lexicon(Vocabulary(label["tokens"], saved.arrays["rarity"]), common)
        if label["kind"] in SCORED_MODELS:
            settings = change(ScoredSettings(), label["settings"])
            model = Scoring.untrained(label["kind"], lexicon, settings, tuple(label["without"]))
        else:
            model = Extracting.untrained(lexicon, change(IqeSettings(), label["settings"]))
        model.network.load_state_dict(tensors_of(from_under("network", saved.arrays)))
    except (IqeError, AttributeError, KeyError, RuntimeError, TypeError) as error:
        raise CheckpointError(origin) from error
    model.name = f"{model.kind}-{hashlib.sha256(data).hexdigest()[:8]}"
    return model


def _sizes(packed: Packed) -> list[int]:
    return packed.mask.sum(1).long().tolist()


def _completed(picks: list[Pick], post: Post) -> list[Pick]:
    last = {"unread": min(sum(pick.terms.values()) for pick in picks)}
    return picks + [Pick(index, last) for index in range(len(picks), len(post.sentences))]
