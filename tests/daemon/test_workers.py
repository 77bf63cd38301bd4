from itertools import count
from multiprocessing import active_children

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.workers import BATCH_ITEMS, LARGE_BYTES, LARGE_ITEMS, MOST_WAITING, Workers


def test_a_large_job_uses_another_process_and_keeps_its_order():
    with Workers(1) as workers:
        batches = list(workers.map(list, range(5000)))
        assert len(active_children()) == 1
    assert [item for batch in batches for item in batch] == list(range(5000))
    assert active_children() == []


def test_a_small_job_starts_no_process():
    with Workers(1) as workers:
        assert sum(workers.map(len, range(LARGE_ITEMS - 1))) == LARGE_ITEMS - 1
        assert active_children() == []


def test_input_is_read_only_a_little_ahead():
    endless = count()
    with Workers(1) as workers:
        next(workers.map(list, endless))
    assert next(endless) <= (MOST_WAITING + 1) * BATCH_ITEMS


def test_large_items_travel_alone():
    with Workers(0) as workers:
        assert list(workers.map(list, "ab", lambda _: LARGE_BYTES)) == [["a"], ["b"]]


def test_a_killed_worker_gives_advice():
    def items():
        yield from range(LARGE_ITEMS)
        active_children()[0].kill()
        yield from count()

    with Workers(1) as workers, pytest.raises(IqeError, match="Run the command again"):
        sum(workers.map(len, items()))
