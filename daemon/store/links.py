"""Threads and pairs, kept up to date as messages come and go.

A change queues each reply whose candidates it may alter. Linking then chooses that reply's parent
anew, so the result is the one that `find_parents` gives for the whole mailbox.
"""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from iqe.core.mail.message import Pair, Reading
from iqe.core.mail.threads import CACHED_CANDIDATES, EARLIER, LATER, Candidate, choose_parent
from iqe.daemon.store.connection import transaction
from iqe.daemon.store.records import Record, pack_sentences, unpack_reading

if TYPE_CHECKING:
    from sqlite_utils import Database

_OFFERS = "FROM thread_keys WHERE key = :key AND sought = 0"
_BEFORE = f"{_OFFERS} AND moment < :moment ORDER BY moment DESC"
_AFTER = f"{_OFFERS} AND moment >= :moment ORDER BY moment"
_CANDIDATES = f"""
    SELECT * FROM (SELECT message {_BEFORE} LIMIT {EARLIER})
    UNION SELECT * FROM (SELECT message {_AFTER} LIMIT {LATER})
"""
_QUEUE_SEEKERS = f"""
    INSERT OR REPLACE INTO unlinked (message)
    SELECT message FROM thread_keys WHERE key = :key AND sought = 1 AND moment
    BETWEEN coalesce((SELECT moment {_BEFORE} LIMIT 1 OFFSET {LATER}), {-(2**63) + 1})
    AND coalesce((SELECT moment {_AFTER} LIMIT 1 OFFSET {EARLIER}), {2**63 - 1})
"""
_PLACED = """EXISTS (
    SELECT 1 FROM places CROSS JOIN folders ON folders.id = folder
    WHERE places.message = messages.id AND account {} ?
)"""
_QUOTES_THE_FORGOTTEN = """
    SELECT 1 FROM messages WHERE id = ? AND (severed OR EXISTS (
        SELECT 1 FROM thread_keys CROSS JOIN forgotten_keys USING (key)
        WHERE message = id AND sought
    ))
"""


@dataclass(frozen=True, slots=True)
class Link:
    """What a queued message answers. The ticket is void once the message is queued again."""

    ticket: int
    reply: int
    parent: str | None  # An identity.
    pair: tuple[str, str, bytes | None] | None

    @classmethod
    def of(cls, ticket: int, reply: int, parent: Reading | None, pair: Pair | None) -> Link:
        copy = pack_sentences(pair.post) if pair and pair.recovered else None
        row = (pair.post_id, json.dumps(pair.quoted), copy) if pair else None
        return cls(ticket, reply, parent.identity if parent else None, row)


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def enter(self, message: int, record: Record) -> None:
        """Index a message, within the caller's transaction."""
        keys = [(key, 0) for key in record.offered] + [(key, 1) for key in record.sought]
        self._db.conn.executemany(
            "INSERT INTO thread_keys VALUES (?, ?, ?, ?)",
            [(key, sought, record.moment, message) for key, sought in keys],
        )
        self._db.execute("INSERT OR REPLACE INTO unlinked (message) VALUES (?)", [message])
        offers = [{"key": key, "moment": record.moment} for key in record.offered]
        self._db.conn.executemany(_QUEUE_SEEKERS, offers)

    def withdraw(self, message: int) -> None:
        """Take a message out of the index, within the caller's transaction."""
        self._db.conn.executemany(_QUEUE_SEEKERS, self._keys(message, sought=False))
        self._db.execute("DELETE FROM thread_keys WHERE message = ?", [message])

    def queued(self, *, within: str | None = None, outside: str | None = None) -> list[int]:
        """Return the messages that wait to be linked, oldest first; all, or by their account."""
        accounts = {"=": within, "!=": outside}
        tests = {_PLACED.format(sign): name for sign, name in accounts.items() if name is not None}
        query = (
            "SELECT id FROM unlinked CROSS JOIN messages ON id = message"
            f" WHERE {' AND '.join(tests) or 1} ORDER BY moment"
        )
        return [message for (message,) in self._db.execute(query, list(tests.values()))]

    def parents(
        self, messages: Iterable[int]
    ) -> Generator[tuple[int, int, Reading | None, Reading]]:
        """Yield the ticket, the row, the parent and the reading of each message still queued."""
        candidate = lru_cache(CACHED_CANDIDATES)(self._candidate)
        with transaction(self._db, "DEFERRED"):
            for message in messages:
                query = "SELECT ticket FROM unlinked WHERE message = ?"
                if ticket := self._db.execute(query, [message]).fetchone():
                    reply = candidate(message).reading
                    parent = choose_parent(reply, map(candidate, self._near(message)))
                    yield ticket[0], message, parent, reply

    def save(self, links: Iterable[Link]) -> None:
        execute = self._db.conn.execute
        with transaction(self._db):
            for link in links:
                if not execute("DELETE FROM unlinked WHERE ticket = ?", [link.ticket]).rowcount:
                    continue
                execute(
                    "UPDATE messages SET parent = (SELECT id FROM messages WHERE identity = ?)"
                    " WHERE id = ?",
                    [link.parent, link.reply],
                )
                is_copy = link.pair and link.pair[2]
                is_barred = is_copy and execute(_QUOTES_THE_FORGOTTEN, [link.reply]).fetchone()
                if link.pair and not is_barred:
                    execute(
                        "INSERT INTO pairs (reply, post_id, quoted, recovered) VALUES (?, ?, ?, ?)"
                        " ON CONFLICT (reply) DO UPDATE SET post_id = excluded.post_id,"
                        " quoted = excluded.quoted, recovered = excluded.recovered",
                        [link.reply, *link.pair],
                    )
                else:
                    execute("DELETE FROM pairs WHERE reply = ?", [link.reply])

    def _keys(self, message: int, sought: bool) -> list[dict[str, int]]:
        query = "SELECT key, moment FROM thread_keys WHERE message = ? AND sought = ?"
        rows = self._db.execute(query, [message, sought])
        return [{"key": key, "moment": moment} for key, moment in rows]

    def _near(self, message: int) -> set[int]:
        keys = self._keys(message, sought=True)
        return {row[0] for key in keys for row in self._db.execute(_CANDIDATES, key)}

    def _candidate(self, message: int) -> Candidate:
        row = self._db.execute("SELECT reading FROM texts WHERE message = ?", [message]).fetchone()
        return Candidate(unpack_reading(row[0]))
