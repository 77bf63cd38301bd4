"""The labels of mail that has left the store, kept without its text in case it comes back."""

import time
from hashlib import blake2b
from sqlite3 import Connection

from iqe.daemon.store.records import Record, unpack_reading

PARKED_SECONDS = 90 * 24 * 60 * 60

Parked = tuple[str, str, int]  # A message's identity, a sentence's hash, and the label.

_LABELS = "SELECT identity, sentence, important FROM labels CROSS JOIN messages ON id = message"


def park(connection: Connection, row: int) -> None:
    found = connection.execute(f"{_LABELS} WHERE message = ?", [row]).fetchall()
    if found:
        put(connection, [_hashed(*label) for label in found])


def put(connection: Connection, labels: list[Parked]) -> None:
    now = int(time.time())
    connection.executemany(
        "INSERT OR REPLACE INTO parked_labels VALUES (?, ?, ?, ?)",
        [(*label, now) for label in labels],
    )


def restore(connection: Connection, row: int, record: Record) -> None:
    where = "FROM parked_labels WHERE identity = ?"
    parked = dict(connection.execute(f"SELECT sentence_hash, important {where}", [record.identity]))
    if not parked:
        return
    reading = unpack_reading(record.reading)
    for sentence in (*reading.sentences, *reading.forwarded):
        if (important := parked.get(_hash(record.identity, sentence.text))) is not None:
            insert = "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)"
            connection.execute(insert, [row, sentence.text, important])
    connection.execute(f"DELETE {where}", [record.identity])


def expire(connection: Connection) -> None:
    connection.execute("DELETE FROM parked_labels WHERE since < ?", [time.time() - PARKED_SECONDS])


def every_label(connection: Connection) -> list[Parked]:
    """Return all labels, parked or not, in the parked form."""
    parked = connection.execute("SELECT identity, sentence_hash, important FROM parked_labels")
    return sorted([*parked, *(_hashed(*label) for label in connection.execute(_LABELS))])


def _hashed(identity: str, sentence: str, important: int) -> Parked:
    return identity, _hash(identity, sentence), important


def _hash(identity: str, sentence: str) -> str:
    return blake2b(f"{identity} {sentence}".encode(errors="replace"), digest_size=8).hexdigest()
