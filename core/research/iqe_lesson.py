"""How the Implicit Quote Extractor is trained and chosen (the paper's sections 4.1 to 4.4)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from iqe.core.evaluation.rouge import Limited
from iqe.core.models.iqe import PublishedExtractor, Sentences
from iqe.core.models.ranker import Pick
from iqe.core.research.corpus import Corpus, Document
from iqe.core.research.ground import Ground
from iqe.core.research.rankers import Extracting
from iqe.core.research.settings import IqeSettings

SUMMARY_SENTENCES = 3
LIMITS = [Limited("f1", length, "words") for length in (20, 40, 60)]


def has_words(sentences: Sequence[str], wanted: int) -> bool:
    return sum(len(sentence.split()) for sentence in sentences) >= wanted


def is_long_enough(pair: Document, settings: IqeSettings) -> bool:
    return has_words(pair.sentences, settings.fewest_post_words) and has_words(
        pair.reply, settings.fewest_reply_words
    )


def texts_of(corpora: Sequence[Corpus]) -> list[Sequence[str]]:
    """Return each pair's post and then its reply, as `IqeLesson` expects them in its ground."""
    return [text for c in corpora for pair in c.documents for text in (pair.sentences, pair.reply)]


def validation_mark(documents: Sequence[Document], rankings: Sequence[Sequence[Pick]]) -> float:
    """The mean of ROUGE-1, -2 and -L at all three lengths."""
    scores = [
        limit([d.sentences[pick.index] for pick in picks[:SUMMARY_SENTENCES]], d.references)
        for d, picks in zip(documents, rankings, strict=True)
        for limit in LIMITS
    ]
    return float(np.mean(scores))


@dataclass
class IqeLesson:
    model: Extracting
    ground: Ground
    choosers: Mapping[str, Sequence[Corpus]]

    @property
    def network(self) -> PublishedExtractor:
        return self.model.network

    def losses(self, epoch: int, random: np.random.Generator) -> Iterator[Tensor]:
        settings, texts = self.model.settings, self.ground.texts
        # A false reply is that of the neighbour in a batch, and so a random one.
        order = random.permutation(len(texts.numbers) // 2)
        for pairs in np.array_split(order, len(order) // settings.batch or 1):
            posts = [texts.numbers[2 * pair] for pair in pairs]
            replies = [texts.numbers[2 * p + 1][: settings.most_reply_sentences] for p in pairs]
            packed = texts.pack(posts + replies)
            vectors = self.network.encoder(packed.buckets)
            post_part = np.s_[: len(pairs), : max(map(len, posts))]
            reply_part = np.s_[len(pairs) :, : max(map(len, replies))]
            count = int(random.integers(1, settings.most_picks + 1))  # L
            yield self.network.loss(
                Sentences(vectors[packed.places[post_part]], packed.mask[post_part]),
                Sentences(vectors[packed.places[reply_part]], packed.mask[reply_part]),
                count if epoch > settings.predictor_epochs else None,
            )

    def validate(self, epoch: int) -> dict[str, float]:
        """No epoch can be chosen before the extractor trains."""
        if epoch <= self.model.settings.predictor_epochs:
            return {}
        corpora = {corpus.name: corpus for chooser in self.choosers.values() for corpus in chooser}
        marks = {name: self._mark(corpus.documents) for name, corpus in corpora.items()}
        return {
            name: float(np.mean([marks[corpus.name] for corpus in chooser]))
            for name, chooser in self.choosers.items()
        }

    def _mark(self, documents: Sequence[Document]) -> float:
        return validation_mark(documents, self.model.rank_many([d.post for d in documents]))
