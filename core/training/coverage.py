"""Teach the coverage network from extracts and from people's own summaries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.utils.rnn import pad_sequence

from iqe.core.models.coverage import MOST_USES, Coverage
from iqe.core.models.features import Floats, encode_post
from iqe.core.models.ranker import Post
from iqe.core.models.vocabulary import Vocabulary, tokenize

EPOCHS = 14
POSTS_PER_BATCH = 32


@dataclass(frozen=True)
class Summarized:
    """A post with either kind of label, or both."""

    post: Post
    picked: Sequence[float] = ()  # For each sentence, the share of extracts that hold it.
    references: Sequence[str] = ()
    weight: float = 1.0


def train_coverage(
    posts: Sequence[Summarized], vocabulary: Vocabulary, word_vectors: Floats, seed: int = 0
) -> Coverage:
    torch.manual_seed(seed)
    examples = [_encode(post, vocabulary, word_vectors) for post in posts]
    network = Coverage()
    steps = EPOCHS * -(-len(examples) // POSTS_PER_BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps)
    for _ in range(EPOCHS):
        for chosen in torch.split(torch.randperm(len(examples)), POSTS_PER_BATCH):
            optimizer.zero_grad()
            torch.autograd.backward(_loss(network, [examples[i] for i in chosen]))
            optimizer.step()
            schedule.step()
    return network.eval()


def _encode(labelled: Summarized, vocabulary: Vocabulary, vectors: Floats) -> dict[str, Tensor]:
    post = encode_post(labelled.post, vocabulary)
    count = len(post.lengths)
    uses = np.arange(1, MOST_USES + 1)
    used = np.zeros((len(post.words), MOST_USES))
    for reference in map(Counter, map(tokenize, labelled.references)):
        used += np.array([reference[word] for word in post.words])[:, None] >= uses
    arrays = {
        "features": post.features,
        "mask": np.ones(count),
        "counts": post.counts,
        "words": vectors[post.rows],
        "word_features": post.word_features,
        "picked": np.array(labelled.picked or np.zeros(count)),
        "pick_weights": np.full(count, labelled.weight * bool(labelled.picked)),
        "used": used / max(len(labelled.references), 1),
        # No extract can use a word more often than the post does.
        "use_weights": (post.counts.sum(0)[:, None] >= uses)
        * (labelled.weight * bool(labelled.references)),
    }
    return {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}


def _loss(network: Coverage, examples: list[dict[str, Tensor]]) -> Tensor:
    batch = {
        name: pad_sequence([example[name] for example in examples], batch_first=True)
        for name in examples[0].keys() - {"counts"}
    }
    counts = torch.zeros(*batch["mask"].shape, batch["words"].shape[1])
    for padded, example in zip(counts, examples, strict=True):
        padded[: len(example["mask"]), : len(example["words"])] = example["counts"]
    terms, chances = network(
        batch["features"], batch["mask"], counts, batch["words"], batch["word_features"]
    )
    picks = cross_entropy(terms.sum(2), batch["picked"], batch["pick_weights"], reduction="sum")
    uses = cross_entropy(chances, batch["used"], batch["use_weights"], reduction="sum")
    return (picks + uses / 10) / len(examples)
