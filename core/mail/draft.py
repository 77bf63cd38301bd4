"""An author's own lines while their zones are being decided."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from iqe.core.mail.message import Zone

LONGEST_SAMPLE = 200  # A line's start tells what it is.
_CONTACT = re.compile(r"\w@\w|://|www\.|\d{3}[-. )]{1,2}\d{3}| \| ")
_UNSPACED_STOP = re.compile(r"[。！？]")
_OPEN = Zone.PROSE  # Looking a member up on its enum is slow.
_EARLIER = (Zone.QUOTE, Zone.ATTRIBUTION, Zone.FORWARDED)
_STOPS = tuple(".?!")


@dataclass(slots=True)
class Draft:
    """Every line of a text; those still zoned PROSE are open to another verdict."""

    raw: list[str]
    texts: list[str]  # Stripped.
    zones: list[Zone]
    own: list[int]  # The author's lines that are not empty.

    def is_open(self, index: int) -> bool:
        return 0 <= index < len(self.zones) and self.zones[index] is _OPEN

    def mark(self, indexes: Iterable[int], zone: Zone) -> None:
        """Give the zone to those of the lines that are still open."""
        zones = self.zones
        for index in indexes:
            if zones[index] is _OPEN:
                zones[index] = zone

    def open_lines(self) -> list[int]:
        zones = self.zones
        return [index for index in self.own if zones[index] is _OPEN]

    def paragraphs(self) -> list[range]:
        """Return the runs of adjacent open lines."""
        found: list[range] = []
        start = end = -1
        for index in self.open_lines():
            if index != end:
                if end > 0:
                    found.append(range(start, end))
                start = index
            end = index + 1
        return [*found, range(start, end)] if end > 0 else found

    def paragraph_end(self, index: int) -> int:
        while self.is_open(index):
            index += 1
        return index

    def below(self, index: int) -> Iterator[int]:
        """Yield the filled lines under a line, as far as an earlier message."""
        for at in range(index + 1, len(self.zones)):
            zone = self.zones[at]
            if zone in _EARLIER:
                return
            if zone is not Zone.EMPTY:
                yield at

    def joined(self, lines: range) -> str:
        return " ".join(self.texts[lines.start : lines.stop])


def has_contact(text: str) -> bool:
    """Say whether a line has an address, a link or a telephone number."""
    return _CONTACT.search(text, 0, LONGEST_SAMPLE) is not None


def reads_as_sentence(text: str) -> bool:
    """Say whether a line is plainly running text, which no guess may take for a signature."""
    text = text if len(text) <= LONGEST_SAMPLE else text[:LONGEST_SAMPLE] + text[-1]
    words = text.split()
    small = sum(word[0].islower() and word.rstrip(".,;:?!").isalpha() for word in words)
    if small >= 5 or (small >= 2 and text.endswith(_STOPS) and not has_contact(text)):
        return True
    return not text.isascii() and _UNSPACED_STOP.search(text) is not None
