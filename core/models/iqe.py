"""The Implicit Quote Extractor.

Kano, Miura, Taniguchi and Ohkuma, "Identifying Implicit Quotes for Unsupervised Extractive
Summarization of Conversations", AACL 2020. Equation numbers are the paper's.

B counts posts, N their sentences, M a reply's sentences, L the picks and S all sentences of a
batch. D is the width of a sentence's vector.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gumbel_softmax
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from iqe.core.models.features import SENTENCE_FEATURES
from iqe.core.models.quoting import Quoting

# The paper has 100 for both. Narrower layers keep a summary near a millisecond.
EMBEDDING = 48
WIDTH = 64
TEMPERATURE = 0.1
DROPOUT = 0.3
WORD_DROPOUT = 0.25
MASKED = -1e4


class Encoder(nn.Module):
    """A sentence's vector is the last state of a BiLSTM in both directions (1)."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(rows, EMBEDDING, padding_idx=0)
        self.lstm = nn.LSTM(EMBEDDING, WIDTH // 2, batch_first=True, bidirectional=True)

    def forward(self, buckets: list[Tensor]) -> Tensor:
        """Encode groups of sentences, each of one length: dense batches with nothing to mask."""
        words = self.embedding(torch.cat([bucket.flatten() for bucket in buckets]))
        if self.training:
            # Without this, the encoder learns a few thousand quoted posts by heart.
            words = words * (torch.rand_like(words[:, :1]) >= WORD_DROPOUT) / (1 - WORD_DROPOUT)
        groups = words.split([bucket.numel() for bucket in buckets])
        states = [
            self.lstm(group.view(*bucket.shape, EMBEDDING))[1][0]
            for group, bucket in zip(groups, buckets, strict=True)
        ]
        return torch.cat(list(torch.cat(states, 1)), 1)  # (S, D)

    def read(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Encode embedded sentences of mixed lengths, (S, K, EMBEDDING), to the same vectors."""
        packed = pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
        # The last states would do, but the ONNX export needs the packed output to be unpacked.
        states = pad_packed_sequence(self.lstm(packed)[0])[0]  # (K, S, D)
        last = states.gather(0, (lengths - 1)[None, :, None].expand(-1, -1, WIDTH))
        return torch.cat([last[0, :, : WIDTH // 2], states[0, :, WIDTH // 2 :]], 1)


class Context(nn.Module):
    """Adds a sentence's place and neighbours to its vector.

    The paper's extractor sees words alone, but repliers quote by place as much as by wording.
    """

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        self.words = nn.Linear(WIDTH, WIDTH)
        self.features = nn.Linear(SENTENCE_FEATURES, WIDTH)
        self.neighbours = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, padding=1) for _ in range(2))

    def forward(self, sentences: Tensor, features: Tensor, mask: Tensor) -> Tensor:
        mixed = self.words(self.dropout(sentences)) + self.features(features)
        mixed = mixed.transpose(1, 2)  # (B, D, N)
        for layer in self.neighbours:
            mixed = mixed + layer(self.dropout(mixed.relu()) * mask[:, None])
        return torch.transpose(mixed, 1, 2)


class Extractor(nn.Module):
    """Picks sentences one after another, without seeing the reply (2-9)."""

    def __init__(self) -> None:
        super().__init__()
        self.first_input = nn.Parameter(torch.zeros(1, WIDTH))
        self.gates = nn.Linear(2 * WIDTH, 4 * WIDTH)
        self.attention = nn.Linear(WIDTH, 1)  # c in (5).

    def forward(self, sentences: Tensor, mask: Tensor) -> Tensor:
        """Return the first step's attention, (B, N): each sentence's log-odds of being quoted."""
        return self._attend(self._start(sentences, mask)[0], sentences, mask)

    def sample(self, sentences: Tensor, mask: Tensor, count: int) -> Tensor:
        """Draw `count` nearly one-hot picks, (B, L, N)."""
        state = self._start(sentences, mask)
        picks = []
        for _ in range(count):
            attention = self._attend(state[0], sentences, mask)
            picks.append(gumbel_softmax(attention, tau=TEMPERATURE)[:, None])  # (3, 4, 6, 7)
            state = self._step((picks[-1] @ sentences)[:, 0], *state)  # (8, 9)
        return torch.cat(picks, 1)

    def _start(self, sentences: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        mean = (mask[:, None] @ sentences)[:, 0] / mask.sum(1, keepdim=True)  # (2)
        return self._step(self.first_input.expand_as(mean), mean, torch.zeros_like(mean))

    def _step(self, picked: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """An LSTM cell, written out because nn.LSTMCell cannot be exported."""
        enter, keep, new, show = self.gates(torch.cat([picked, hidden], 1)).split([WIDTH] * 4, 1)
        memory = keep.sigmoid() * memory + enter.sigmoid() * new.tanh()
        return show.sigmoid() * memory.tanh(), memory

    def _attend(self, hidden: Tensor, sentences: Tensor, mask: Tensor) -> Tensor:
        attention: Tensor = self.attention(torch.tanh(hidden[:, None] + sentences))  # (5)
        return attention[..., 0] + MASKED * (1 - mask)


class Predictor(nn.Module):
    """Decomposable attention: is this the reply to these picks? (10, 13-18)"""

    def __init__(self) -> None:
        super().__init__()
        self.compare = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU())  # G
        self.decide = nn.Linear(2 * WIDTH, 1)  # H
        # Not in the paper: a narrow encoder cannot tell that two texts share a rare word, so the
        # predictor is told how much they share.
        self.overlap_weight = nn.Parameter(torch.tensor(1.0))

    def forward(
        self, picks: Tensor, pick_mask: Tensor, reply: Tensor, reply_mask: Tensor, overlap: Tensor
    ) -> Tensor:
        """Return the log-odds that each reply is the true one."""
        affinity = picks @ reply.transpose(1, 2)  # (13): (B, L, M)
        beta = (affinity + MASKED * (1 - reply_mask[:, None])).softmax(2) @ reply  # (14)
        alpha = (affinity + MASKED * (1 - pick_mask[..., None])).softmax(1)
        alpha = alpha.transpose(1, 2) @ picks  # (15)
        sides = [self._pool(picks, beta, pick_mask), self._pool(reply, alpha, reply_mask)]
        decision: Tensor = self.decide(torch.cat(sides, 1))  # (18)
        return decision[:, 0] + self.overlap_weight * overlap

    def _pool(self, own: Tensor, aligned: Tensor, mask: Tensor) -> Tensor:
        compared: Tensor = self.compare(torch.cat([own, aligned], 2))  # (16)
        # A mean in place of the sum in (17): one predictor serves any number of sentences.
        return (mask[:, None] @ compared)[:, 0] / mask.sum(1, keepdim=True)


class ImplicitQuoteExtractor(nn.Module):
    """The parts together. Serving needs all but the predictor."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.encoder = Encoder(rows)
        self.context = Context()
        self.extractor = Extractor()
        self.predictor = Predictor()
        self.quoting = Quoting(WIDTH)
