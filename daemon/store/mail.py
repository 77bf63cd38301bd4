"""Writing messages, and the places where they lie."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from iqe.core.mail.message import READER_VERSION
from iqe.daemon.account import FED, IMPORTED
from iqe.daemon.store import parking
from iqe.daemon.store.connection import transaction
from iqe.daemon.store.links import Links
from iqe.daemon.store.records import PackedSummary, Record

if TYPE_CHECKING:
    from sqlite_utils import Database

STALE = f"(reader < {READER_VERSION} OR model != :model)"

_TWIN = """
    FROM places INDEXED BY places_by_server_id CROSS JOIN folders ON id = folder
    WHERE server_id = :id AND account = (SELECT account FROM folders WHERE id = :folder)
"""


class StoredFolder(NamedTuple):
    row: int
    name: str
    validity: str
    state: str | None  # As it was when last fetched to the end.


@dataclass(frozen=True, slots=True)
class Stale:
    """A message to summarize again, which may first have to be read again."""

    row: int
    reread: bool
    blob: bytes


class Mail:
    def __init__(self, db: Database, links: Links) -> None:
        self._db = db
        self._execute = db.conn.execute
        self._links = links

    def folder(self, account: str, name: str, validity: str, sent: bool) -> tuple[int, str | None]:
        """Return the folder's row, and its state when it was last fetched to the end."""
        values = [account, name, validity, sent]
        query = "SELECT id, state FROM folders WHERE (account, name, validity, sent) = (?, ?, ?, ?)"
        if not (found := self._execute(query, values).fetchone()):
            with transaction(self._db):
                self._execute(
                    "INSERT INTO folders (account, name, validity, sent) VALUES (?, ?, ?, ?)"
                    " ON CONFLICT (account, name, validity) DO UPDATE SET sent = excluded.sent",
                    values,
                )
                found = self._execute(query, values).fetchone()
        return found[0], found[1]

    def folders(self, account: str) -> list[StoredFolder]:
        query = "SELECT id, name, validity, state FROM folders WHERE account = ?"
        return [StoredFolder(*row) for row in self._execute(query, [account])]

    def known_keys(self, folder: int) -> set[str]:
        rows = self._execute("SELECT key FROM places WHERE folder = ?", [folder])
        return {key for (key,) in rows}

    def unknown_keys(self, folder: int, keys: Iterable[str]) -> list[str]:
        query = "SELECT 1 FROM places WHERE folder = ? AND key = ?"
        return [key for key in keys if not self._execute(query, [folder, key]).fetchone()]

    def begin_folder(self, folder: int) -> None:
        self._db.execute("UPDATE folders SET state = NULL WHERE id = ?", [folder])

    def finish_folder(self, folder: int, state: str) -> None:
        with transaction(self._db):
            self._execute("UPDATE folders SET state = ? WHERE id = ?", [state, folder])
            self._execute("DELETE FROM setbacks WHERE folder = ?", [folder])

    def setbacks(self, folder: int) -> dict[str, int]:
        """Return how often the download of each key has failed."""
        return dict(self._execute("SELECT key, count FROM setbacks WHERE folder = ?", [folder]))

    def note_setbacks(self, folder: int, keys: Iterable[str]) -> None:
        with transaction(self._db):
            self._db.conn.executemany(
                "INSERT INTO setbacks VALUES (?, ?, 1) ON CONFLICT (folder, key)"
                " DO UPDATE SET count = count + 1",
                [(folder, key) for key in keys],
            )

    def holds(self, folder: int, server_id: str) -> bool:
        """Tell whether the folder's account has the message that its server calls so."""
        found = self._execute(f"SELECT 1 {_TWIN}", {"folder": folder, "id": server_id})
        return found.fetchone() is not None

    def add_server_ids(self, folder: int, server_ids: Mapping[str, str]) -> None:
        """Record what the server calls each key's message. A new key joins its twin's message."""
        rows = [{"folder": folder, "key": key, "id": name} for key, name in server_ids.items()]
        with transaction(self._db):
            self._db.conn.executemany(
                "UPDATE places SET server_id = :id WHERE folder = :folder AND key = :key", rows
            )
            self._db.conn.executemany(
                f"INSERT OR IGNORE INTO places SELECT :folder, :key, message, :id {_TWIN} LIMIT 1",
                rows,
            )

    def add(self, folder: int, arrivals: Iterable[tuple[str, Record | None]]) -> int:
        """Store messages by their keys in the folder, and return how many were new.

        A key without a record is mail that the account passes over.
        """
        new = 0
        with transaction(self._db):
            for key, record in arrivals:
                row = self._row_of(record.identity) if record else None
                if row:
                    self._take_over_from_feed(folder, row)
                elif record and not self._is_forgotten(record.identity):
                    row = self._write(None, record)
                    new += 1
                self._place(folder, key, row)
        return new

    def stale(self, model: str) -> Iterator[Stale]:
        """Yield what an older reader read or another model summarized, newest first."""
        query = f"SELECT id FROM messages WHERE {STALE} ORDER BY moment DESC"
        for row in [row for (row,) in self._execute(query, {"model": model})]:
            for reread, blob in self._execute(
                "SELECT reader < ?, reading FROM messages JOIN texts ON message = id WHERE id = ?",
                [READER_VERSION, row],
            ).fetchall():
                yield Stale(row, bool(reread), blob)

    def renew(self, results: Iterable[tuple[int, Record | PackedSummary]]) -> None:
        with transaction(self._db):
            for row, result in results:
                if not self._execute("SELECT 1 FROM messages WHERE id = ?", [row]).fetchone():
                    continue
                if isinstance(result, PackedSummary):
                    update = "UPDATE messages SET model = ?, reason = ? WHERE id = ?"
                    self._execute(update, [result.model, result.reason, row])
                    self._write_summary(row, result)
                    continue
                # A better reader may see that two messages are one.
                if (twin := self._row_of(result.identity)) and twin != row:
                    for table in ("places", "labels"):
                        update = f"UPDATE OR IGNORE {table} SET message = ? WHERE message = ?"
                        self._execute(update, [row, twin])
                    self.erase(twin)
                self._links.withdraw(row)
                self._write(row, result)

    def erase_if_unplaced(self, row: int | None) -> bool:
        """Within the caller's transaction. The labels are parked, as this may be half a move."""
        if not row or self._execute("SELECT 1 FROM places WHERE message = ?", [row]).fetchone():
            return False
        parking.park(self._db.conn, row)
        self.erase(row)
        return True

    def erase(self, row: int) -> None:
        """Erase a message that lies nowhere, within the caller's transaction."""
        self._links.withdraw(row)
        self._execute(
            "DELETE FROM pairs WHERE reply IN (SELECT id FROM messages WHERE parent = ?)", [row]
        )
        self._execute("DELETE FROM messages WHERE id = ?", [row])

    def _place(self, folder: int, key: str, row: int | None) -> None:
        insert = "INSERT OR IGNORE INTO places VALUES (?, ?, ?, NULL)"
        if not self._execute(insert, [folder, key, row]).rowcount:
            where = "WHERE folder = ? AND key = ?"
            (old,) = self._execute(f"SELECT message FROM places {where}", [folder, key]).fetchone()
            self._execute(f"UPDATE places SET message = ? {where}", [row, folder, key])
            self.erase_if_unplaced(old)

    def _take_over_from_feed(self, folder: int, row: int) -> None:
        """The feed ends when an account is added, so nothing else would remove its places."""
        self._execute(
            "DELETE FROM places WHERE message = :row"
            " AND (SELECT account FROM folders WHERE id = folder) = :fed"
            " AND (SELECT account FROM folders WHERE id = :folder) NOT IN (:fed, :imported)",
            {"row": row, "folder": folder, "fed": FED, "imported": IMPORTED},
        )

    def _row_of(self, identity: str) -> int | None:
        found = self._execute("SELECT id FROM messages WHERE identity = ?", [identity]).fetchone()
        return found[0] if found else None

    def _is_forgotten(self, identity: str) -> bool:
        found = self._execute("SELECT 1 FROM forgotten WHERE identity = ?", [identity])
        return found.fetchone() is not None

    def _write(self, row: int | None, record: Record) -> int:
        """Write a new message, or a new reading of the one in that row."""
        columns = "(identity, message_id, sender, moment, reader, model, reason)"
        marks = "(?, ?, ?, ?, ?, ?, ?)"
        values: list[object] = [record.identity, record.message_id, record.sender, record.moment]
        values += [record.reader, record.summary.model, record.summary.reason]
        if row:
            self._execute(f"UPDATE messages SET {columns} = {marks} WHERE id = ?", [*values, row])
        else:
            row = self._execute(f"INSERT INTO messages {columns} VALUES {marks}", values).lastrowid
            assert row is not None
            parking.restore(self._db.conn, row, record)
        self._execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", [row, record.reading])
        self._write_summary(row, record.summary)
        self._links.enter(row, record)
        return row

    def _write_summary(self, row: int, summary: PackedSummary) -> None:
        self._execute("INSERT OR REPLACE INTO summaries VALUES (?, ?)", [row, summary.sentences])
