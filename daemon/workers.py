"""Spread the work on many messages over the machine's cores."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any, Self, TypeVar

from iqe.core.errors import IqeError
from iqe.daemon.faults import PassingError

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_ITEMS = 32
BATCH_BYTES = 1 << 20
# Below both of these, the job ends before another process has started.
LARGE_ITEMS = 512
LARGE_BYTES = 16 << 20
MOST_WORKERS = 3
QUEUED_PER_WORKER = 6
MOST_WAITING = 64  # Finished batches that may wait for an earlier one.
NICENESS = 5  # The panel gets a core when it needs one. With more, a busy machine starves them.


class Workers:
    """Processes that work beside this one. They start with the first large job.

    Several threads may share them.
    """

    def __init__(self, count: int | None = None) -> None:
        self._count = min(_cores() - 1, MOST_WORKERS) if count is None else count
        self._pool: Executor | None = None
        self._rehearsals: list[Future[Any]] = []
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._count = 0
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start(self, work: Callable[[list[Any]], object]) -> None:
        """Start the processes. Each does the work on no items, to load what it needs."""
        with self._starting:
            if self._count and not self._pool:
                with _deaf_to_interrupts():
                    pool = _new_pool(self._count)
                    self._rehearsals = [pool.submit(_rehearse, work) for _ in range(self._count)]
                    self._pool = pool

    def map(
        self,
        work: Callable[[list[Item]], Result],
        items: Iterable[Item],
        size: Callable[[Item], int] = lambda _: 0,
        batch_items: int = BATCH_ITEMS,
    ) -> Iterator[Result]:
        """Yield the result of each batch of items, in order. `work` must pickle.

        If the items end in an IqeError, it is raised after the results of those before it.
        """
        failures: list[IqeError] = []
        items = _until_failure(items, failures)
        if self._count and not self._pool:
            head, large = _take(items, size, LARGE_ITEMS, LARGE_BYTES)
            if large:
                self.start(work)
            items = chain(iter(head), items)
            del head  # Frees those messages once they are done.
        yield from self.map_batches(work, batches_of(items, size, batch_items))
        if failures:
            raise failures[0]

    def map_batches(
        self, work: Callable[[list[Item]], Result], batches: Iterable[list[Item]]
    ) -> Iterator[Result]:
        """The same for ready batches. It starts no process, and never waits for one to start."""
        failures: list[IqeError] = []
        results: deque[Future[Result]] = deque()
        try:
            for batch in _until_failure(batches, failures):
                busy = sum(not result.done() for result in results)
                ready = sum(rehearsal.done() for rehearsal in self._rehearsals)
                if self._pool and busy < QUEUED_PER_WORKER * ready:
                    results.append(self._pool.submit(work, batch))
                else:
                    results.append(Future())
                    results[-1].set_result(work(batch))
                while results and (results[0].done() or len(results) > MOST_WAITING):
                    yield results.popleft().result()
            while results:
                yield results.popleft().result()
        except BrokenExecutor:
            raise PassingError(
                "A worker process was killed, perhaps for want of memory. Run the command again."
            ) from None
        if failures:
            raise failures[0]


def batches_of(
    items: Iterable[Item], size: Callable[[Item], int], most_items: int = BATCH_ITEMS
) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := _take(rest, size, most_items, BATCH_BYTES)[0]:
        yield batch


def _until_failure(items: Iterable[Item], failures: list[IqeError]) -> Iterator[Item]:
    try:
        yield from items
    except IqeError as error:
        failures.append(error)


def _take(
    items: Iterator[Item], size: Callable[[Item], int], most_items: int, most_bytes: int
) -> tuple[list[Item], bool]:
    """Return the next items, and whether they reached a limit."""
    taken = []
    total = 0
    for item in items:
        taken.append(item)
        total += size(item)
        if len(taken) >= most_items or total >= most_bytes:
            return taken, True
    return taken, False


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _new_pool(count: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(count, get_context("spawn"), initializer=_serve_parent)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Workers inherit this, so Ctrl-C prints no traceback from one that is still starting."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _rehearse(work: Callable[[list[Any]], object]) -> None:
    work([])
    _give_way()  # Not before: the end of a short job waits for the loading.


@cache
def _give_way() -> None:
    if sys.platform != "win32":
        os.nice(NICENESS)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
