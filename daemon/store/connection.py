"""Opening, migrating and writing to the database, and replacing it once it is damaged."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from iqe.core.errors import IqeError
from iqe.daemon.faults import PassingError, SetbackError
from iqe.daemon.home import Home
from iqe.daemon.locks import lock
from iqe.daemon.store import spare
from iqe.daemon.store.schema import MIGRATIONS

if TYPE_CHECKING:
    from sqlite_utils import Database

BUSY_SECONDS = 30
PAGE_BYTES = 8192  # Messages fill small pages badly, and each write to an index costs a page.
LOG_BYTES = 16 << 20  # What the write-ahead log shrinks back to.
# A large store's indexes are written all over. With SQLite's 2 MB and 1,000 pages, it takes half as
# long again.
CACHE_KIB = 24_000
CHECKPOINT_PAGES = 8_000

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_REMEDIES = {
    sqlite3.SQLITE_BUSY: (PassingError, "Close the program that holds it, and try again."),
    sqlite3.SQLITE_FULL: (PassingError, "Free some space, and try again."),
    sqlite3.SQLITE_IOERR: (PassingError, "Check the disk and its free space."),
    sqlite3.SQLITE_PROTOCOL: (PassingError, "Try again."),
    sqlite3.SQLITE_CANTOPEN: (IqeError, "Check its permissions and the free space."),
    sqlite3.SQLITE_READONLY: (IqeError, "Check its permissions."),
}


class RebuiltError(SetbackError):
    """The store was damaged, and an empty one has taken its place."""


class NewerStoreError(IqeError):
    def __init__(self, home: Home) -> None:
        super().__init__(
            f"The store {home.database} was written by a newer iqe-daemon. Upgrade iqe-daemon."
        )


@contextmanager
def connect(home: Home, patience: float | None = None) -> Iterator[Database]:
    with ExitStack() as stack:
        try:
            db = stack.enter_context(_opened(home, patience or BUSY_SECONDS))
        except RebuiltError:
            db = stack.enter_context(_opened(home, patience or BUSY_SECONDS))
        yield db


@contextmanager
def transaction(db: Database, mode: str = "IMMEDIATE") -> Iterator[None]:
    """Take the write lock at the start: SQLite cannot wait for it halfway through."""
    db.execute(f"BEGIN {mode}")
    with db.conn:
        yield


def damaged_files(home: Home) -> list[Path]:
    """Return the files of a store that was set aside."""
    return list(home.path.glob(f"{_aside(home).name}*"))


@contextmanager
def _opened(home: Home, patience: float) -> Iterator[Database]:
    from sqlite_utils import Database  # Slow to import, and many callers never open the store.

    file_id = _create(home)
    try:
        with closing(sqlite3.connect(home.database, timeout=patience)) as connection:
            db = Database(connection, execute_plugins=False)
            if _version(db, home) < len(MIGRATIONS):
                _migrate(db, home)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA secure_delete = ON")
            db.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")
            db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            db.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
            yield db
            if connection.total_changes and _file_id(home) == file_id:
                _update_spare(db, home)
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE:
            raise RebuiltError(_set_aside(home, file_id)) from None
        if code not in _REMEDIES:
            raise
        kind, remedy = _REMEDIES[code]
        raise kind(f"Cannot use the store {home.database}: {error}. {remedy}") from None


def _create(home: Home) -> int | None:
    try:
        if not home.database.exists():
            home.create()
            with suppress(FileExistsError):  # Closing the file would drop another thread's locks.
                home.database.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise IqeError(
            f"Cannot use {home.path} as the home: {error.strerror}. Choose another with --home."
        ) from None
    return _file_id(home)


def _file_id(home: Home) -> int | None:
    try:
        return home.database.stat().st_ino
    except FileNotFoundError:
        return None


def _version(db: Database, home: Home) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise NewerStoreError(home)
    return version


def _migrate(db: Database, home: Home) -> None:
    with lock(home, "migration"):
        db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        db.enable_wal()
        with transaction(db):
            version = _version(db, home)
            for migration in MIGRATIONS[version:]:
                db.executescript(migration)
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            if not version:
                spare.restore(db.conn, home)


def _update_spare(db: Database, home: Home) -> None:
    """If this fails the work itself is done, and the next writer tries again."""
    with suppress(OSError, sqlite3.OperationalError):
        if not spare.is_current(db.conn, home):
            with transaction(db):
                spare.save(db.conn, home)


def _aside(home: Home) -> Path:
    return home.database.with_name(f"damaged-{home.database.name}")


def _set_aside(home: Home, file_id: int | None) -> str:
    """Make way for a new store, unless another process has; return what to tell the user."""
    from iqe.daemon.health import note_rebuilt_store

    notice = (
        f"The store was damaged, so it was set aside as {_aside(home).name} and begun anew, with"
        " your accounts and labels. `sync` fetches the mail again; repeat any `import`."
    )
    try:
        with lock(home, "migration"):
            if _file_id(home) == file_id:
                with closing(sqlite3.connect(home.database, timeout=BUSY_SECONDS)) as connection:
                    spare.save(connection, home)
                for path in damaged_files(home):
                    path.unlink()
                # The log goes first: a new store must never meet the old one's.
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{home.database}{suffix}").replace(f"{_aside(home)}{suffix}")
                note_rebuilt_store(home, notice)
    except OSError as error:
        raise PassingError(
            f"The store {home.database} is damaged and cannot be set aside: {error.strerror}."
            " Close Thunderbird and the daemon, check the free space, and try again."
        ) from None
    return notice
