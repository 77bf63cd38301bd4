"""One pass over an account's folders: store what is new, newest first, then erase what is gone."""

import heapq
import math
import re
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from statistics import median_low
from typing import TYPE_CHECKING, Never

from iqe.daemon.account import IMPORTED
from iqe.daemon.home import Home
from iqe.daemon.sources.source import Arrival, Changes, Folder, FolderError, Known, Role, Turn
from iqe.daemon.store import Store
from iqe.daemon.store.records import Record
from iqe.daemon.terminal import printable, progress_bar
from iqe.daemon.workers import LARGE_ITEMS, Workers, batches_of

if TYPE_CHECKING:
    from tqdm import tqdm

HEAD_START = 200  # Messages that the inbox gives before any other folder is opened.
LOOK_AGAIN_SECONDS = 1  # How often a long pass looks for new mail in the inbox.

_DATE = re.compile(rb"^Date: *([^\r\n]{1,80})", re.IGNORECASE | re.MULTILINE)


@dataclass
class Outcome:
    """What a run did. It goes on past a folder or a message that fails."""

    fetched: int = 0
    new: int = 0
    erased: int = 0
    finished: bool = True  # False if it was told to stop.
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def failures(self) -> int:
        return len(self.problems)


@dataclass(eq=False)
class _Visit:
    folder: Folder
    row: int = 0
    state: str = ""
    changes: Changes | None = None  # None if there are none.
    failed: bool = False

    @property
    def name(self) -> str:
        return printable(self.folder.name)


class _StoppedError(Exception):
    pass


