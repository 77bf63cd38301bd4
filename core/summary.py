"""A reading and a model give a summary."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from iqe.core.mail.message import Reading, Reason, Sentence
from iqe.core.models.ranker import BulkRanker, Pick, Post, Ranker

SHORTEST_WORDS = 50
SHORTEST_SENTENCES = 3
SHORT_NOTE_WORDS = 25
# A summary gains a sentence at each of these lengths of the message, in sentences.
LENGTH_STEPS = (1, 4, 7, 20, 40)
# Thai, Japanese and Chinese put no spaces between words, which are about this many characters long.
UNSPACED_WORD_LENGTH = 2
TAUGHT = "taught"  # The term that a label adds to a score.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class SummarySentence:
    """A chosen sentence; rank 1 is the best, and the terms add up to the score."""

    text: str
    rank: int
    score: float
    terms: dict[str, float]
    forwarded: bool = False


@dataclass(frozen=True, slots=True)
class Summary:
    """Sentences in reading order, or the reason that there are none."""

    message_id: str
    sentences: tuple[SummarySentence, ...]
    reason: Reason | None
    model: str

    def to_json(self) -> dict[str, Any]:
        """Return the form that the commands print and the bridge sends."""
        return {
            "message_id": self.message_id,
            "sentences": [
                {name: getattr(sentence, name) for name in SummarySentence.__slots__}
                for sentence in self.sentences
            ],
            "reason": self.reason,
            "model": self.model,
        }


@dataclass(frozen=True, slots=True)
class Ranking:
    """All of a message's sentences in reading order, and the summary that the best of them make."""

    sentences: tuple[SummarySentence, ...]
    summary: Summary


def rank_message(reading: Reading, model: Ranker, labels: Mapping[str, bool]) -> Ranking:
    """Rank every sentence. The user's labels, by sentence text, overrule the model."""
    name = reading.message.message_id
    post = _post_of(reading, any_length=True)
    if isinstance(post, Reason):
        return Ranking((), Summary(name, (), post, model.name))

    def taught(pick: Pick) -> int:
        return {True: 1, None: 0, False: -1}[labels.get(post.sentences[pick.index].text)]

    picks = model.rank(post)
    usual = _usual_count(post) if _is_long(post.sentences) else 0
    added = sum(taught(pick) > 0 for pick in picks[usual:])
    length = min(usual + added, sum(taught(pick) >= 0 for pick in picks))
    picks = [
        Pick(pick.index, {**pick.terms, TAUGHT: taught(pick)}) if taught(pick) else pick
        for pick in sorted(picks, key=taught, reverse=True)
    ]
    sentences = _choose(post, picks, len(picks))
    chosen = tuple(sentence for sentence in sentences if sentence.rank <= length)
    reason = None if chosen else Reason.TOO_SHORT
    return Ranking(sentences, Summary(name, chosen, reason, model.name))


def summarize(reading: Reading, model: Ranker, count: int | None = None) -> Summary:
    """Choose `count` sentences, or as many as suit the message's length."""
    return summarize_all([reading], model, count)[0]


def summarize_all(
    readings: Sequence[Reading], model: Ranker, count: int | None = None
) -> list[Summary]:
    """Summarize each message on its own. Some dozens at once take less time than one by one."""
    plans = [_post_of(reading, any_length=count is not None) for reading in readings]
    posts = [plan for plan in plans if isinstance(plan, Post)]
    rankings = iter(
        model.rank_all(posts) if isinstance(model, BulkRanker) else map(model.rank, posts)
    )
    return [
        Summary(reading.message.message_id, _choose(plan, next(rankings), count), None, model.name)
        if isinstance(plan, Post)
        else Summary(reading.message.message_id, (), plan, model.name)
        for reading, plan in zip(readings, plans, strict=True)
    ]


def _post_of(reading: Reading, *, any_length: bool) -> Post | Reason:
    sentences = reading.sentences
    if reading.forwarded and _length_in_words(sentences) < SHORT_NOTE_WORDS:
        sentences += reading.forwarded
    if not sentences:
        return reading.reason or Reason.NO_TEXT
    if any_length or _is_long(sentences):
        return Post(reading.message.subject, sentences)
    return Reason.TOO_SHORT


def _is_long(sentences: Sequence[Sentence]) -> bool:
    return len(sentences) >= SHORTEST_SENTENCES and _length_in_words(sentences) >= SHORTEST_WORDS


def _usual_count(post: Post) -> int:
    return sum(len(post.sentences) >= step for step in LENGTH_STEPS)


def _choose(post: Post, ranking: list[Pick], count: int | None) -> tuple[SummarySentence, ...]:
    if count is None:
        count = _usual_count(post)
    return tuple(
        SummarySentence(
            text=post.sentences[pick.index].text,
            rank=rank,
            score=round(sum(pick.terms.values()), 4),
            terms={name: round(value, 4) for name, value in pick.terms.items()},
            forwarded=post.sentences[pick.index].forwarded,
        )
        for rank, pick in sorted(enumerate(ranking[:count], 1), key=lambda ranked: ranked[1].index)
    )


def _length_in_words(sentences: Sequence[Sentence]) -> float:
    text = " ".join(sentence.text for sentence in sentences)
    return len(text.split()) + len(_UNSPACED.findall(text)) / UNSPACED_WORD_LENGTH
