"""What a person's summary of a thread would hold: which sentences, and which words.

Two networks of one hidden layer. `recipes/thread_model.py` makes their weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iqe.core.insight.thread_pool import Entry
from iqe.core.insight.weights import Weights, read_weights
from iqe.core.mail.message import Sentence
from iqe.core.models.features import EncodedPost, Floats, encode_post, without_false_alarms
from iqe.core.models.ranker import Post
from iqe.core.models.vocabulary import Vocabulary, tokenize

SHIPPED = Path(__file__).with_name("threads.npz")
MOST_CHARS = 600
MOST_USES = 4


@dataclass(frozen=True, slots=True)
class EncodedThread:
    """A thread of N sentences with W distinct tokens, read as one post."""

    post: EncodedPost
    sentences: Floats  # (N, features)
    words: Floats  # (W, features)
    likeness: Floats  # (N, N): the cosine of two sentences' rare words.


@without_false_alarms
def encode_thread(subject: str, pool: Sequence[Entry], vocabulary: Vocabulary) -> EncodedThread:
    """Encode a pool that has at least one sentence. Each message stands as a paragraph."""
    texts = [entry.text[:MOST_CHARS] for entry in pool]
    turns = np.unique([entry.turn for entry in pool], return_inverse=True)[1]
    authors = np.unique([entry.author for entry in pool], return_inverse=True)[1]
    post = encode_post(Post(subject, list(map(Sentence, texts, turns.tolist()))), vocabulary)
    present = np.minimum(post.counts, 1)
    rare = present * vocabulary.rarity[post.rows]
    unit = rare / np.sqrt((rare * rare).sum(1, keepdims=True) + 1e-6)
    likeness = unit @ unit.T
    turn_spread, author_spread = _spread(present, turns), _spread(present, authors)
    later, others = turns > turns[:, None], authors != authors[:, None]
    mass = rare.sum(1) + 0.1
    sentences = [
        turns / (turns[-1] + 1),
        1 / (turns + 1),
        np.full(len(pool), np.log1p(turns[-1])),
        authors == authors[0],
        ~(later.T & ~others).any(1),  # The author's first message.
        # A reply that takes up a sentence's words quotes it implicitly.
        (likeness * (later & others)).max(1),
        (likeness * later).max(1),
        (likeness * later.T).max(1),
        rare @ np.log(np.maximum(turn_spread, 1)) / mass,
        rare @ np.log(np.maximum(author_spread, 1)) / mass,
    ]
    names = set(tokenize(" ".join({entry.author for entry in pool})))
    capitals = set(tokenize(" ".join(w for t in texts for w in t.split()[1:] if w[0].isupper())))
    words = [
        np.log1p(turn_spread),
        np.log1p(author_spread),
        turn_spread / (turns[-1] + 1),
        present[turns == 0].max(0),
        present[turns == turns[-1]].max(0),
        *np.array(
            [(w in names, w in capitals, w.isdigit(), min(len(w), 12) / 6) for w in post.words]
        ).T,
    ]
    return EncodedThread(
        post,
        np.column_stack([post.features, *sentences]).astype(np.float32),
        np.column_stack([post.word_features, *words]).astype(np.float32),
        likeness,
    )


@cache
def shipped_weights() -> Weights:
    return read_weights(SHIPPED)


def sentence_chances(thread: EncodedThread, weights: Weights) -> Floats:
    """Return (N, 2): that a person would extract a sentence, and how much of it they would say."""
    return _run("sentence", thread.sentences, weights)


def word_chances(thread: EncodedThread, sentences: Floats, weights: Weights) -> Floats:
    """Return (W, MOST_USES): that a person's summary has a word once, twice, and so on."""
    return _run("word", word_inputs(thread, sentences, weights["common"]), weights)


@without_false_alarms
def word_inputs(thread: EncodedThread, sentences: Floats, common: NDArray[np.str_]) -> Floats:
    """A word's features, the worth of the sentences that use it, and which common word it is."""
    present = np.minimum(thread.post.counts, 1)
    support = [
        column
        for chance in sentences.T
        for column in (
            np.log1p(chance @ thread.post.counts),
            (chance[:, None] * present).max(0),
            chance @ present / chance.sum(),
        )
    ]
    which = np.array([word[:20] for word in thread.post.words])[:, None] == common
    return np.column_stack([thread.words, *support, which]).astype(np.float32)


@without_false_alarms
def _run(name: str, inputs: Floats, weights: Weights) -> Floats:
    hidden = np.maximum(inputs @ weights[f"{name}.0.weight"].T + weights[f"{name}.0.bias"], 0)
    odds = hidden @ weights[f"{name}.2.weight"].T + weights[f"{name}.2.bias"]
    chances: Floats = 1 / (1 + np.exp(-odds.clip(-20, 20)))
    return chances


def _spread(present: Floats, groups: NDArray[np.intp]) -> Floats:
    """Count the groups of sentences that use each word."""
    members = (np.arange(groups.max() + 1)[:, None] == groups).astype(np.float32)
    spread: Floats = np.minimum(members @ present, 1).sum(0)
    return spread
