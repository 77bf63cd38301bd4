"""What the user has said of sentences, by message and sentence text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from iqe.core.mail.message import Reading
from iqe.daemon.store.connection import transaction

if TYPE_CHECKING:
    from sqlite_utils import Database

    from iqe.daemon.store.conversations import Conversations

_ROW = "(SELECT id FROM messages WHERE identity = ?)"


class Labels:
    def __init__(self, db: Database, conversations: Conversations) -> None:
        self._db = db
        self._conversations = conversations

    def of(self, identity: str) -> dict[str, bool]:
        """Return whether each labelled sentence of the message is important."""
        query = f"SELECT sentence, important FROM labels WHERE message = {_ROW}"
        return {text: bool(important) for text, important in self._db.execute(query, [identity])}

    def all(self) -> Iterator[tuple[Reading, dict[str, bool]]]:
        """Yield each labelled message with its labels."""
        for (row,) in self._db.execute("SELECT DISTINCT message FROM labels").fetchall():
            if reading := self._conversations.reading(row):
                yield reading, self.of(reading.identity)

    def save(self, identity: str, texts: Iterable[str], important: bool | None) -> None:
        """Label sentences of a stored message. None takes their labels back."""
        with transaction(self._db):
            for text in texts:
                self._db.execute(
                    f"DELETE FROM labels WHERE message = {_ROW} AND sentence = ?", [identity, text]
                )
                if important is not None:
                    self._db.execute(
                        "INSERT INTO labels SELECT id, ?, ? FROM messages WHERE identity = ?",
                        [text, important, identity],
                    )
