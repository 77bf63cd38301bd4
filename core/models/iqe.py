"""The Implicit Quote Extractor.

Kano, Miura, Taniguchi and Ohkuma, "Identifying Implicit Quotes for Unsupervised Extractive
Summarization of Conversations", AACL 2020. Equation numbers are the paper's.

Encoder, Extractor and Predictor are the paper's parts. `PublishedExtractor` joins them as the paper
does; `ImplicitQuoteExtractor`, the shipped model's network, adds each sentence's context.

B counts posts, N their sentences, M a reply's sentences, L the picks and S all sentences of a
batch. D is the width of a sentence's vector.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, gumbel_softmax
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
FORGET_BIAS = 3.0


class Sentences(NamedTuple):
    vectors: Tensor  # (B, N, D)
    mask: Tensor  # (B, N): 1 where there is a sentence.


class Encoder(nn.Module):
    """A sentence's vector is the last state of a BiLSTM in both directions (1)."""

    def __init__(
        self,
        rows: int,
        embedding: int = EMBEDDING,
        width: int = WIDTH,
        word_dropout: float = WORD_DROPOUT,
    ) -> None:
        super().__init__()
        self.width = width
        self.word_dropout = word_dropout
        self.embedding = nn.Embedding(rows, embedding, padding_idx=0)
        self.lstm = nn.LSTM(embedding, width // 2, batch_first=True, bidirectional=True)

    def forward(self, buckets: list[Tensor]) -> Tensor:
        """Encode groups of sentences, each of one length: dense batches with nothing to mask."""
        words = self.embedding(torch.cat([bucket.flatten() for bucket in buckets]))
        if self.training:
            # Without this, the encoder learns a few thousand quoted posts by heart.
            kept = torch.rand_like(words[:, :1]) >= self.word_dropout
            words = words * kept / (1 - self.word_dropout)
        groups = words.split([bucket.numel() for bucket in buckets])
        states = [
            self.lstm(group.view(*bucket.shape, -1))[1][0]
            for group, bucket in zip(groups, buckets, strict=True)
        ]
        return torch.cat(list(torch.cat(states, 1)), 1)  # (S, D)

    def read(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Encode embedded sentences of mixed lengths, (S, K, EMBEDDING), to the same vectors."""
        packed = pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
        # The last states would do, but the ONNX export needs the packed output to be unpacked.
        states = pad_packed_sequence(self.lstm(packed)[0])[0]  # (K, S, D)
        last = states.gather(0, (lengths - 1)[None, :, None].expand(-1, -1, self.width))
        return torch.cat([last[0, :, : self.width // 2], states[0, :, self.width // 2 :]], 1)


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

    def __init__(self, width: int = WIDTH, temperature: float = TEMPERATURE) -> None:
        super().__init__()
        self.width = width
        self.temperature = temperature
        self.first_input = nn.Parameter(torch.zeros(1, width))
        self.gates = nn.Linear(2 * width, 4 * width)
        self.attention = nn.Linear(width, 1)  # c in (5).

    def forward(self, sentences: Tensor, mask: Tensor) -> Tensor:
        """Return the first step's attention, (B, N): each sentence's log-odds of being quoted."""
        return self._attend(self._start(sentences, mask)[0], sentences, mask)

    def sample(self, sentences: Tensor, mask: Tensor, count: int) -> Tensor:
        """Draw `count` nearly one-hot picks, (B, L, N)."""
        state = self._start(sentences, mask)
        picks = []
        for _ in range(count):
            attention = self._attend(state[0], sentences, mask)
            picks.append(gumbel_softmax(attention, tau=self.temperature)[:, None])  # (3, 4, 6, 7)
            state = self._step((picks[-1] @ sentences)[:, 0], *state)  # (8, 9)
        return torch.cat(picks, 1)

    def extract(self, sentences: Tensor, mask: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Pick without noise, and no sentence twice: the picks and their attention, both (B, L)."""
        state = self._start(sentences, mask)
        picks, weights = [], []
        for _ in range(count):
            weight, pick = self._attend(state[0], sentences, mask).max(1)
            picks.append(pick)
            weights.append(weight)
            mask = mask.scatter(1, pick[:, None], 0)
            state = self._step(sentences[torch.arange(len(pick)), pick], *state)
        return torch.stack(picks, 1), torch.stack(weights, 1)

    def _start(self, sentences: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        mean = (mask[:, None] @ sentences)[:, 0] / mask.sum(1, keepdim=True)  # (2)
        return self._step(self.first_input.expand_as(mean), mean, torch.zeros_like(mean))

    def _step(self, picked: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """An LSTM cell, written out because nn.LSTMCell cannot be exported."""
        gates = self.gates(torch.cat([picked, hidden], 1))
        enter, keep, new, show = gates.split([self.width] * 4, 1)
        memory = keep.sigmoid() * memory + enter.sigmoid() * new.tanh()
        return show.sigmoid() * memory.tanh(), memory

    def _attend(self, hidden: Tensor, sentences: Tensor, mask: Tensor) -> Tensor:
        attention: Tensor = self.attention(torch.tanh(hidden[:, None] + sentences))  # (5)
        return attention[..., 0] + MASKED * (1 - mask)


class Predictor(nn.Module):
    """Decomposable attention: is this the reply to these picks? (10, 13-18)"""

    def __init__(self, width: int = WIDTH, summed: bool = False) -> None:
        super().__init__()
        self.summed = summed
        self.compare = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU())  # G
        self.decide = nn.Linear(2 * width, 1)  # H
        # Not in the paper: a narrow encoder cannot tell that two texts share a rare word, so the
        # predictor can be told how much they share. An overlap of 0 leaves the paper's predictor.
        self.overlap_weight = nn.Parameter(torch.tensor(1.0))

    def forward(
        self,
        picks: Tensor,
        pick_mask: Tensor,
        reply: Tensor,
        reply_mask: Tensor,
        overlap: Tensor | float,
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
        total = (mask[:, None] @ compared)[:, 0]  # (17)
        # With a mean in place of the paper's sum, one predictor serves any number of sentences.
        return total if self.summed else total / mask.sum(1, keepdim=True)


class PublishedExtractor(nn.Module):
    """The model of the paper's Figure 2. It learns from replies alone, and never sees a quote."""

    def __init__(self, encoder: Encoder, extractor: Extractor, predictor: Predictor) -> None:
        super().__init__()
        self.encoder = encoder
        self.extractor = extractor
        self.predictor = predictor
        # With its forget gates open from the start, the LSTM's last state holds a whole sentence.
        for name, bias in encoder.lstm.named_parameters():
            if name.startswith("bias_hh"):
                bias.data.view(4, -1)[1] = FORGET_BIAS

    def loss(self, posts: Sentences, replies: Sentences, count: int | None) -> Tensor:
        """Tell each post's own reply from that of the post before it in the batch (11).

        The predictor sees `count` picks, or the whole post while it is being pre-trained.
        """
        if count is None:
            choice, pick_mask = torch.diag_embed(posts.mask), posts.mask
        else:
            choice = self.extractor.sample(*posts, count)
            pick_mask = torch.ones(choice.shape[:2])
        choice, pick_mask = choice.repeat(2, 1, 1), pick_mask.repeat(2, 1)
        picks = choice @ posts.vectors.repeat(2, 1, 1)  # (8): (2B, L, D)
        candidates = (torch.cat([part, part.roll(1, 0)]) for part in replies)
        odds = self.predictor(picks, pick_mask, *candidates, overlap=0.0)  # (10)
        truth = torch.arange(len(odds)) < len(replies.mask)
        return binary_cross_entropy_with_logits(odds, truth.float())


class ImplicitQuoteExtractor(nn.Module):
    """The shipped model's parts together. Serving needs all but the predictor."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.encoder = Encoder(rows)
        self.context = Context()
        self.extractor = Extractor()
        self.predictor = Predictor()
        self.quoting = Quoting(WIDTH)
