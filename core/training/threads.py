"""Teach the two networks of a thread's summary from people's summaries and extracts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from iqe.core.insight.thread_model import (
    MOST_USES,
    EncodedThread,
    encode_thread,
    sentence_chances,
    word_inputs,
)
from iqe.core.insight.thread_pool import Turn, pool_of
from iqe.core.insight.weights import Weights
from iqe.core.models.features import Floats
from iqe.core.models.vocabulary import Vocabulary, tokenize

HIDDEN = 32
COMMON_WORDS = 120
STEPS = 1200
ROWS_PER_BATCH = 512


@dataclass(frozen=True)
class SummarizedThread:
    turns: Sequence[Turn]
    references: Sequence[str]
    extracts: Sequence[frozenset[str]] = ()  # The sentences that each person chose.
    weight: float = 1.0


@dataclass(frozen=True)
class ThreadExample:
    """Each network's right answers, and how much each of them counts."""

    thread: EncodedThread
    sentences: tuple[Floats, Floats]
    words: tuple[Floats, Floats]


def encode_summarized(labelled: SummarizedThread, vocabulary: Vocabulary) -> ThreadExample:
    pool = pool_of(labelled.turns)
    thread = encode_thread(labelled.turns[0].reading.message.subject, pool, vocabulary)
    post, uses = thread.post, np.arange(1, MOST_USES + 1)
    references = map(Counter, map(tokenize, labelled.references))
    used = np.mean([np.array([r[w] for w in post.words])[:, None] >= uses for r in references], 0)
    rare = np.minimum(post.counts, 1) * vocabulary.rarity[post.rows]
    said = rare @ used[:, 0] / (rare.sum(1) + 0.5)
    votes = np.array([sum(entry.text in e for e in labelled.extracts) for entry in pool])
    sentences = np.column_stack([votes / max(len(labelled.extracts), 1), said])
    known = np.ones_like(sentences) * [bool(labelled.extracts), 1]
    # No extract can use a word more often than the thread does.
    possible = post.counts.sum(0)[:, None] >= uses
    weight = labelled.weight
    return ThreadExample(thread, (sentences, known * weight), (used, possible * weight))


def train_thread_model(examples: Sequence[ThreadExample], seed: int = 0) -> Weights:
    torch.manual_seed(seed)
    threads = [example.thread for example in examples]
    spread = Counter(word for thread in threads for word in thread.post.words if word.isalpha())
    common = np.array([word for word, _ in spread.most_common(COMMON_WORDS)])
    weights = _fit("sentence", [t.sentences for t in threads], [e.sentences for e in examples])
    inputs = [word_inputs(t, sentence_chances(t, weights), common) for t in threads]
    return {"common": common, **weights, **_fit("word", inputs, [e.words for e in examples])}


def _fit(name: str, inputs: Sequence[Floats], answers: Sequence[tuple[Floats, Floats]]) -> Weights:
    rows, truth, weight = (
        torch.tensor(np.concatenate(part), dtype=torch.float32)
        for part in (inputs, *zip(*answers, strict=True))
    )
    network = nn.Sequential(
        nn.Linear(rows.shape[1], HIDDEN),
        nn.Sequential(nn.ReLU(), nn.Dropout(0.2)),
        nn.Linear(HIDDEN, truth.shape[1]),
    )
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=STEPS)
    for chosen in torch.randint(len(rows), (STEPS, ROWS_PER_BATCH)):
        optimizer.zero_grad()
        torch.autograd.backward(cross_entropy(network(rows[chosen]), truth[chosen], weight[chosen]))
        optimizer.step()
        schedule.step()
    return {f"{name}.{key}": value.numpy() for key, value in network.state_dict().items()}
