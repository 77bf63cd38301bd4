"""The SQLite store."""

from collections.abc import Iterator
from contextlib import contextmanager

from iqe.daemon.home import Home
from iqe.daemon.store.connection import connect
from iqe.daemon.store.store import Store

__all__ = ["Store", "open_store"]


@contextmanager
def open_store(home: Home, patience: float | None = None) -> Iterator[Store]:
    """Open the store, creating or migrating it. `patience` is the seconds to wait for a lock."""
    with connect(home, patience) as db:
        yield Store(db)
