"""Examples packed into tensors, each sentence once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from iqe.core.models.features import MOST_TOKENS, Integers
from iqe.core.training.examples import Example, Text
from iqe.core.training.overlap import similarity

POSTS_PER_BATCH = 32
MOST_REPLIES = 6
# Posts are sorted by length within this many batches: little padding, yet still shuffled.
SORTED_BATCHES = 16


@dataclass(frozen=True)
class Batch:
    """B posts and their R replies. Each reply is a candidate twice: true, then false."""

    buckets: list[Tensor]  # All sentences, grouped by padded length.
    posts: Tensor  # (B, N): places in the buckets' concatenation.
    post_mask: Tensor
    features: Tensor  # (B, N, SENTENCE_FEATURES)
    quoted: Tensor  # (B, N)
    labels: Tensor  # (B, N)
    post_weights: Tensor  # (B,)
    replies: Tensor  # (R, M)
    reply_mask: Tensor
    candidate_posts: Tensor  # (2R,)
    candidate_weights: Tensor  # (2R,)
    overlap: Tensor  # (2R, N): each sentence's similarity to the candidate.


def plan_batches(
    chosen: Sequence[int], lengths: Sequence[int], random: np.random.Generator
) -> list[list[int]]:
    """Shuffle the chosen posts into batches of like length."""
    order = random.permutation(chosen).tolist()
    span = POSTS_PER_BATCH * SORTED_BATCHES
    batches = []
    for start in range(0, len(order), span):
        pool = sorted(order[start : start + span], key=lengths.__getitem__)
        batches += [pool[i : i + POSTS_PER_BATCH] for i in range(0, len(pool), POSTS_PER_BATCH)]
    return [batches[i] for i in random.permutation(len(batches))]


def pack(
    examples: Sequence[Example],
    random: np.random.Generator,
    device: torch.device,
    with_replies: bool = True,
) -> Batch:
    """Pack a batch. A false pair joins a reply to another post of it, so costs no encoding."""
    owners, replies, weights = [], [], []
    for number, example in enumerate(examples if with_replies else ()):
        for i in random.permutation(len(example.replies))[:MOST_REPLIES]:
            owners.append(number)
            replies.append(example.replies[i])
            weights.append(example.reply_weights[i])
    shift = int(random.integers(1, max(len(examples), 2)))
    strangers = [(owner + shift) % len(examples) for owner in owners]
    # A post of the reply's own thread is no clear negative.
    stranger_weights = [
        weight * (examples[owner].thread != examples[stranger].thread)
        for weight, owner, stranger in zip(weights, owners, strangers, strict=True)
    ]
    overlap = [
        similarity(examples[post].post.bags, reply.bags)
        for post, reply in zip(owners + strangers, replies * 2, strict=True)
    ]
    buckets, places = _bucket([example.post for example in examples] + replies)
    posts, reply_places = _stack(places[: len(examples)], -1), _stack(places[len(examples) :], -1)

    def floats(array: object) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32).to(device)

    def integers(array: object) -> Tensor:
        return torch.as_tensor(array, dtype=torch.int64).to(device)

    return Batch(
        buckets=[integers(bucket) for bucket in buckets],
        posts=integers(posts.clip(0)),
        post_mask=floats(posts >= 0),
        features=floats(_stack([example.features for example in examples])),
        quoted=floats(_stack([example.quoted for example in examples])),
        labels=floats(_stack([example.labels for example in examples])),
        post_weights=floats([max(e.reply_weights, default=1.0) for e in examples]),
        replies=integers(reply_places.clip(0)),
        reply_mask=floats(reply_places >= 0),
        candidate_posts=integers(owners + strangers),
        candidate_weights=floats(weights + stranger_weights),
        overlap=floats(_stack(overlap)),
    )


def _bucket(texts: Sequence[Text]) -> tuple[list[NDArray[np.int32]], list[Integers]]:
    """Group all sentences by length, and say where each text's sentences went."""
    lengths = np.concatenate([text.lengths for text in texts])
    ends = np.cumsum([len(text.lengths) for text in texts])
    tokens = np.zeros((len(lengths), MOST_TOKENS), np.int32)
    for text, end in zip(texts, ends, strict=True):
        tokens[end - len(text.lengths) : end, : text.tokens.shape[1]] = text.tokens
    buckets = [tokens[lengths == length, :length] for length in np.unique(lengths)]
    return buckets, np.split(lengths.argsort(kind="stable").argsort(), ends[:-1])


def _stack(arrays: Sequence[NDArray[np.number]], fill: int = 0) -> NDArray[np.number]:
    if not arrays:
        return np.zeros((0, 0))
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    stacked = np.full(shape, fill, arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return stacked
