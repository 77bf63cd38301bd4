"""What the store answers."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from iqe.core.mail.message import Pair, Reading
from iqe.core.summary import Summary
from iqe.daemon.store.accounts import Accounts
from iqe.daemon.store.conversations import Conversations
from iqe.daemon.store.erasure import Erasure
from iqe.daemon.store.labels import Labels
from iqe.daemon.store.links import Links
from iqe.daemon.store.mail import STALE, Mail
from iqe.daemon.store.records import unpack_reading, unpack_sentences, unpack_summary

if TYPE_CHECKING:
    from sqlite_utils import Database

_SUMMARIES = (
    "SELECT message_id, sentences, reason, model FROM messages JOIN summaries ON message = id"
)
# A queued reply's labels may point into an older reading of its post.
_LINKED = "reply NOT IN (SELECT message FROM unlinked)"
_PAIRS = f"""
    SELECT post_id, quoted, recovered, post_text.reading, reply_text.reading, EXISTS (
        SELECT 1 FROM places JOIN folders ON folders.id = folder WHERE message = reply AND sent
    )
    FROM {{tables}} ON messages.id = reply
    CROSS JOIN texts AS reply_text ON reply_text.message = reply
    LEFT JOIN texts AS post_text ON post_text.message = parent
    WHERE {_LINKED} ORDER BY {{order}}
"""
_PAIRS_AS_STORED = _PAIRS.format(tables="pairs CROSS JOIN messages", order="pairs.id")
_NEWEST_PAIRS = _PAIRS.format(tables="messages CROSS JOIN pairs", order="moment DESC")


@dataclass(frozen=True, slots=True)
class Counts:
    messages: int
    summaries: int
    pairs: int
    quotes: int  # Quoted sentences, over all pairs.
    reasons: dict[str, int]  # Why the other messages have no summary.


class Store:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.accounts = Accounts(db)
        self.conversations = Conversations(db)
        self.labels = Labels(db, self.conversations)
        self.links = Links(db)
        self.mail = Mail(db, self.links)
        self.erasure = Erasure(db, self.mail)

    def summary_of(self, identity: str) -> Summary | None:
        row = self._db.execute(f"{_SUMMARIES} WHERE identity = ?", [identity]).fetchone()
        return unpack_summary(*row) if row else None

    def recent_readings(self, limit: int) -> Iterator[Reading]:
        """Yield the newest messages, newest first."""
        query = "SELECT reading FROM messages JOIN texts ON message = id ORDER BY moment DESC"
        return (unpack_reading(blob) for (blob,) in self._db.execute(f"{query} LIMIT ?", [limit]))

    def pairs(self, newest_first: bool = False) -> Iterator[Pair]:
        """Yield the pairs in the order in which they were first stored, or by the reply's date."""
        own_addresses = self.accounts.own_addresses()
        rows = self._db.execute(_NEWEST_PAIRS if newest_first else _PAIRS_AS_STORED)
        for post_id, quoted, copy, post_blob, reply_blob, sent in rows:
            reply = unpack_reading(reply_blob)
            post = reply if copy else unpack_reading(post_blob)
            yield Pair(
                post_id,
                post.message.subject,
                unpack_sentences(copy) if copy else post.sentences,
                reply.identity,
                reply.message.subject,
                reply.sentences,
                quoted=tuple(json.loads(quoted)),
                recovered=bool(copy),
                by_user=bool(sent) or reply.message.sender in own_addresses,
            )

    def counts(self) -> Counts:
        query = "SELECT reason, sum(count) FROM message_totals WHERE count GROUP BY reason"
        reasons = dict(self._db.execute(query))
        messages = sum(reasons.values())
        summaries = reasons.pop("", 0)
        pairs, quotes = self._db.execute(
            "SELECT pairs - queued, quotes - queued_quotes FROM pair_totals, ("
            " SELECT count(*) AS queued, total(json_array_length(quoted)) AS queued_quotes"
            " FROM unlinked CROSS JOIN pairs ON reply = message)"
        ).fetchone()
        return Counts(messages, summaries, pairs, int(quotes), reasons)

    def count_stale(self, model: str) -> int:
        """Count the messages that wait to be read again, summarized by the model, or linked."""
        query = (
            f"SELECT (SELECT total(count) FROM message_totals WHERE {STALE}) + count(*)"
            f" FROM unlinked CROSS JOIN messages ON id = message WHERE NOT {STALE}"
        )
        return int(self._db.execute(query, {"model": model}).fetchone()[0])
