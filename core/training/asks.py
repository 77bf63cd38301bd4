"""Teach the network of asks from sentences and their chances of being one."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from iqe.core.insight.ask_model import EDGE, RESERVED_ROWS, UNKNOWN, WINDOW, rows_of, tokens_of
from iqe.core.insight.weights import Weights
from iqe.core.models.model_file import WORD_VECTORS, ModelFile

WORDS = 5000
EMBEDDING = 24
FILTERS = 96
HIDDEN = 32
EPOCHS = 6
BATCH = 64
WORD_DROPOUT = 0.05


class AskNetwork(nn.Module):
    """`AskModel` serves the same sums in numpy."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(vectors), vectors.shape[1], _weight=vectors)
        self.windows = nn.Linear(WINDOW * vectors.shape[1], FILTERS)
        self.dropout = nn.Dropout(0.15)
        self.hidden = nn.Linear(FILTERS, HIDDEN)
        self.odds = nn.Linear(HIDDEN, 1)

    def forward(self, tokens: Tensor, own: Tensor) -> Tensor:
        if self.training:
            dropped = (torch.rand(tokens.shape) < WORD_DROPOUT) & (tokens != EDGE)
            tokens = tokens.masked_fill(dropped, UNKNOWN)
        found = self.windows(self.embedding(tokens.unfold(1, WINDOW, 1)).flatten(2))
        pooled = found.masked_fill(~own[..., None], -torch.inf).max(1).values.relu()
        odds: Tensor = self.odds(self.hidden(self.dropout(pooled)).relu())
        return odds[:, 0]


def padded(sentences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """Return a batch's rows, and which windows are each sentence's own."""
    lengths, width = torch.tensor(list(map(len, sentences))), max(map(len, sentences))
    tokens = np.array([rows + [EDGE] * (width - len(rows)) for rows in sentences])
    return torch.tensor(tokens), torch.arange(WINDOW, width + 1) <= lengths[:, None]


def train_ask_model(
    chances: Mapping[str, float], counts: Mapping[str, int], base: ModelFile, seed: int = 0
) -> Weights:
    """A sentence is shown `counts` times an epoch, or once. Words start from the base's vectors."""
    torch.manual_seed(seed)
    common = (word for word, _ in Counter(tokens_of(list(chances))).most_common(WORDS))
    words = list(dict.fromkeys([*RESERVED_ROWS, *common]))
    rows = {word: row for row, word in enumerate(words)}
    vectors = base.arrays[WORD_VECTORS][base.vocabulary().rows(words)].astype(np.float32)
    axes = np.linalg.svd(vectors, full_matrices=False)[2][:EMBEDDING]
    network = AskNetwork(0.3 * torch.tensor(vectors @ axes.T))

    texts = [text for text in chances for _ in range(counts.get(text, 1))]
    encoded = dict(zip(texts, rows_of(texts, rows), strict=True))
    batches = -(-len(texts) // BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=EPOCHS * batches)
    for _ in range(EPOCHS):
        texts = [texts[i] for i in torch.randperm(len(texts)).tolist()]
        ordered = sorted(texts, key=lambda text: len(encoded[text]))
        for number in torch.randperm(batches).tolist():
            batch = ordered[number * BATCH : (number + 1) * BATCH]
            truth = torch.tensor([chances[text] for text in batch])
            odds = network(*padded([encoded[text] for text in batch]))
            optimizer.zero_grad()
            torch.autograd.backward(cross_entropy(odds, truth))
            optimizer.step()
            schedule.step()
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    return weights | {"words": np.frombuffer(" ".join(words).encode(), np.uint8)}
