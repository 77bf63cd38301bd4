"""Opening, migrating and writing to the database."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.locks import lock
from iqe.daemon.store.schema import MIGRATIONS

if TYPE_CHECKING:
    from sqlite_utils import Database

BUSY_SECONDS = 30

_RESTORE = "Move it aside and sync again to rebuild it."
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Close the program that holds it, and try again.",
    sqlite3.SQLITE_CANTOPEN: "Check its permissions.",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_FULL: "Free some space, and try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space.",
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_READONLY: "Check its permissions.",
}


@contextmanager
def connect(home: Home) -> Iterator[Database]:
    from sqlite_utils import Database  # Slow to import, and many callers never open the store.

    _create(home)
    try:
        with closing(sqlite3.connect(home.database, timeout=BUSY_SECONDS)) as connection:
            db = Database(connection, execute_plugins=False)
            if _version(db, home) < len(MIGRATIONS):
                _migrate(db, home)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA secure_delete = ON")
            yield db
    except sqlite3.DatabaseError as error:
        remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if not remedy:
            raise
        raise IqeError(f"Cannot use the store {home.database}: {error}. {remedy}") from None


@contextmanager
def transaction(db: Database, mode: str = "IMMEDIATE") -> Iterator[None]:
    """Take the write lock at the start: SQLite cannot wait for it halfway through."""
    db.execute(f"BEGIN {mode}")
    with db.conn:
        yield


def _create(home: Home) -> None:
    try:
        if not home.database.exists():
            home.create()
            home.database.touch(mode=0o600)
    except OSError as error:
        raise IqeError(
            f"Cannot use {home.path} as the home: {error.strerror}. Choose another with --home."
        ) from None


def _version(db: Database, home: Home) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise IqeError(
            f"The store {home.database} was written by a newer iqe-daemon. Upgrade iqe-daemon."
        )
    return version


def _migrate(db: Database, home: Home) -> None:
    with lock(home, "migration"):
        db.execute("PRAGMA page_size = 16384")  # Messages fill small pages badly.
        db.enable_wal()
        for version in range(_version(db, home), len(MIGRATIONS)):
            with transaction(db):
                db.executescript(MIGRATIONS[version])
                db.execute(f"PRAGMA user_version = {version + 1}")
