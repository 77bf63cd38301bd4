"""The SQLite store."""

from collections.abc import Iterator
from contextlib import contextmanager

from iqe.daemon.home import Home
from iqe.daemon.store.connection import connect
from iqe.daemon.store.store import Store

__all__ = ["Store", "open_store"]


@contextmanager
def open_store(home: Home) -> Iterator[Store]:
    """Open the home's store, creating or migrating it as needed."""
    with connect(home) as db:
        yield Store(db)
