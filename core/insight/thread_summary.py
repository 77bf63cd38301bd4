"""A few sentences for a whole conversation."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from iqe.core.mail.message import Reading
from iqe.core.models.ranker import Post, Ranker


@dataclass(frozen=True, slots=True)
class Turn:
    """A message of a thread, and how many replies quoted each of its sentences."""

    reading: Reading
    quoted: Mapping[str, int]


def summarize_thread(
    turns: Sequence[Turn],
    model: Ranker,
    count: int | None = None,
    among: Container[int] | None = None,
) -> list[tuple[int, str]]:
    """Return each pick's turn and text, oldest first. `among` limits the picks to those turns."""
    pool = [
        (number, sentence)
        for number, turn in enumerate(turns)
        if among is None or number in among
        for sentence in turn.reading.sentences
    ]
    if not pool:
        return []
    ranking = model.rank(Post(turns[0].reading.message.subject, [s for _, s in pool]))
    picks = sorted(pick.index for pick in ranking[: 4 if count is None else count])
    return [(pool[i][0], pool[i][1].text) for i in picks]
