"""Locks between the processes that share a home. The system frees them when a process dies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from iqe.daemon.account import file_name
from iqe.daemon.home import Home

if TYPE_CHECKING:
    from filelock import BaseFileLock

# `is_held` takes a free lock for an instant, so whoever gives up on a held one waits this long.
GLANCE_SECONDS = 0.5


def lock(home: Home, job: str) -> BaseFileLock:
    """Return the job's lock, not yet held. `with` waits for it."""
    from filelock import FileLock  # Slow to import, and reading needs no lock.

    return FileLock(home.path / f"{job}.lock")


def account_lock(home: Home, account: str) -> BaseFileLock:
    """Return the lock of whoever fetches or erases the account's mail."""
    return lock(home, f"sync-{file_name(account)}")


def is_held(home: Home, job: str) -> bool:
    """Tell whether another process is at the job now."""
    try:
        with lock(home, job).acquire(blocking=False):
            return False
    except TimeoutError:
        return True
