"""The interface that every model stands behind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from iqe.core.mail.message import Sentence


@dataclass(frozen=True, slots=True)
class Post:
    """What a model sees of a message."""

    subject: str
    sentences: Sequence[Sentence]


@dataclass(frozen=True, slots=True)
class Pick:
    """A sentence's index and the named terms whose sum is its score."""

    index: int
    terms: Mapping[str, float]


class Ranker(Protocol):
    """A model."""

    @property
    def name(self) -> str:
        """A name that changes whenever the rankings may."""

    def rank(self, post: Post) -> list[Pick]:
        """Return every sentence once, best first."""


@runtime_checkable
class BulkRanker(Ranker, Protocol):
    """A model that is quicker on many posts at once."""

    def rank_all(self, posts: Sequence[Post]) -> list[list[Pick]]:
        """Return just what `rank` does for each."""
