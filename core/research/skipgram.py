"""Skip-gram with negative sampling (Mikolov et al., 2013), which gives both papers' first vectors.

The words of a short stretch share their negatives, so that a step is two matrix products.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import embedding, logsigmoid, normalize

from iqe.core.models.features import Floats
from iqe.core.models.vocabulary import PADDING

WINDOW = 5
NEGATIVES = 5  # For each true pair.
SUBSAMPLING = 1e-3
STRETCH = 32
SHARED_NEGATIVES = 16
STRETCHES = 384  # In a step.
FEWEST_STEPS = 30  # In an epoch: a small corpus gets smaller steps.
LEARNING_RATE = 0.03


def skipgram(tokens: NDArray[np.int32], rows: int, width: int, epochs: int) -> Floats:
    """Return a vector for each row, as long as if its numbers were ±1/2."""
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    tokens = tokens[tokens != PADDING]
    counts = np.bincount(tokens, minlength=rows)
    kept_share = np.sqrt(SUBSAMPLING * len(tokens) / counts.clip(1))
    noise = torch.from_numpy(counts**0.75)
    words = (torch.randn(rows, width) / width).requires_grad_()
    contexts = torch.zeros(rows, width, requires_grad=True)
    optimizer = torch.optim.Adam([words, contexts], fused=True)
    distance = (torch.arange(STRETCH) - torch.arange(STRETCH)[:, None]).abs()
    # The chance that a window of random size reaches this far.
    near = ((WINDOW + 1 - distance) / WINDOW).clamp(min=0) * (distance > 0)
    against = near.sum(1, keepdim=True) * NEGATIVES / SHARED_NEGATIVES
    for epoch in range(epochs):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - epoch / epochs)
        kept = tokens[random.random(len(tokens)) < kept_share[tokens]]
        stretches = random.permutation(kept[: len(kept) // STRETCH * STRETCH].reshape(-1, STRETCH))
        size = min(STRETCHES, len(stretches) // FEWEST_STEPS + 1)
        for start in range(0, len(stretches), size):
            batch = torch.from_numpy(stretches[start : start + size]).long()
            false = torch.multinomial(noise, len(batch) * SHARED_NEGATIVES, replacement=True)
            around = torch.cat([batch, false.view(len(batch), -1)], 1)
            odds = embedding(batch, words) @ embedding(around, contexts).transpose(1, 2)
            true_odds, false_odds = torch.split(odds, [STRETCH, SHARED_NEGATIVES], 2)
            fit = (near * logsigmoid(true_odds)).sum() + (against * logsigmoid(-false_odds)).sum()
            optimizer.zero_grad()
            torch.autograd.backward(-fit)
            optimizer.step()
    learned, seen = words.detach(), torch.from_numpy(counts > 0)
    vectors = normalize(learned - learned[seen].mean(0)) * width**0.5 / 2
    found: Floats = (vectors * seen[:, None]).numpy()
    return found
