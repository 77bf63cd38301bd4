"""The Python interface. It alone is kept stable: every other module may change."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

from iqe.core.errors import IqeError
from iqe.core.summary import Summary
from iqe.daemon.digest.moments import past_moment
from iqe.daemon.digest.threads import Thread, threads_since
from iqe.daemon.home import Home
from iqe.daemon.insight.stored import stored_summary
from iqe.daemon.live.status import status_of
from iqe.daemon.store import open_store

__all__ = ["IqeError", "Summary", "Thread", "digest", "show", "status", "summarize"]

_Folder = str | os.PathLike[str] | None


def summarize(
    raw: bytes, *, count: int | None = None, model: str | None = None, home: _Folder = None
) -> Summary:
    """Summarize one message, given as the bytes of an .eml file. Nothing is stored."""
    from iqe.core import summary
    from iqe.core.mail.reader import read_message
    from iqe.daemon.learning.shelf import serving_model

    if not isinstance(raw, bytes):
        raise TypeError("Give the message as bytes: path.read_bytes() or message.as_bytes().")
    if count is not None and count < 1:
        raise ValueError("The count must be 1 or more.")
    return summary.summarize(read_message(raw), serving_model(_home(home), model), count)


def show(message_id: str, *, home: _Folder = None) -> list[Summary]:
    """Return the summary of each stored message with this Message-ID, oldest first."""
    name = message_id.strip().removeprefix("<").removesuffix(">")
    place = _home(home)
    with open_store(place) as store:
        named = store.conversations.named(name)
        return [stored_summary(place, store, reading) for _, reading in named]


def digest(since: datetime | str = "24h", *, home: _Folder = None) -> list[Thread]:
    """Return what came since then, by thread. Text is read as the command `digest` reads it."""
    moment = past_moment(since, datetime.now()) if isinstance(since, str) else since
    return threads_since(_home(home), moment)


def status(*, home: _Folder = None) -> dict[str, Any]:
    """Return what `status --json` prints."""
    return status_of(_home(home))


def _home(folder: _Folder) -> Home:
    return Home.locate(Path(folder) if folder else None)
