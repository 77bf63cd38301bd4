"""The places where an author writes right under a quote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from iqe.core.mail.message import Line, Zone

WRITTEN = frozenset({Zone.PROSE, Zone.CODE, Zone.LOG, Zone.PATCH})


@dataclass
class Rejoinder:
    """Quoted lines, with the empty ones between them, and the own lines up to the next quote."""

    quote: list[Line] = field(default_factory=list)
    answer: list[Line] = field(default_factory=list)


def rejoinders(lines: Sequence[Line]) -> Iterator[Rejoinder]:
    """Yield each quote that has the author's words under it."""
    current = Rejoinder()
    for line in lines:
        if line.zone in (Zone.QUOTE, Zone.ATTRIBUTION, Zone.FORWARDED):
            if current.answer:
                yield current
            if current.answer or line.zone is not Zone.QUOTE:
                current = Rejoinder()
            if line.zone is Zone.QUOTE:
                current.quote.append(line)
        elif current.quote and line.zone in WRITTEN:
            current.answer.append(line)
        elif current.quote and line.zone is Zone.EMPTY and not current.answer:
            current.quote.append(line)
    if current.answer:
        yield current
