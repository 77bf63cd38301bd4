"""Stored messages as members of their threads."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from iqe.core.mail.message import Reading
from iqe.daemon.store.records import unpack_reading

if TYPE_CHECKING:
    from sqlite_utils import Database

# Of the messages that share a subject or a named parent, how many to try on each side in time.
NEAR_KIN = 100

# UNION ends the walk even if forged headers have made a ring of parents.
_FOREBEARS = """
    WITH RECURSIVE line(id) AS (
        VALUES (?) UNION SELECT parent FROM messages JOIN line USING (id)
    )
    SELECT id FROM line CROSS JOIN messages USING (id) ORDER BY parent IS NOT NULL, moment LIMIT 1
"""
_OFFSPRING = """
    WITH RECURSIVE tree(id) AS (
        SELECT value FROM json_each(?)
        UNION SELECT messages.id FROM messages JOIN tree ON parent = tree.id
    )
    SELECT id FROM tree CROSS JOIN messages USING (id) ORDER BY moment DESC LIMIT ?
"""
_SHARING = "SELECT message FROM thread_keys WHERE key = ?1 AND sought = ?2"
_KIN = f"""
    SELECT id FROM messages WHERE parent IS NULL AND id IN (
        SELECT * FROM ({_SHARING} AND moment < ?3 ORDER BY moment DESC LIMIT {NEAR_KIN})
        UNION SELECT * FROM ({_SHARING} AND moment > ?3 ORDER BY moment LIMIT {NEAR_KIN})
    )
"""
# A queued reply's quotes may point into an older reading of its post.
_QUOTERS = """
    SELECT reply, quoted FROM messages JOIN pairs ON reply = messages.id
    WHERE parent = ? AND recovered IS NULL AND quoted != '[]'
    AND reply NOT IN (SELECT message FROM unlinked) ORDER BY moment LIMIT ?
"""


class Conversations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def reading(self, row: int) -> Reading | None:
        found = self._db.execute("SELECT reading FROM texts WHERE message = ?", [row]).fetchone()
        return unpack_reading(found[0]) if found else None

    def row_of(self, identity: str) -> int | None:
        return next(iter(self._rows("SELECT id FROM messages WHERE identity = ?", identity)), None)

    def named(self, message_id: str) -> list[tuple[int, Reading]]:
        """Return each message that claims the Message-ID, oldest first."""
        query = "SELECT id FROM messages WHERE message_id = ? ORDER BY moment"
        return list(self._read(self._rows(query, message_id))) if message_id else []

    def between(self, first: int, last: int) -> Iterator[tuple[int, Reading]]:
        """Yield the messages of those moments, oldest first."""
        query = "SELECT id FROM messages WHERE moment BETWEEN ? AND ? ORDER BY moment"
        return self._read(self._rows(query, first, last))

    def thread_of(self, row: int) -> str:
        """Return a name that all of a conversation shares, even if its start is not stored."""
        if not (top := self.reading(self._top(row))):
            return str(row)
        return next(iter(top.message.ancestors), top.message.message_id or top.identity)

    def members(self, row: int, limit: int = 500) -> Iterator[tuple[int, Reading]]:
        """Yield the start and the newest messages of the row's conversation, oldest first."""
        top = self._top(row)
        thread = self.thread_of(top)
        keys = "SELECT key, sought, moment FROM thread_keys WHERE message = ?"
        kin = {
            other
            for key in self._db.execute(keys, [top]).fetchall()
            for other in self._rows(_KIN, *key)
        }
        tops = [top, *(other for other in kin if self.thread_of(other) == thread)]
        rows = self._rows(_OFFSPRING, json.dumps(tops), limit)[::-1]
        return self._read(rows if top in rows else [top, *rows[1:]])

    def quoters(self, row: int, limit: int = 50) -> list[tuple[int, list[int]]]:
        """Return the replies that quote the message, each with the indexes of its sentences."""
        found = self._db.execute(_QUOTERS, [row, limit])
        return [(reply, json.loads(quoted)) for reply, quoted in found]

    def _top(self, row: int) -> int:
        return next(iter(self._rows(_FOREBEARS, row)), row)

    def _rows(self, query: str, *values: object) -> list[int]:
        return [row for (row,) in self._db.execute(query, values)]

    def _read(self, rows: list[int]) -> Iterator[tuple[int, Reading]]:
        return ((row, reading) for row in rows if (reading := self.reading(row)))
