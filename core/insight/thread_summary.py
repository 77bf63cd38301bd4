"""A few sentences for a whole conversation.

They are chosen as a set: for the words of a person's summary that they are likely to hold, for the
chance that a person would extract them, and for what the replies quoted.
"""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from iqe.core.insight.thread_model import (
    MOST_CHARS,
    EncodedThread,
    encode_thread,
    sentence_chances,
    shipped_weights,
    word_chances,
)
from iqe.core.insight.thread_pool import OPENING_SENTENCES, Entry, Turn, pool_of
from iqe.core.insight.weights import Weights
from iqe.core.models.features import Floats, Integers, encode_post, without_false_alarms
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from iqe.core.models.ranker import Post, Ranker
from iqe.core.models.served import ServedModel
from iqe.core.models.vocabulary import Vocabulary

__all__ = ["Turn", "summarize_thread"]

# A summary gains a sentence at each of these lengths of the thread, in sentences.
LENGTH_STEPS = (1, 4, 9, 20, 60, 150)
CANDIDATES = 24
# Two sentences whose rare words have this cosine say the same.
REPEAT = 0.7
# A person's summary is taken to have so many words for each sentence that is asked for.
REFERENCE_WORDS = 20
# What a pick gains beside the expected word F1 if a person would surely extract it, and if many
# replies quoted it.
EXTRACT_WORTH = 0.03
QUOTE_WORTH = 0.05


def summarize_thread(
    turns: Sequence[Turn],
    model: Ranker,
    count: int | None = None,
    among: Container[int] | None = None,
    *,
    weights: Weights | None = None,
) -> list[tuple[int, str]]:
    """Return each pick's turn and text, oldest first: at most `count`, or as many as suit.

    `among` limits the picks to those turns, and to what no turn before them said.
    """
    pool = pool_of(turns, among)
    eligible = np.array([entry.eligible for entry in pool])
    if count is None:
        count = sum(int(eligible.sum()) >= step for step in LENGTH_STEPS)
    if count < 1 or not eligible.any():
        return []
    vocabulary = model.vocabulary if isinstance(model, ServedModel) else _shipped_vocabulary()
    thread = encode_thread(turns[0].reading.message.subject, pool, vocabulary)
    eligible &= ~np.triu((thread.likeness >= REPEAT) & ~eligible[:, None]).any(0)
    if not eligible.any():
        return []
    # Of an overlong sentence only the start was weighed, and the whole would fill the panel.
    fitting = np.array([len(entry.text) <= MOST_CHARS for entry in pool])
    for wanted in (thread.post.asides == 0, fitting):
        if (eligible & wanted).any():
            eligible &= wanted
    search = _Search(thread, weights or shipped_weights(), count)
    search.worth += QUOTE_WORTH * (1 - 0.5 ** np.array([entry.quotes for entry in pool]))
    candidates = search.best_alone(np.flatnonzero(eligible), CANDIDATES + count)
    guesses = _guess_quotes([pool[i] for i in candidates], turns, model)
    search.worth[candidates] += QUOTE_WORTH / 2 * guesses
    return [(pool[i].turn, pool[i].text) for i in sorted(search.best_set(candidates))]


class _Search:
    def __init__(self, thread: EncodedThread, weights: Weights, count: int) -> None:
        sentences = sentence_chances(thread, weights)
        uses = word_chances(thread, sentences, weights)
        self.worth = EXTRACT_WORTH * sentences[:, 0]
        self._count = count
        self._counts = thread.post.counts
        self._repeats = thread.likeness >= REPEAT
        np.fill_diagonal(self._repeats, True)
        # The k-th use of a word pays only if the person's summary has k of them.
        self._steps = -np.diff(uses, append=np.float32(0)).T

    def best_alone(self, eligible: Integers, most: int) -> Integers:
        values = self._values([], eligible, REFERENCE_WORDS * 2)
        return eligible[np.argsort(-values, kind="stable")[:most]]

    def best_set(self, candidates: Integers) -> list[int]:
        """Add the best sentence in turn, then let each give way to a better one, twice over."""
        chosen: list[int] = []
        while len(chosen) < self._count and (best := self._best_beside(chosen, candidates)):
            chosen += best
        for _ in range(2 * len(chosen)):
            chosen = chosen[1:] + self._best_beside(chosen[1:], candidates)
        return chosen

    def _best_beside(self, chosen: list[int], candidates: Integers) -> list[int]:
        left = candidates[~self._repeats[chosen][:, candidates].any(0)]
        values = self._values(chosen, left, REFERENCE_WORDS * (len(chosen) + 1))
        return [int(left[values.argmax()])] if len(left) else []

    @without_false_alarms
    def _values(self, chosen: list[int], additions: Integers, reference: int) -> Floats:
        counts = self._counts[chosen].sum(0) + self._counts[additions]
        overlap = sum(np.minimum(counts, use) @ step for use, step in enumerate(self._steps, 1))
        values: Floats = 2 * overlap / (counts.sum(1) + reference) + self.worth[additions]
        return values


def _guess_quotes(entries: Sequence[Entry], turns: Sequence[Turn], model: Ranker) -> Floats:
    """Where no reply has quoted a message, as with the newest, the model says what one would."""

    @cache
    def chances(number: int) -> dict[int, float]:
        turn = turns[number]
        if any(turn.quoted.values()):
            return {}
        opening = [replace(s, text=s.text[:MOST_CHARS]) for s in turn.sentences[:OPENING_SENTENCES]]
        post = Post(turn.reading.message.subject, opening)
        if not isinstance(model, ServedModel):
            return {pick.index: 1 / rank for rank, pick in enumerate(model.rank(post), 2)}
        odds = model.weigh(encode_post(post, model.vocabulary)).quotability
        return dict(enumerate((np.tanh(odds / 2) + 1) / 2))

    return np.array([chances(entry.turn).get(entry.place, 0) for entry in entries], np.float32)


@cache
def _shipped_vocabulary() -> Vocabulary:
    return ModelFile.read(SHIPPED).vocabulary()
