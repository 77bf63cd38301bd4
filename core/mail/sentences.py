"""Join prose lines into paragraphs, and split those into sentences."""

import re
from collections.abc import Iterator

from iqe.core.mail import limits, punkt
from iqe.core.mail.courtesies import is_greeting, is_sign_off
from iqe.core.mail.message import Sentence, Zone

BULLET = re.compile(
    r"(?:[-*+•·▪◦‣●○■►➢✓Ø\uf0a7\uf0b7\uf0d8–—o§]|\(?(?:\d{1,2}|[a-hA-H]|[ivx]{2,4})\)|\d{1,2}[.]-?|[a-h]\.)\s++"
    r"|[•・●]|-(?=[A-Z])|\d{1,2}(?:、|[.)](?=[A-Z][a-z]))"
)
_END = re.compile(r"[.!?…؟।](?<![.!?…]{2})[.!?…]*+[\"'”’»)\]*_]*+ |[。！？｡]++[」』”’）)]*+ ?")
_WORD = re.compile(r"[^\W\d_]")
_BARE_POSTSCRIPTS = frozenset({"P.S.", "P.S.:", "P.S", "PS", "PS:", "PS.", "P.D.", "PD:"})
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\u0e00-\u0e7f]")
_GERMAN_MONTH = re.compile(
    r"(?:J[aä]nuar|Februar|März|April|Mai|Ju[nl]i|August|(?:Sept|Nov|Dez)ember|Oktober)\b"
)
_PARTICLES = "はがをにでとのもへて"  # A Japanese sentence goes on after these.
_NARROWEST_WRAP = 56
_WIDEST_WRAP = 110


def find_sentences(
    texts: list[str], zones: list[Zone], forwarded: bool = False
) -> tuple[Sentence, ...]:
    """Return the sentences of the PROSE lines."""
    sentences: list[Sentence] = []
    paragraph = 0
    for lines, after_quote in _runs(texts, zones):
        for pieces, listed in _paragraphs(lines):
            found = [text for piece in pieces for text in split_sentences(piece)]
            if not sentences and len(found) > 1 and len(found[0]) < 30 and is_greeting(found[0]):
                del found[0]
            for text in found:
                sentences.append(Sentence(text, paragraph, after_quote, listed, forwarded))
                after_quote = False
            paragraph += bool(found)
            limits.enforce(len(sentences), limits.MAX_SENTENCES)
    if len(sentences) > 1 and _closes_line(*sentences[-2:]):
        sentences.pop()
    return tuple(sentences)


def _closes_line(before: Sentence, last: Sentence) -> bool:
    """A short note may end in "Thanks, Ann" on the line of its last sentence."""
    return last.paragraph == before.paragraph and len(last.text) < 30 and is_sign_off(last.text)


def split_sentences(text: str) -> list[str]:
    """Split text whose white space is single spaces."""
    found = []
    start = 0
    for end in _END.finditer(text):
        if end.end() < len(text) and _is_end(text, start, end):
            found.append(text[start : end.end()].rstrip())
            start = end.end()
            limits.enforce(len(found), limits.MAX_SENTENCES)
    found.append(text[start:])
    return [piece for piece in filter(_WORD.search, found) if piece not in _BARE_POSTSCRIPTS]


def _is_end(text: str, start: int, end: re.Match[str]) -> bool:
    stop, after = end[0].rstrip(), text[end.end()]
    if stop[0] in "。！？｡":
        return stop[-1] not in "」』）)"
    if stop != ".":
        if after.islower():
            return stop[0] in "?!" and not stop.strip("?!.")
        return after.isalnum() or stop[-1] in "?!" or after in "\"'“(¿¡"
    at = end.start()
    word = text[max(text.rfind(" ", start, at) + 1, start, at - 40) : at].lstrip("([\"'“")
    lower = word.lower()
    if len(word) > 2 and word.isupper() and word.isalpha() and lower not in ("mrs", "inc"):
        return True  # An acronym.
    if lower in punkt.LEADING or (lower in punkt.TITLES and word.istitle()):
        return False
    if lower in punkt.TRAILING:
        return after.isupper()
    if lower == "no" and after.isdigit():
        return False
    if word.isdigit():
        ordinal = len(word) <= 2 and _GERMAN_MONTH.match(text, end.end())
        return at - len(word) > start and not after.islower() and not ordinal
    if lower in punkt.ABBREVIATIONS or len(word) == 1 or word[-2:-1] == ".":
        if not after.isupper() and not word[-1].isdigit():
            return False
        following = text[end.end() : end.end() + 30].partition(" ")[0]
        return word[-1].isdigit() or punkt.ends_sentence(f"{word}.", following)
    return True


def _runs(texts: list[str], zones: list[Zone]) -> Iterator[tuple[list[str], bool]]:
    """Yield each unbroken run of prose lines, and whether it answers a quote."""
    lines: list[str] = []
    after_quote = False
    prose, quote = Zone.PROSE, Zone.QUOTE
    for text, zone in zip(texts, zones, strict=True):
        if zone is prose:
            lines.append(text)
            continue
        if lines:
            yield lines, after_quote
            lines, after_quote = [], False
        if zone is quote:
            after_quote = True
    if lines:
        yield lines, after_quote


def _paragraphs(lines: list[str]) -> Iterator[tuple[list[str], bool]]:
    """Yield each list item or paragraph as the pieces between the breaks that its author meant."""
    width = max(min(max(map(len, lines)), 78), _NARROWEST_WRAP)
    pieces: list[list[str]] = []
    listed = False
    previous = ""
    for line in lines:
        text = " ".join(line.split())
        bullet = BULLET.match(text)
        if bullet and (listed or not previous or not _runs_on(previous, text, width)):
            if pieces:
                yield ["".join(piece) for piece in pieces], listed
            pieces, listed = [[text[bullet.end() :]]], True
        elif not previous or _is_break(previous, text, width):
            pieces.append([text])
        else:
            unspaced = _UNSPACED.match(text) and _UNSPACED.match(previous[-1])
            pieces[-1].append(text if unspaced else f" {text}")
        previous = text
    yield ["".join(piece) for piece in pieces], listed


def _runs_on(previous: str, text: str, width: int) -> bool:
    """A dash or a number that wrapping happened to put first is no bullet."""
    full = width - 10 < len(previous) < _WIDEST_WRAP
    return full and previous[-1].isalpha() and (text[0].isdigit() or text[2:3].islower())


def _is_break(previous: str, text: str, width: int) -> bool:
    """The line ended although the next word had room, and the next line starts afresh."""
    if text[0].islower() or previous[-1] in ",，、":
        return False
    if _UNSPACED.match(previous[-1]):
        return len(previous) < 15 and previous[-1] not in _PARTICLES
    if len(previous) > _WIDEST_WRAP:
        return text[0].isupper()
    return len(previous) + len(text.partition(" ")[0]) < width * 0.75
