"""The summary of a conversation, from the store and from any other messages at hand."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from iqe.core.insight.thread_summary import Turn, summarize_thread
from iqe.core.mail.message import Reading
from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.threads import moment
from iqe.core.models.ranker import Ranker
from iqe.daemon.home import Home
from iqe.daemon.insight.stored import author_of
from iqe.daemon.learning.shelf import serving_model
from iqe.daemon.store import Store

# A message that is not stored finds its thread through this many of its nearest ancestors.
ANCESTORS_TRIED = 20


@dataclass(frozen=True, slots=True)
class ThreadSentence:
    text: str
    author: str
    date: str | None
    message_id: str


def thread_summary(home: Home, store: Store, row: int) -> list[ThreadSentence]:
    return summarize_turns(stored_turns(store, row), serving_model(home))


def stored_turns(store: Store, row: int) -> list[Turn]:
    turns = []
    for member, reading in store.conversations.members(row):
        quoted = (index for _, indexes in store.conversations.quoters(member) for index in indexes)
        turns.append(Turn(reading, Counter(reading.sentences[index].text for index in quoted)))
    return turns


def row_in_thread(store: Store, reading: Reading) -> int | None:
    """Return the message's own row, or else that of its nearest stored ancestor."""
    if row := store.conversations.row_of(reading.identity):
        return row
    nearest = reading.message.ancestors[::-1][:ANCESTORS_TRIED]
    return next((row for name in nearest for row, _ in store.conversations.named(name)), None)


def joined(turns: Sequence[Turn], readings: Iterable[Reading]) -> list[Turn]:
    """Add the messages that are not among the turns yet, with what they quote."""
    known = {turn.reading.identity: turn for turn in turns}
    if not (fresh := {r.identity: r for r in readings if r.identity not in known}):
        return list(turns)
    everything = sorted([*(turn.reading for turn in turns), *fresh.values()], key=moment)
    quoted = {reading.identity: Counter[str]() for reading in everything}
    for pair in mine_pairs(everything):
        if not pair.recovered:
            quoted[pair.post_id].update(pair.post[index].text for index in pair.quoted)
    return [Turn(reading, quoted[reading.identity]) for reading in everything]


def summarize_turns(
    turns: Sequence[Turn], model: Ranker, message_ids: Container[str] | None = None
) -> list[ThreadSentence]:
    """Summarize the whole conversation, or only what the named messages add to it."""
    messages = [turn.reading.message for turn in turns]
    among = None
    if message_ids is not None:
        among = {i for i, message in enumerate(messages) if message.message_id in message_ids}
    picks = summarize_thread(turns, model, among=among) if among != set() else []
    return [
        ThreadSentence(text, author_of(m), m.date.isoformat() if m.date else None, m.message_id)
        for m, text in ((messages[index], text) for index, text in picks)
    ]
