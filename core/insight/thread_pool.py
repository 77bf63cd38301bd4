"""The sentences of a thread that are weighed for its summary: a bounded number, each once."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

from iqe.core.mail.message import Kind, Reading, Sentence
from iqe.core.models.vocabulary import count_words
from iqe.core.summary import SHORT_NOTE_WORDS

MOST_SENTENCES = 200
# Beside the sentences that may be picked, so many of the others say what the thread is about.
MOST_CONTEXT = 80
# Of each message, its opening and what replies quoted.
OPENING_SENTENCES = 80
FULL_SENTENCE_CHARS = range(40, 300)


@dataclass(frozen=True)
class Turn:
    """A message of a thread, and how many replies quoted each of its sentences."""

    reading: Reading
    quoted: Mapping[str, int]

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        """As in a message's own summary, the forwarded text counts if the note on it is short."""
        own, forwarded = self.reading.sentences, self.reading.forwarded
        if forwarded and sum(count_words(sentence.text) for sentence in own) < SHORT_NOTE_WORDS:
            return own + forwarded
        return own


@dataclass(frozen=True, slots=True)
class Entry:
    """A sentence and its place in the thread."""

    turn: int
    place: int
    text: str
    author: str
    quotes: int
    eligible: bool


def pool_of(turns: Sequence[Turn], among: Container[int] | None = None) -> list[Entry]:
    """Return entries in the thread's order. Of a sentence said twice, the first stands."""
    by_people = any(turn.reading.message.kind is Kind.CONVERSATION for turn in turns)
    entries: dict[str, Entry] = {}
    for number, turn in enumerate(turns):
        message = turn.reading.message
        if by_people and message.kind in (Kind.AUTO_REPLY, Kind.BOUNCE):
            continue
        eligible = among is None or number in among
        for place, sentence in enumerate(turn.sentences):
            quotes = turn.quoted.get(sentence.text, 0)
            if quotes or place < OPENING_SENTENCES:
                entry = Entry(number, place, sentence.text, message.sender, quotes, eligible)
                entries.setdefault(sentence.text.casefold(), entry)

    def promise(entry: Entry) -> float:
        """A first sieve, for long threads alone. A thread's start and end matter most."""
        edge = min(entry.turn, len(turns) - 1 - entry.turn)
        early = (1 + 4 / (1 + edge)) / (1 + entry.place) ** 0.5
        return float(early + entry.quotes**0.5 + 2 * (len(entry.text) in FULL_SENTENCE_CHARS))

    kept = nlargest(MOST_SENTENCES, (e for e in entries.values() if e.eligible), promise)
    kept += nlargest(MOST_CONTEXT, (e for e in entries.values() if not e.eligible), promise)
    return sorted(kept, key=lambda entry: (entry.turn, entry.place))
