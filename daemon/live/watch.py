"""What a follower needs of a source of mail between two syncs."""

from collections.abc import Sequence
from typing import Any, Protocol


class Watch(Protocol):
    client: Any  # The logged-in IMAP client, if there is one.
    folders: Sequence[str]  # Those that it watches. Empty for all.

    def mark(self) -> None:
        """A sync is about to begin: only what changes from now on is news."""

    def wait(self, seconds: float) -> bool:
        """Wait for news, the bell or the time to pass, and tell whether there may be news."""

    def hang_up(self) -> None:
        """From another thread: make whatever waits on the network fail now."""
