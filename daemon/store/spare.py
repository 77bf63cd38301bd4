"""A copy, beside the store, of what no sync could bring back. It holds no mail text."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.store import parking

FORMAT = 1
_TABLES = {"accounts": 2, "imported_addresses": 1, "forgotten": 1, "forgotten_keys": 1}  # Widths.

Spare = dict[str, Any]


def is_current(connection: sqlite3.Connection, home: Home) -> bool:
    old = _read(home)
    return _gathered(connection, old) == old


def save(connection: sqlite3.Connection, home: Home) -> None:
    """The caller keeps other writers out."""
    write_atomically(_path(home), json.dumps(_gathered(connection, _read(home))).encode())


def restore(connection: sqlite3.Connection, home: Home) -> None:
    """Fill a new store, within the caller's transaction."""
    spare = _read(home)
    for table, width in _TABLES.items():
        marks = ", ".join("?" * width)
        connection.executemany(f"INSERT INTO {table} VALUES ({marks})", spare.get(table, []))
    parking.put(connection, spare.get("labels", []))


def _gathered(connection: sqlite3.Connection, old: Spare) -> Spare:
    """Where a table is damaged, the old copy of it stays."""
    queries: dict[str, Callable[[], Any]] = {
        table: partial(connection.execute, f"SELECT * FROM {table} ORDER BY 1") for table in _TABLES
    }
    queries["labels"] = partial(parking.every_label, connection)
    spare = old | {"format": FORMAT}
    for name, query in queries.items():
        with suppress(sqlite3.DatabaseError):
            spare[name] = [list(row) for row in query()]
    return spare


def _read(home: Home) -> Spare:
    try:
        spare: Spare = json.loads(_path(home).read_bytes())
        if spare["format"] > FORMAT:
            raise IqeError(f"{_path(home)} was written by a newer iqe-daemon. Upgrade iqe-daemon.")
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return {}
    return spare


def _path(home: Home) -> Path:
    return home.path / "spare.json"
