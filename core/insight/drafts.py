"""Which of a message's asks a reply's draft has touched.

To hide an open ask is worse than to list an answered one, so each sign has to be a clear one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from iqe.core.insight.inline import WRITTEN, Rejoinder, rejoinders
from iqe.core.insight.topics import topic_words
from iqe.core.mail.alignment import Run, passages, words
from iqe.core.mail.courtesies import is_greeting, is_sign_off
from iqe.core.mail.message import Line, Zone
from iqe.core.mail.reader import read_message

# Of an ask's topic words, the share that the draft must have. Three are always enough.
SHARE = 0.3
ENOUGH_WORDS = 3
# An ask is known in a quote by so many of its last words, which survive trimming.
ENDING_WORDS = 6
LONGEST_ASK = 1000

_COURTESIES = (Zone.GREETING, Zone.SIGN_OFF, Zone.SIGNATURE)
_HEAD = b"Subject: Re:\nIn-Reply-To: <post@draft>\nContent-Type: text/plain; charset=utf-8\n\n"
_VERDICT = re.compile(
    r"(?:^|[.!] )(?:yes|yeah|yep|no|nope|sure|ok|okay|of course|certainly|absolutely|done|agreed"
    r"|will do|no problem|sounds good|sí|claro|vale|oui|non|ja|nein)(?: ?[,.!;:–—-]|$)",
    re.IGNORECASE | re.MULTILINE,
)
_OPEN_QUESTION = re.compile(
    r"(?:^|[,:¿] ?)(?:and |so |also )?(?:what|how|why|when|where|who|which|qué|cómo|cuándo|dónde"
    r"|quién|cuál|quand|où|comment|pourquoi|wann|wo|wie|warum|wer)\b",
    re.IGNORECASE,
)
_ASKS_TIME = re.compile(
    r"(?:^|[,:] |\bby |\bknow )when\b|\b(?:what|which) (?:time|day|date)\b|cuándo|\bwann\b",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|tonight|noon|next week"
    r"|\d{1,2}(?::\d\d| ?[ap]\.?m| o'clock)|lunes|martes|miércoles|jueves|viernes|mañana"
    r"|montag|dienstag|mittwoch|donnerstag|freitag)\b",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(r"(?:or|if (?:so|not))\b", re.IGNORECASE)


def touched(asks: Sequence[str], draft: str) -> list[bool]:
    """Tell of each ask, in reading order, whether the draft answers under it or takes it up."""
    asks = [ask[-LONGEST_ASK:] for ask in asks]
    lines = _read(draft)
    own = "\n".join(line.text.strip() for line in lines if line.zone in WRITTEN)
    if not own:
        return [False] * len(asks)
    found = set(_taken_up(asks, own))
    spent: set[Line] = set()
    for numbers, rejoinder in _answered_in_place(asks, lines):
        found.update(numbers)
        spent.update(rejoinder.answer)
    rest = (line.text.strip() for line in lines if line.zone is Zone.PROSE and line not in spent)
    found.update(_answered_in_kind(asks, "\n".join(rest)))
    for number, ask in enumerate(asks):
        if number and _ALTERNATIVE.match(ask) and found & {number - 1, number}:
            found |= {number - 1, number}
    return [number in found for number in range(len(asks))]


def _read(draft: str) -> list[Line]:
    """The reader takes a last short line for a name, but right under a quote it is an answer."""
    lines = list(read_message(_HEAD + draft.encode(errors="replace")).lines)
    filled = [(number, line) for number, line in enumerate(lines) if line.text.strip()]
    for (_, above), (number, line) in pairwise(filled):
        text = line.text.strip()
        guessed = above.zone is Zone.QUOTE and line.zone in _COURTESIES and text[0].isalnum()
        if guessed and len(text.split()) < 3 and not (is_greeting(text) or is_sign_off(text)):
            lines[number] = line._replace(zone=Zone.PROSE)
    return lines


def _answered_in_place(
    asks: Sequence[str], lines: Sequence[Line]
) -> Iterator[tuple[list[int], Rejoinder]]:
    """An answer under a trimmed or split quote is to the last ask of the quote's last paragraph."""
    endings: dict[Run, list[int]] = {}
    for number, ask in enumerate(asks):
        endings.setdefault(tuple(words(ask)[-ENDING_WORDS:]), []).append(number)
    quoted_lines = sum(line.zone is Zone.QUOTE and bool(line.text.strip()) for line in lines)
    for rejoinder in rejoinders(lines):
        paragraphs = passages(rejoinder.quote)
        held = [[run for run in _runs_backwards(p) if run in endings] for p in paragraphs]
        if not held or not held[-1]:
            continue
        unsplit = sum(bool(line.text.strip()) for line in rejoinder.quote) == quoted_lines
        untrimmed = len({run for runs in held for run in runs}) == len(endings)
        # Thunderbird starts a reply below the whole message, which singles nothing out.
        if unsplit and untrimmed and (len(paragraphs) > 1 or len(endings) > 1):
            continue
        yield endings[held[-1][0]], rejoinder


def _runs_backwards(tokens: Sequence[str]) -> Iterator[Run]:
    for end in range(len(tokens), 0, -1):
        for size in range(min(ENDING_WORDS, end), 0, -1):
            yield tuple(tokens[end - size : end])


def _taken_up(asks: Sequence[str], own: str) -> Iterator[int]:
    """A word that several asks share speaks for each of them the less."""
    said, topics = topic_words(own), list(map(topic_words, asks))
    users = Counter(word for topic in set(topics) for word in topic)
    for number, topic in enumerate(topics):
        shared = sum(1 / users[word] for word in topic & said)
        if shared and shared >= min(SHARE * len(topic), ENOUGH_WORDS):
            yield number


def _answered_in_kind(asks: Sequence[str], own: str) -> Iterator[int]:
    """A "yes" or a time shares no word with its ask, but counts if only one ask calls for it."""
    leading = [n for n, ask in enumerate(asks) if not (n and _ALTERNATIVE.match(ask))]
    closed = [n for n in leading if not _OPEN_QUESTION.search(asks[n])]
    timed = [n for n in leading if _ASKS_TIME.search(asks[n])]
    for wanting, answer in ((closed, _VERDICT), (timed, _TIME)):
        if len(wanting) == 1 and answer.search(own):
            yield wanting[0]
