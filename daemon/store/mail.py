"""Writing messages, and the places where they lie."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from iqe.core.mail.message import READER_VERSION
from iqe.core.summary import Summary
from iqe.daemon.store.connection import transaction
from iqe.daemon.store.links import Links
from iqe.daemon.store.records import Record, pack_summary

if TYPE_CHECKING:
    from sqlite_utils import Database

STALE = f"(reader < {READER_VERSION} OR model != :model)"
_ERASED_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Stale:
    """A message to summarize again, from its kept bytes if it must first be read again."""

    row: int
    reread: bool
    blob: bytes


class Mail:
    def __init__(self, db: Database, links: Links) -> None:
        self._db = db
        self._links = links

    def folder(self, account: str, name: str, validity: str, sent: bool) -> tuple[int, str | None]:
        """Return the folder's row, and its state when it was last fetched to the end."""
        with transaction(self._db):
            self._db.execute(
                "INSERT INTO folders (account, name, validity, sent) VALUES (?, ?, ?, ?)"
                " ON CONFLICT (account, name, validity) DO UPDATE SET sent = excluded.sent",
                [account, name, validity, sent],
            )
            row, state = self._db.execute(
                "SELECT id, state FROM folders WHERE account = ? AND name = ? AND validity = ?",
                [account, name, validity],
            ).fetchone()
        return row, state

    def known_keys(self, folder: int) -> set[str]:
        rows = self._db.execute("SELECT key FROM places WHERE folder = ?", [folder])
        return {key for (key,) in rows}

    def finish_folder(self, folder: int, state: str) -> None:
        with transaction(self._db):
            self._db.execute("UPDATE folders SET state = ? WHERE id = ?", [state, folder])

    def add(self, folder: int, arrivals: Iterable[tuple[str, Record | None]]) -> int:
        """Store messages by their keys in the folder, and return how many were new.

        A key without a record is mail that the account passes over.
        """
        new = 0
        with transaction(self._db):
            for key, record in arrivals:
                row = record and self._row_of(record.identity)
                if record and not row:
                    row = self._write(None, record)
                    new += 1
                self._db.execute(
                    "INSERT OR REPLACE INTO places VALUES (?, ?, ?)", [folder, key, row]
                )
        return new

    def stale(self, model: str) -> Iterator[Stale]:
        """Yield what an older reader read or another model summarized, newest first."""
        query = f"SELECT id FROM messages WHERE {STALE} ORDER BY moment DESC"
        for (row,) in self._db.execute(query, {"model": model}).fetchall():
            for reread, kept, reading in self._db.execute(
                "SELECT reader < ?, kept, reading FROM messages JOIN texts ON message = id"
                " WHERE id = ?",
                [READER_VERSION, row],
            ).fetchall():
                yield Stale(row, bool(reread), kept if reread else reading)

    def renew(self, results: Iterable[tuple[int, Record | Summary]]) -> None:
        with transaction(self._db):
            for row, result in results:
                if not self._db.execute("SELECT 1 FROM messages WHERE id = ?", [row]).fetchone():
                    continue
                if isinstance(result, Summary):
                    self._write_summary(row, result)
                    continue
                # A better reader may see that two messages are one.
                if (twin := self._row_of(result.identity)) and twin != row:
                    self._db.execute("UPDATE places SET message = ? WHERE message = ?", [row, twin])
                    self._erase(twin)
                self._links.withdraw(row)
                self._write(row, result)

    def erase_unplaced(self) -> int:
        """Erase the messages that lie in no folder, and return their number."""
        query = "SELECT id FROM messages WHERE NOT EXISTS (SELECT 1 FROM places WHERE message = id)"
        rows = [row for (row,) in self._db.execute(query)]
        for start in range(0, len(rows), _ERASED_AT_ONCE):
            with transaction(self._db):
                for row in rows[start : start + _ERASED_AT_ONCE]:
                    self._erase(row)
        return len(rows)

    def _row_of(self, identity: str) -> int | None:
        found = self._db.execute("SELECT id FROM messages WHERE identity = ?", [identity])
        return next((row for (row,) in found), None)

    def _write(self, row: int | None, record: Record) -> int:
        """Write a new message, or a new reading of the one in that row."""
        message = record.message
        values = [record.identity, message.message_id, message.sender, record.moment, record.reader]
        columns = "identity, message_id, sender, moment, reader"
        if row:
            update = f"UPDATE messages SET ({columns}) = (?, ?, ?, ?, ?) WHERE id = ?"
            self._db.execute(update, [*values, row])
        else:
            insert = f"INSERT INTO messages ({columns}, model) VALUES (?, ?, ?, ?, ?, '')"
            row = self._db.execute(insert, values).lastrowid
            assert row is not None
        self._db.execute(
            "INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", [row, record.kept, record.reading]
        )
        self._write_summary(row, record.summary)
        self._links.enter(row, record)
        return row

    def _write_summary(self, row: int, summary: Summary) -> None:
        self._db.execute(
            "UPDATE messages SET model = ?, reason = ? WHERE id = ?",
            [summary.model, summary.reason, row],
        )
        self._db.execute(
            "INSERT OR REPLACE INTO summaries VALUES (?, ?)", [row, pack_summary(summary)]
        )

    def _erase(self, row: int) -> None:
        self._links.withdraw(row)
        self._db.execute("DELETE FROM messages WHERE id = ?", [row])
