"""Gather the digest."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from iqe.core.mail.message import Reason
from iqe.core.summary import Summary
from iqe.daemon.home import Home
from iqe.daemon.insight.stored import author_of, stored_summary
from iqe.daemon.store import open_store

TIE_BITS = 24  # Below the seconds of a stored moment, these order the messages of one second.
MOST_AHEAD = 24 * 60 * 60  # Seconds. Mail with a date further off would be in every digest.


@dataclass(frozen=True, slots=True)
class Entry:
    """One message. `text` is all that its author wrote, if that is too short for a summary."""

    subject: str
    author: str
    date: datetime | None
    summary: Summary
    text: str | None

    def to_json(self) -> dict[str, Any]:
        date = self.date.isoformat() if self.date else None
        return self.summary.to_json() | {"author": self.author, "date": date, "text": self.text}


@dataclass(frozen=True, slots=True)
class Thread:
    """What is new in a conversation, oldest first."""

    subject: str
    messages: tuple[Entry, ...]

    def to_json(self) -> dict[str, Any]:
        return {"subject": self.subject, "messages": [entry.to_json() for entry in self.messages]}


def threads_since(home: Home, moment: datetime) -> list[Thread]:
    """Return the threads with mail dated at or after the moment. The latest comes last."""
    threads: dict[str, list[Entry]] = {}
    first, last = (int(at) << TIE_BITS for at in (moment.timestamp(), time.time() + MOST_AHEAD))
    with open_store(home) as store:
        for row, reading in store.conversations.between(first, last):
            message, summary = reading.message, stored_summary(home, store, reading)
            short = summary.reason is Reason.TOO_SHORT
            sentences = reading.sentences
            text = " ".join(sentence.text for sentence in sentences) if short else None
            name = store.conversations.thread_of(row)
            threads[name] = threads.pop(name, [])  # Moves it to the end.
            threads[name].append(
                Entry(message.subject, author_of(message), message.date, summary, text)
            )
    return [Thread(entries[0].subject, tuple(entries)) for entries in threads.values()]
