"""Spread the work on many messages over the machine's cores."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import chain
from typing import Self, TypeVar

from iqe.core.errors import IqeError

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_ITEMS = 32
BATCH_BYTES = 1 << 20
# Below both of these, the job ends before another process has started.
LARGE_ITEMS = 512
LARGE_BYTES = 16 << 20
MOST_WORKERS = 3
QUEUED_PER_WORKER = 3
MOST_WAITING = 64  # Finished batches that may wait for an earlier one.


class Workers:
    """Processes that work beside this one. They start with the first large job."""

    def __init__(self, count: int | None = None) -> None:
        self._count = min(_cores() - 1, MOST_WORKERS) if count is None else count
        self._pool: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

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
                self._pool = _start_pool(self._count)
            items = chain(iter(head), items)
            del head  # Frees those messages once they are done.
        results: deque[Future[Result]] = deque()
        try:
            while batch := _take(items, size, batch_items, BATCH_BYTES)[0]:
                busy = sum(not result.done() for result in results)
                if self._pool and busy < QUEUED_PER_WORKER * self._count:
                    results.append(self._pool.submit(work, batch))
                else:
                    results.append(Future())
                    results[-1].set_result(work(batch))
                while results and (results[0].done() or len(results) > MOST_WAITING):
                    yield results.popleft().result()
            while results:
                yield results.popleft().result()
        except BrokenExecutor:
            raise IqeError(
                "A worker process was killed, perhaps for want of memory. Run the command again."
            ) from None
        if failures:
            raise failures[0]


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


def _start_pool(count: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context("spawn"), initializer=_serve_parent)
    if threading.current_thread() is threading.main_thread():
        # Workers inherit this, so Ctrl-C prints no traceback from one that is still starting.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for _ in range(count):
                pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, handler)
    return pool


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
