"""Find the message that a reply answers.

Every message offers a few keys and a reply seeks some. Its candidates are the messages nearest to
it in time that offer one of them, so the answer depends on what the mailbox holds, never on the
order of arrival, and costs the same however many messages share a subject.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import chain, islice, takewhile

from iqe.core.mail import subjects
from iqe.core.mail.alignment import passages, quotations, runs, words
from iqe.core.mail.evidence import Fit, best_fit, is_doubtful
from iqe.core.mail.message import Line, Reading, Zone

EARLIER = 60  # Candidates before the reply, for each key.
LATER = 5  # Candidates after it, since senders' clocks are often wrong.
CACHED_CANDIDATES = 1024
OPENING_WORDS = 8

_MINUTE = re.compile(r"(?<![\d:])\d\d?:(\d\d)")  # The hour depends on the time zone.
_END_OF_CREDIT = re.compile(r"[:：]\n|\b(?:To|Cc|An|À|Para|Aan|Кому) ?:")
# These lines recur from message to message, so they tell no post from another.
_BOILERPLATE = {Zone.ATTRIBUTION, Zone.SIGNATURE, Zone.DISCLAIMER, Zone.FOOTER}


@dataclass(frozen=True)
class Candidate:
    """A possible parent, whose runs of words are worked out once for many replies."""

    reading: Reading

    @cached_property
    def quoted_runs(self) -> frozenset[int]:
        return _hashed_runs(passages(line for line in self.reading.lines if line.depth))

    @cached_property
    def own_runs(self) -> frozenset[int]:
        lines = (
            line if line.depth == 0 and line.zone not in _BOILERPLATE else Line("", Zone.EMPTY)
            for line in self.reading.lines
        )
        return _hashed_runs(passages(lines)) - self.quoted_runs

    @cached_property
    def author(self) -> frozenset[str]:
        message = self.reading.message
        return frozenset(_names(f"{message.sender_name} {message.sender.partition('@')[0]}"))


def is_forward(reading: Reading) -> bool:
    return bool(
        reading.forwarded
        or any(sentence.forwarded for sentence in reading.sentences)
        or subjects.OWN_FORWARD.match(reading.message.subject)
    )


def is_reply(reading: Reading) -> bool:
    """Tell whether the message says that it answers another: anyone may quote a book."""
    return not is_forward(reading) and bool(
        reading.message.ancestors
        or subjects.REPLY.match(reading.message.subject)
        or any(line.zone is Zone.ATTRIBUTION for line in reading.lines)
    )


def moment(reading: Reading) -> int:
    """Return a number that orders messages by date, and those of one second by identity."""
    date = reading.message.date
    return (int(date.timestamp()) if date else 0) << 24 | _key("tie", reading.identity) & 0xFFFFFF


def offered_keys(reading: Reading) -> set[int]:
    """Return the keys by which replies can find the message."""
    own = (line for line in reading.lines if line.depth == 0 and line.zone is not Zone.ATTRIBUTION)
    keys = {_key("subject", subjects.topic(reading.message.subject)), *_opening_key(own)}
    if reading.message.message_id:
        keys.add(_key("id", reading.message.message_id))
    return keys


def sought_keys(reading: Reading) -> set[int]:
    """Return the keys under which the message's parent may be found."""
    if is_forward(reading):
        return set()
    if parent_id := _named_parent(reading):
        return {_key("id", parent_id)}
    quoted = [line for line in reading.lines if line.depth == 1 and line.zone is Zone.QUOTE]
    if not quoted:
        return set()
    topics = subjects.topics(reading.message.subject)
    return {*(_key("subject", topic) for topic in topics), *_opening_key(quoted)}


def choose_parent(reply: Reading, candidates: Iterable[Candidate]) -> Reading | None:
    """Return the candidate that the reply names, or else the one whose own words it quotes."""
    others = [candidate for candidate in candidates if _may_precede(candidate.reading, reply)]
    named = bool(_named_parent(reply))
    if not others or (named and len(others) == 1):
        return others[0].reading if others else None

    quote = _hashed_runs(chain.from_iterable(quotations(reply)))
    credit = _first_attribution(reply)
    names, minutes = _names(credit), {int(minute) for minute in _MINUTE.findall(credit)}
    now = moment(reply)

    def fit(candidate: Candidate) -> Fit:
        own, date = len(quote & candidate.own_runs), candidate.reading.message.date
        gaps = [abs((minute - date.minute + 30) % 60 - 30) for minute in minutes] if date else []
        return Fit(
            candidate.reading,
            len(candidate.own_runs),
            bool(candidate.quoted_runs),
            own,
            own + len(quote & candidate.quoted_runs),
            len(candidate.author & names),
            min(gaps, default=None),
            now - moment(candidate.reading),
        )

    fits = list(map(fit, others))
    best, enough = best_fit(fits, len(quote), bool(credit))
    sure = named or (enough and not is_doubtful(best, fits, reply.message.sender, bool(credit)))
    return best.reading if sure else None


def find_parents(readings: Sequence[Reading]) -> Iterator[Reading | None]:
    """Yield the parent of each message of a corpus that holds no message twice."""
    offers: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for when, index in sorted((moment(reading), index) for index, reading in enumerate(readings)):
        for key in offered_keys(readings[index]):
            offers[key].append((when, index))
    candidate = lru_cache(CACHED_CANDIDATES)(lambda index: Candidate(readings[index]))
    for reply in readings:
        near: set[int] = set()
        for key in sought_keys(reply):
            at = bisect_left(offers[key], (moment(reply), 0))
            near.update(index for _, index in offers[key][max(at - EARLIER, 0) : at + LATER])
        yield choose_parent(reply, map(candidate, near))


def _named_parent(reading: Reading) -> str | None:
    own_id = reading.message.message_id
    return next((name for name in reversed(reading.message.ancestors) if name != own_id), None)


def _first_attribution(reply: Reading) -> str:
    lines = (line for line in reply.lines if line.depth == 1 and line.zone is not Zone.EMPTY)
    opening = takewhile(lambda line: line.zone is Zone.ATTRIBUTION, lines)
    return _END_OF_CREDIT.split("\n".join(line.text.strip() for line in opening), maxsplit=1)[0]


def _names(text: str) -> set[str]:
    return {word for word in words(text) if len(word) > 2 or not word.isascii()}


def _may_precede(post: Reading, reply: Reading) -> bool:
    """Where two messages each claim to follow the other, believe the later one."""
    if post.identity == reply.identity:
        return False
    return reply.message.message_id not in post.message.ancestors or moment(post) < moment(reply)


def _opening_key(lines: Iterable[Line]) -> list[int]:
    """Key a text by its first words, which find it in a full copy under any subject."""
    opening = list(islice((word for line in lines for word in words(line.text)), OPENING_WORDS))
    return [_key("opening", " ".join(opening))] if len(opening) == OPENING_WORDS else []


def _key(kind: str, text: str) -> int:
    digest = blake2b(f"{kind} {text}".encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _hashed_runs(texts: Iterable[Sequence[str]]) -> frozenset[int]:
    return frozenset(map(hash, chain.from_iterable(map(runs, texts))))
