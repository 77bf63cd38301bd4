"""Which sentences of a post a reply quoted.

Texts are compared as runs of words, which survive re-wrapping, trimming and "[...]".
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from unicodedata import normalize

from iqe.core.mail.message import Line, Reading, Sentence, Zone

RUN_LENGTH = 4
NEARLY_ALL = 0.85  # A reply that quotes this share of a post's words has chosen nothing.

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Each character counts as a word.
_WORD = re.compile(f"[^\\W{_UNSPACED}]+|[{_UNSPACED}]")
_ASCII_WORDS = "".join(c.lower() if _WORD.match(c) else " " for c in map(chr, range(128)))
_OMISSION = re.compile(r"[\[(<] ?(?:\.{2,4}|…|snip(?:ped)?) ?[\])>]", re.IGNORECASE)

Run = tuple[str, ...]


def words(text: str) -> list[str]:
    if text.isascii():  # The same, four times as fast.
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(normalize("NFC", text).lower())


def runs(tokens: Sequence[str]) -> list[Run]:
    """Return the run that starts at each word; a text shorter than a run is one run."""
    if len(tokens) < RUN_LENGTH:
        return [tuple(tokens)] if tokens else []
    return list(zip(*(tokens[start:] for start in range(RUN_LENGTH)), strict=False))


def passages(lines: Iterable[Line]) -> list[list[str]]:
    """Return the words of each stretch of the lines between empty lines and omissions."""
    paragraphs = (
        " ".join(line.text for line in group)
        for filled, group in groupby(lines, key=lambda line: bool(line.text.strip()))
        if filled
    )
    pieces = (piece for paragraph in paragraphs for piece in _OMISSION.split(paragraph))
    return [tokens for piece in pieces if (tokens := words(piece))]


def quotations(reply: Reading) -> list[list[list[str]]]:
    """Return the passages of each block that the reply quotes from the message it answers."""
    lines = (line for line in reply.lines if line.depth == 1 or line.text.strip())
    return [
        passages(block)
        for quoted, block in groupby(lines, lambda line: line.depth == 1 and _is_copy(line))
        if quoted
    ]


def quoted_sentences(post: Sequence[Sentence], reply: Reading) -> tuple[int, ...]:
    """Return the indexes of the sentences that the reply singled out by quoting them."""
    blocks = quotations(reply)
    if not blocks:
        return ()
    sentences = [words(sentence.text) for sentence in post]
    owners = [index for index, tokens in enumerate(sentences) for _ in tokens]
    places = _places_of_runs(sentences)

    covered: set[int] = set()
    chosen: set[int] = set()
    for block in blocks:
        matched = {position for passage in block for position in _match(passage, places)}
        covered |= matched
        # A block that is only a piece of one long sentence still points at that sentence.
        for index, count in Counter(owners[position] for position in matched).items():
            if count > 0.8 * sum(map(len, block)):
                chosen.add(index)
    counts = Counter(owners[position] for position in covered)
    chosen.update(index for index, count in counts.items() if 2 * count > len(sentences[index]))
    if sum(len(sentences[index]) for index in chosen) >= NEARLY_ALL * len(owners):
        return ()
    return tuple(sorted(chosen))


def _is_copy(line: Line) -> bool:
    return line.zone in (Zone.QUOTE, Zone.EMPTY)


def _places_of_runs(sentences: Sequence[Sequence[str]]) -> dict[Run, dict[int, None]]:
    """Map each run, and each sentence shorter than a run, to the positions where it starts."""
    places: dict[Run, dict[int, None]] = {}
    for position, run in enumerate(runs([word for tokens in sentences for word in tokens])):
        places.setdefault(run, {})[position] = None
    position = 0
    for tokens in sentences:
        if 0 < len(tokens) < RUN_LENGTH:
            places.setdefault(tuple(tokens), {})[position] = None
        position += len(tokens)
    return places


def _match(passage: Sequence[str], places: dict[Run, dict[int, None]]) -> set[int]:
    """Return the positions in the post of the passage's words.

    A run that the post repeats is placed in line with the nearest run that it has only once.
    """
    found = [(at, run, places[run]) for at, run in enumerate(runs(passage)) if run in places]
    shift = next((next(iter(starts)) - at for at, _, starts in found if len(starts) == 1), 0)
    matched: set[int] = set()
    for at, run, starts in found:
        if at + shift not in starts:
            shift = next(iter(starts)) - at
        matched.update(range(at + shift, at + shift + len(run)))
    return matched
