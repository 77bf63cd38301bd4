"""What the Classifier and the Selector share: a hierarchical BiGRU and one scoring function.

Nallapati, Zhou and Ma, "Classify or Select: Neural Architectures for Extractive Document
Summarization", 2016. Equation numbers are the paper's.

B counts documents, N their sentences, S all sentences of a batch and K a sentence's words. T
counts the summaries that a sentence is scored against. D is the width of a sentence's vector.
"""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from iqe.core.models.vocabulary import PADDING

TERMS = ("content", "salience", "position", "redundancy")
POSITION_WIDTH = 16
# The paper's weights end up in the tens. Learned in units of this, they get there in a short run.
WEIGHT_SCALE = 20.0


class Documents(NamedTuple):
    sentences: Tensor  # h: (B, N, D)
    whole: Tensor  # d: (B, D)
    mask: Tensor  # (B, N): 1 where there is a sentence.


class Ranking(NamedTuple):
    order: Tensor  # (B, N): the sentences, best first, then the padding.
    terms: Tensor  # (B, N, TERMS): by sentence, as they stood when it was judged.


class Encoder(nn.Module):
    """One BiGRU reads each sentence's words, and a second reads the sentences."""

    def __init__(self, rows: int, embedding: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(rows, embedding, padding_idx=PADDING)
        self.dropout = nn.Dropout(dropout)
        self.words = nn.GRU(embedding, width // 2, batch_first=True, bidirectional=True)
        self.sentences = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, buckets: list[Tensor], places: Tensor, mask: Tensor) -> Documents:
        """`buckets` are groups of sentences of one length; `places`, (B, N), points into them."""
        words = self.embedding(torch.cat([bucket.flatten() for bucket in buckets]))
        groups = words.split([bucket.numel() for bucket in buckets])
        pooled = [
            _mean(self.words(group.view(*bucket.shape, -1))[0], (bucket != PADDING).float())
            for group, bucket in zip(groups, buckets, strict=True)
        ]
        packed = pack_padded_sequence(
            self.dropout(torch.cat(pooled))[places],
            mask.sum(1).long(),
            batch_first=True,
            enforce_sorted=False,
        )
        sentences = pad_packed_sequence(self.sentences(packed)[0], batch_first=True)[0]
        return Documents(sentences, _mean(sentences, mask), mask)


class Score(nn.Module):
    """Equation (1), term by term. A term that is left out is always 0."""

    def __init__(
        self, width: int, positions: int, first_weight: float, without: Collection[str] = ()
    ) -> None:
        super().__init__()
        self.content = nn.Linear(width, 1, bias=False)  # W_c
        self.from_start = nn.Embedding(positions, POSITION_WIDTH)
        self.from_end = nn.Embedding(positions, POSITION_WIDTH)
        self.position = nn.Linear(2 * POSITION_WIDTH, 1, bias=False)  # W_p
        nn.init.zeros_(self.position.weight)
        self.signs = torch.tensor([1.0, 1, 1, -1]) * torch.tensor([t not in without for t in TERMS])
        self.scaled_weights = nn.Parameter(torch.full((len(TERMS),), first_weight / WEIGHT_SCALE))
        self.centre = nn.Parameter(torch.tensor(-2.0))  # The score if every sigmoid is a half.

    @property
    def weights(self) -> Tensor:
        """w_c, w_s, w_p and w_r."""
        return WEIGHT_SCALE * self.scaled_weights

    @property
    def bias(self) -> Tensor:
        """b. It follows the weights, so that a weight can grow without lifting every score."""
        return self.centre - (self.signs * self.weights).sum() / 2

    def fixed_terms(self, documents: Documents) -> Tensor:
        """Return content, salience and position, (B, N, 3), which no summary changes."""
        sentences, whole, mask = documents
        place = torch.arange(mask.shape[1]).expand(mask.shape)
        from_end = (mask.sum(1, keepdim=True).long() - 1 - place).clamp(min=0)
        position = torch.cat([self.from_start(place), self.from_end(from_end)], 2)  # p
        raw = [self.content(sentences), cosines(sentences, whole[:, None]), self.position(position)]
        return torch.cat(raw, 2).sigmoid() * (self.signs * self.weights)[:3]

    def redundancy(self, cosine: Tensor) -> Tensor:
        """Return the fourth term, from sentences' cosines with a summary."""
        return cosine.sigmoid() * (self.signs * self.weights)[3]


def cosines(sentences: Tensor, others: Tensor) -> Tensor:
    """Of (B, N, D) with (B, T, D): (B, N, T). With an empty summary, it is 0."""
    return normalize(sentences, dim=2) @ normalize(others, dim=2, eps=1e-4).transpose(1, 2)


def _mean(vectors: Tensor, mask: Tensor) -> Tensor:
    return (mask[:, None] @ vectors)[:, 0] / mask.sum(1, keepdim=True).clamp(min=1)
