"""Stored messages as members of their threads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iqe.core.mail.message import Reading
from iqe.daemon.store.records import unpack_reading

if TYPE_CHECKING:
    from sqlite_utils import Database


class Conversations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def reading(self, row: int) -> Reading | None:
        found = self._db.execute("SELECT reading FROM texts WHERE message = ?", [row]).fetchone()
        return unpack_reading(found[0]) if found else None
