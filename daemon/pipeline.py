"""Keep what is derived from stored mail up to date: readings, summaries, threads and pairs."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from iqe.daemon.home import Home
from iqe.daemon.learning.shelf import active_name
from iqe.daemon.learning.upgrade import gate_again
from iqe.daemon.locks import lock
from iqe.daemon.store import Store, open_store
from iqe.daemon.store.links import Link
from iqe.daemon.terminal import progress_bar
from iqe.daemon.workers import Workers

LINKED_AT_ONCE = 256  # Neighbours in time share candidates, which a batch loads once.


def link(
    home: Home,
    store: Store,
    workers: Workers,
    account: str | None = None,
    stop: Callable[[], bool] = bool,
) -> None:
    """Find the parent and the pair of the queued messages."""
    if not (queued := _share_of_queue(store, account)):
        return
    with progress_bar("threads", len(queued)) as bar:
        for links in workers.map(partial(_link_batch, home), queued, batch_items=LINKED_AT_ONCE):
            store.links.save(links)
            bar.update(len(links))
            if stop():
                return


def link_here(store: Store, account: str | None = None, queued: list[int] | None = None) -> None:
    """Do the same in this process alone."""
    queued = _share_of_queue(store, account) if queued is None else queued
    for start in range(0, len(queued), LINKED_AT_ONCE):
        store.links.save(find_links(store, queued[start : start + LINKED_AT_ONCE]))


def find_links(store: Store, messages: list[int]) -> list[Link]:
    from iqe.core.mail.pairs import make_pair

    with closing(store.links.parents(messages)) as found:
        return [
            Link.of(ticket, row, parent, make_pair(parent, reply))
            for ticket, row, parent, reply in found
        ]


def _link_batch(home: Home, messages: list[int]) -> list[Link]:
    with open_store(home) as store:
        return find_links(store, messages)


def _share_of_queue(store: Store, account: str | None) -> list[int]:
    """A long queue may be another account's first sync, which must not hold up this one."""
    queued = store.links.queued()
    if account is None or len(queued) <= LINKED_AT_ONCE:
        return queued
    return store.links.queued(within=account)


def refresh(home: Home, *, wait: bool = True) -> int:
    """Bring stale mail up to the present reader and model, and return how much was renewed.

    If another process is at it, wait for it to end or else leave the work to it.
    """
    gate_again(home)
    renewed = 0
    model = None
    with open_store(home) as store, Workers() as workers:
        # Looks after letting go of the lock, since a process that found it held has left.
        while model != active_name(home):
            guard = lock(home, "refresh")
            try:
                held = guard.acquire(blocking=wait)
            except TimeoutError:
                break
            with held:
                model = active_name(home)
                count, finished = _renew(home, store, workers, model)
                link(home, store, workers)
            renewed += count
            model = model if finished else None
    return renewed


def refresh_in_background(home: Home) -> None:
    """If anything is stale, refresh it in a process of low priority that outlives this one."""
    if not home.database.exists():
        return
    with open_store(home) as store:
        if not store.count_stale(active_name(home)):
            return
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.IDLE_PRIORITY_CLASS
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "iqe.daemon.pipeline", str(home.path)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.


def _renew(home: Home, store: Store, workers: Workers, model: str) -> tuple[int, bool]:
    """Return how many messages were renewed, and whether the model stayed to the end."""
    from iqe.daemon import jobs  # Loads the reader, which the bridge's start must not wait for.

    count = 0
    stale = store.mail.stale(model)
    with progress_bar("summaries", store.count_stale(model)) as bar:
        for results in workers.map(partial(jobs.renew, home), stale, lambda s: len(s.blob)):
            store.mail.renew(results)
            count += len(results)
            bar.update(len(results))
            if active_name(home) != model:
                return count, False
    return count, True


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    refresh(Home(Path(sys.argv[1])), wait=False)
