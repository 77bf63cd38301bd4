"""How each account fared at its last sync.

A note must be possible while the store is locked or the disk is full. So each is a file of its
own, which never changes its size and is overwritten in place.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from iqe.core.errors import IqeError
from iqe.daemon.account import file_name
from iqe.daemon.faults import PassingError
from iqe.daemon.home import Home

FILE_BYTES = 4096
LONGEST_TEXT = 450
DAY = 24 * 60 * 60
STORE_NOTICE_SECONDS = 7 * DAY

_STORE = ":store"


@dataclass(frozen=True)
class Health:
    """Times are in seconds since the epoch."""

    problem: str | None = None
    passing: bool = False  # The problem may go away by itself.
    in_a_folder: bool = False  # The rest of the account is in step.
    since: float | None = None  # When the problems began.
    retry_at: float | None = None  # The server wants no connection before this.
    synced: float | None = None  # When a sync last ran to its end.
    notice: str | None = None  # What the user should know, though nothing failed.
    day_began: float = 0  # Of the day in which `downloaded` bytes came, where there is a quota.
    downloaded: int = 0


def health_of(home: Home, name: str) -> Health:
    try:
        fields = json.loads(_path(home, name).read_bytes())
        return Health(**{key: fields[key] for key in Health.__annotations__ if key in fields})
    except (OSError, TypeError, ValueError):
        return Health()


def note_problem(home: Home, name: str, error: IqeError, *, in_a_folder: bool = False) -> None:
    """A pause that the server has asked for outlasts any later problem."""
    health, now = health_of(home, name), time.time()
    wait = error.retry_after if isinstance(error, PassingError) else 0
    _update(
        home,
        name,
        problem=str(error)[:LONGEST_TEXT],
        passing=isinstance(error, PassingError),
        in_a_folder=in_a_folder,
        since=health.since or now,
        retry_at=now + wait if wait else health.retry_at,
    )


def note_success(home: Home, name: str, notice: str | None = None) -> None:
    clear_problem(home, name)
    _update(home, name, synced=time.time(), notice=notice and notice[:LONGEST_TEXT])


def clear_problem(home: Home, name: str) -> None:
    _update(home, name, problem=None, passing=False, in_a_folder=False, since=None, retry_at=None)


def claim_room(home: Home, name: str) -> None:
    if not _path(home, name).exists():
        _update(home, name)


def note_download(home: Home, name: str, size: int) -> Health:
    """Count bytes against a daily quota."""
    health, now = health_of(home, name), time.time()
    if 0 <= now - health.day_began < DAY:
        return _update(home, name, downloaded=health.downloaded + size)
    return _update(home, name, day_began=now, downloaded=size)


def erase_health(home: Home, name: str) -> None:
    _path(home, name).unlink(missing_ok=True)


def note_rebuilt_store(home: Home, notice: str) -> None:
    _update(home, _STORE, notice=notice[:LONGEST_TEXT], since=time.time())


def store_notice(home: Home) -> str | None:
    """Return what happened to the store in the last week, if anything did."""
    health = health_of(home, _STORE)
    return health.notice if time.time() - (health.since or 0) < STORE_NOTICE_SECONDS else None


def _path(home: Home, name: str) -> Path:
    return home.path / "health" / f"{file_name(name)}.json"


def _update(home: Home, name: str, **changes: Any) -> Health:
    health, path = replace(health_of(home, name), **changes), _path(home, name)
    text = json.dumps(asdict(health), ensure_ascii=False)
    with suppress(OSError):  # A note that fails must not hide the fault that it is about.
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(text.encode(errors="replace").ljust(FILE_BYTES))
    return health