class Pull:
    def __init__(
        self,
        home: Home,
        store: Store,
        workers: Workers,
        outcome: Outcome,
        account: str = IMPORTED,
        since: str = "",
        stop: Callable[[], bool] = bool,
    ) -> None:
        self._store = store
        self._workers = workers
        self._outcome = outcome
        self._account = account
        self._stop = stop
        self._work = partial(_record, home, since)
        self._mirrors = account != IMPORTED  # An import only adds.
        self._cleanup = ExitStack()
        self._seen = 0

    def run(self, folders: Sequence[Folder], only: Collection[str] = ()) -> None:
        """Nothing is erased before all that may have been moved is stored in its new place."""
        visits = [_Visit(folder) for folder in folders]
        first = [visit for visit in visits if visit.folder.name in only] or visits
        try:
            with self._cleanup:
                self._write(self._newest_first(first))
                if any(map(self._has_lost_mail, first)):
                    self._write(self._newest_first([v for v in visits if not (v.row or v.failed)]))
                    first = visits
                if self._mirrors:
                    self._erase_what_is_gone(first, is_whole=len(first) == len(visits))
                self._write(self._stragglers(first))
                self._finish(first)
        except _StoppedError:
            self._outcome.finished = False

    def _newest_first(self, visits: list[_Visit]) -> Iterator[tuple[_Visit, Turn]]:
        """Each turn goes to the folder that has got least far into the past."""
        turns = [self._turns(visit) for visit in visits]
        queue = [(-math.inf, index) for index in range(len(visits))]
        head_start, looked = HEAD_START, time.monotonic()
        while queue:
            age, index = heapq.heappop(queue)
            if turn := next(turns[index], None):
                yield visits[index], turn
                head_start -= len(turn.arrivals)
                if index or head_start <= 0:
                    age = -date if (date := _date_reached(turn)) else age
                heapq.heappush(queue, (age, index))
                self._stop_if_told()
            if queue and self._mirrors and time.monotonic() - looked > LOOK_AGAIN_SECONDS:
                if self._has_changed(visits[0]):
                    turns[0] = self._turns(visits[0])
                    if first_turn := next(turns[0], None):
                        yield visits[0], first_turn
                        if all(index for _, index in queue):
                            heapq.heappush(queue, (-math.inf, 0))
                looked = time.monotonic()

    def _turns(self, visit: _Visit) -> Iterator[Turn]:
        mail = self._store.mail
        with self._reporting(visit):
            contents = visit.folder.open()
            if contents.notice and contents.notice not in self._outcome.notices:
                self._outcome.notices.append(contents.notice)
            is_sent = visit.folder.role is Role.SENT
            row, state = mail.folder(self._account, visit.name, contents.validity, is_sent)
            visit.row, visit.state, visit.changes = row, contents.state, None
            if state == contents.state:
                return
            mail.begin_folder(row)
            note, holds = partial(mail.note_setbacks, row), partial(mail.holds, row)
            visit.changes = contents.changes(
                Known(partial(mail.known_keys, row), state, mail.setbacks(row), note, holds)
            )
            if count := visit.changes.count:
                self._bar.total = max(self._bar.total or 0, self._bar.n) + count
                if count >= LARGE_ITEMS:
                    self._workers.start(self._work)
            yield from visit.changes.turns

    def _stragglers(self, visits: list[_Visit]) -> Iterator[tuple[_Visit, Turn]]:
        for visit in visits:
            if visit.changes and not visit.failed:
                with self._reporting(visit):
                    for turn in visit.changes.stragglers:
                        yield visit, turn
                        self._stop_if_told()

    def _write(self, turns: Iterable[tuple[_Visit, Turn]]) -> None:
        mail = self._store.mail
        destinations: deque[tuple[int, dict[str, str]]] = deque()

        def batches() -> Iterator[list[Arrival]]:
            with suppress(_StoppedError):  # What is under way is still stored.
                for visit, turn in turns:
                    if turn.server_ids and not turn.arrivals:
                        mail.add_server_ids(visit.row, turn.server_ids)
                    self._seen += len(turn.arrivals)
                    if self._seen >= LARGE_ITEMS:
                        self._workers.start(self._work)
                    for batch in batches_of(turn.arrivals, lambda arrival: len(arrival[1])):
                        destinations.append((visit.row, turn.server_ids))
                        yield batch

        for records in self._workers.map_batches(self._work, batches()):
            row, server_ids = destinations.popleft()
            self._outcome.new += mail.add(row, records)
            if server_ids:
                mail.add_server_ids(row, {k: server_ids[k] for k, _ in records if k in server_ids})
            self._outcome.fetched += len(records)
            self._bar.update(len(records))
        self._stop_if_told()

    def _erase_what_is_gone(self, visits: list[_Visit], *, is_whole: bool) -> None:
        erasure = self._store.erasure
        for visit in visits:
            if visit.changes and visit.changes.gone:
                self._outcome.erased += erasure.remove_keys(visit.row, visit.changes.gone)
        if is_whole:
            names = {visit.name for visit in visits}
            # What lies below a directory that cannot be read is not listed, but is still there.
            hidden = tuple(f"{visit.name}/" for visit in visits if visit.failed)
            for stored in self._store.mail.folders(self._account):
                if stored.name not in names and not stored.name.startswith(hidden):
                    self._outcome.erased += erasure.drop_folder(stored.row)

    def _finish(self, visits: list[_Visit]) -> None:
        """A folder's old numbering goes once all of its mail is stored under the new one."""
        if self._mirrors:
            rows = {visit.row for visit in visits}
            whole = {v.name for v in visits} - {v.name for v in visits if v.failed}
            for stored in self._store.mail.folders(self._account):
                if stored.name in whole and stored.row not in rows:
                    self._outcome.erased += self._store.erasure.drop_folder(stored.row)
        for visit in visits:
            if visit.changes and not visit.failed:
                self._store.mail.finish_folder(visit.row, visit.state)

    def _has_lost_mail(self, visit: _Visit) -> bool:
        return bool(visit.changes and visit.changes.gone)

    def _has_changed(self, visit: _Visit) -> bool:
        with suppress(FolderError):
            return not visit.failed and visit.folder.open().state != visit.state
        return False

    def _stop_if_told(self) -> None:
        if not self._outcome.finished or self._stop():
            self._outcome.finished = False
            raise _StoppedError

    @contextmanager
    def _reporting(self, visit: _Visit) -> Iterator[None]:
        try:
            yield
        except FolderError as error:
            visit.failed = True
            self._outcome.problems.append(str(error))

    @cached_property
    def _bar(self) -> "tqdm[Never]":
        return self._cleanup.enter_context(progress_bar(self._account or "import", None))


def _record(home: Home, since: str, arrivals: list[Arrival]) -> list[tuple[str, Record | None]]:
    from iqe.daemon import jobs  # Loads the reader and the model, which only new mail needs.

    return jobs.record(home, since, arrivals)


def _date_reached(turn: Turn) -> float | None:
    """Go by the median of the last few messages, since some dates are wrong."""
    dates = []
    for _, raw in turn.arrivals[-5:]:
        if header := _DATE.search(raw, 0, 1 << 16):
            with suppress(ValueError, OverflowError, OSError):
                dates.append(parsedate_to_datetime(header[1].decode("latin-1")).timestamp())
    return median_low(dates) if dates else None
