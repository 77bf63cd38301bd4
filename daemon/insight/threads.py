"""The summary of a conversation, from the store and from any other messages at hand."""

from bisect import bisect
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from iqe.core.insight.thread_summary import Turn, summarize_thread
from iqe.core.mail.message import Line, Reading, Sentence
from iqe.core.mail.pairs import make_pair
from iqe.core.mail.threads import find_parents, moment
from iqe.core.models.ranker import Ranker
from iqe.daemon.home import Home
from iqe.daemon.insight.stored import author_of
from iqe.daemon.learning.shelf import serving_model
from iqe.daemon.store import Store

# A message that is not stored finds its thread through this many of its nearest ancestors.
ANCESTORS_TRIED = 20
# Of a stored message, so many bytes of sentences and of lines stay in memory, roughly.
KEPT_BYTES = 40_000
OBJECT_BYTES = 120


@dataclass(frozen=True, slots=True)
class ThreadSentence:
    text: str
    author: str
    date: str | None
    message_id: str
    forwarded: bool = False


def thread_summary(home: Home, store: Store, row: int) -> list[ThreadSentence]:
    return summarize_turns(stored_turns(store, row), serving_model(home))


def stored_turns(store: Store, row: int) -> list[Turn]:
    turns = []
    for member, reading in store.conversations.members(row):
        quoted = (index for _, indexes in store.conversations.quoters(member) for index in indexes)
        counts = Counter(reading.sentences[index].text for index in quoted)
        slim = _slim(reading)
        turns.append(
            Turn(slim, {s.text: counts[s.text] for s in slim.sentences if s.text in counts})
        )
    return _posts_first(turns)


def row_in_thread(store: Store, reading: Reading) -> int | None:
    """Return the message's own row, or else that of its nearest stored ancestor."""
    if row := store.conversations.row_of(reading.identity):
        return row
    nearest = reading.message.ancestors[::-1][:ANCESTORS_TRIED]
    return next((row for name in nearest for row, _ in store.conversations.named(name)), None)


def joined(turns: Sequence[Turn], readings: Iterable[Reading]) -> list[Turn]:
    """Add the messages that are not among the turns yet, with their quotes and those of them."""
    known = {turn.reading.identity: turn for turn in turns}
    if not (fresh := {r.identity: r for r in readings if r.identity not in known}):
        return list(turns)
    everything = sorted([*(turn.reading for turn in known.values()), *fresh.values()], key=moment)
    quoted = {name: Counter[str]() for name in fresh}
    quoted |= {name: Counter(turn.quoted) for name, turn in known.items()}
    for post, reply in zip(find_parents(everything), everything, strict=True):
        unseen = post and (post.identity in fresh or reply.identity in fresh)
        if unseen and (pair := make_pair(post, reply)) and not pair.recovered:
            quoted[pair.post_id].update(pair.post[index].text for index in pair.quoted)
    return _posts_first([Turn(reading, quoted[reading.identity]) for reading in everything])


def summarize_turns(
    turns: Sequence[Turn], model: Ranker, message_ids: Container[str] | None = None
) -> list[ThreadSentence]:
    """Summarize the whole conversation, or only what the named messages add to it."""
    among = None
    if message_ids is not None:
        among = {i for i, t in enumerate(turns) if t.reading.message.message_id in message_ids}
    picks = summarize_thread(turns, model, among=among) if among != set() else []
    return [_credited(text, turns[number]) for number, text in picks]


def _credited(text: str, turn: Turn) -> ThreadSentence:
    message = turn.reading.message
    date = message.date.isoformat() if message.date else None
    forwarded = next(sentence.forwarded for sentence in turn.sentences if sentence.text == text)
    return ThreadSentence(text, author_of(message), date, message.message_id, forwarded)


def _posts_first(turns: Sequence[Turn]) -> list[Turn]:
    """Keep the order by date, but for a post that a wrong clock has put after its replies."""
    numbers = {turn.reading.message.message_id: number for number, turn in enumerate(turns)}
    order: dict[int, None] = {}
    for start in range(len(turns)):
        line: dict[int, None] = {}
        number: int | None = start
        while number is not None and number not in order and number not in line:
            line[number] = None
            named = reversed(turns[number].reading.message.ancestors)
            number = next((numbers[name] for name in named if name in numbers), None)
        order |= dict.fromkeys(reversed(line))
    return [turns[number] for number in order]


def _slim(reading: Reading) -> Reading:
    """Each top-posted reply holds the whole history, so a thread's text grows with the square."""
    lines = tuple(line for line in reading.lines if line.depth <= 1)
    return replace(
        reading,
        # A copy of the parent that was cut short would look like a chosen quote.
        lines=lines if _fitting(lines) == len(lines) else (),
        sentences=reading.sentences[: _fitting(reading.sentences)],
        forwarded=reading.forwarded[: _fitting(reading.forwarded)],
    )


def _fitting(parts: Sequence[Line | Sentence]) -> int:
    return bisect(list(accumulate(len(part.text) + OBJECT_BYTES for part in parts)), KEPT_BYTES)
