"""Taking mail out of the store. A message goes in the same transaction as its last place."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from iqe.core.mail.message import Reading
from iqe.daemon.store import parking
from iqe.daemon.store.connection import transaction
from iqe.daemon.store.mail import Mail
from iqe.daemon.store.records import unpack_reading

if TYPE_CHECKING:
    from sqlite_utils import Database

Item = TypeVar("Item")

ERASED_AT_ONCE = 200


class Erasure:
    def __init__(self, db: Database, mail: Mail) -> None:
        self._db = db
        self._execute = db.conn.execute
        self._mail = mail

    def remove_keys(self, folder: int, keys: Iterable[str], *, for_good: bool = False) -> int:
        """Remove places, and return how many messages then lay nowhere and were erased.

        With `for_good` their labels are not parked, and no reply's quote stands in for them.
        """
        erased = 0
        for batch in _batches(keys):
            with transaction(self._db):
                erased += sum(self._remove(folder, key, for_good) for key in batch)
                parking.expire(self._db.conn)
        if erased:
            self._empty_log(milliseconds=200)
        return erased

    def drop_folder(self, folder: int, *, for_good: bool = False) -> int:
        erased = 0
        self._mail.begin_folder(folder)
        while keys := self._mail.known_keys(folder):
            erased += self.remove_keys(folder, keys, for_good=for_good)
        self._db.execute(
            "DELETE FROM folders WHERE id = :id"
            " AND NOT EXISTS (SELECT 1 FROM places WHERE folder = :id)",
            {"id": folder},
        )
        return erased

    def drop_account(self, account: str) -> int:
        folders = self._mail.folders(account)
        return sum(self.drop_folder(folder.row, for_good=True) for folder in folders)

    def drop_parked_labels(self) -> None:
        self._db.execute("DELETE FROM parked_labels")

    def named(self, message_id: str) -> list[int]:
        return self._rows("SELECT id FROM messages WHERE message_id = ?", message_id)

    def sent_by(self, address: str) -> list[int]:
        return self._rows("SELECT id FROM messages WHERE sender = ?", address.lower())

    def replies_to(self, rows: Iterable[int]) -> dict[int, str]:
        """Return the Message-ID of each direct reply, by row."""
        query = "SELECT id, message_id FROM messages WHERE parent = ?"
        return dict(reply for row in rows for reply in self._execute(query, [row]).fetchall())

    def forget(self, rows: Iterable[int]) -> int:
        """Erase messages wherever they lie, and never store them or a reply's copy again."""
        erased = 0
        for batch in _batches(rows):
            with transaction(self._db):
                for row in batch:
                    query = "SELECT reading FROM texts WHERE message = ?"
                    if found := self._execute(query, [row]).fetchone():
                        self._bar(unpack_reading(found[0]))
                        self._execute("UPDATE places SET message = NULL WHERE message = ?", [row])
                        self._erase_for_good(row)
                        erased += 1
        return erased

    def scrub(self) -> bool:
        """Write the file anew and empty its log. Tell whether no reader stood in the way."""
        self._empty_log(milliseconds=200)  # Frees room, and holds even if there is too little.
        self._execute("VACUUM")
        return self._empty_log()

    def _remove(self, folder: int, key: str, for_good: bool) -> bool:
        place = "FROM places WHERE folder = ? AND key = ?"
        (row,) = self._execute(f"SELECT message {place}", [folder, key]).fetchone() or [None]
        self._execute(f"DELETE {place}", [folder, key])
        if not for_good:
            return self._mail.erase_if_unplaced(row)
        if not row or self._rows("SELECT message FROM places WHERE message = ?", row):
            return False
        self._erase_for_good(row)
        return True

    def _erase_for_good(self, row: int) -> None:
        self._execute("UPDATE messages SET severed = 1 WHERE parent = ?", [row])
        self._mail.erase(row)

    def _bar(self, reading: Reading) -> None:
        from iqe.core.mail.threads import offered_keys

        # Other messages share the key of its subject.
        nameless = Reading("", replace(reading.message, message_id=""))
        keys = [(key,) for key in offered_keys(reading) - offered_keys(nameless)]
        self._execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [reading.identity])
        self._db.conn.executemany("INSERT OR IGNORE INTO forgotten_keys VALUES (?)", keys)

    def _empty_log(self, milliseconds: int | None = None) -> bool:
        """The write-ahead log holds old versions of pages, and so erased text."""
        (patience,) = self._execute("PRAGMA busy_timeout").fetchone()
        self._execute(f"PRAGMA busy_timeout = {milliseconds or patience}")
        try:
            return not self._execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise
            return False
        finally:
            self._execute(f"PRAGMA busy_timeout = {patience}")

    def _rows(self, query: str, value: object) -> list[int]:
        return [row for (row,) in self._execute(query, [value])]


def _batches(items: Iterable[Item]) -> Iterator[Sequence[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, ERASED_AT_ONCE)):
        yield batch
