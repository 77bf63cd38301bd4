"""The thread that keeps one account up to date, whatever happens to the others."""

import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.faults import PassingError
from iqe.daemon.health import DAY, health_of, note_problem
from iqe.daemon.home import Home
from iqe.daemon.live.backlog import Backlog
from iqe.daemon.live.bell import Bell
from iqe.daemon.live.faults import as_problem
from iqe.daemon.live.watch import Watch
from iqe.daemon.settings import Settings
from iqe.daemon.sync import sync_account
from iqe.daemon.workers import Workers

# A sync that has computed for this long leaves the rest to a process of its own.
OWN_SHARE_SECONDS = 2.0
SHARE_BESIDE_BACKLOG = 0.1  # Of that. New mail comes first, and the rest is the backlog's.
# The waits after the first, second... failure in a row.
PASSING_WAITS = (1, 2, 4, 8, 15, 30, 60, 120, 300)
LASTING_WAITS = (60, 240, 900, 3600)  # A server may lock an account whose logins keep failing.
STEADY_SECONDS = 60  # A connection that has lasted this long ends a row of failures.
MENDED_LOOK_SECONDS = 2

log = logging.getLogger(__name__)


def wait_after(error: IqeError, failures: int) -> float:
    """Return the seconds to wait. Chance keeps accounts on one server from knocking together."""
    passing = isinstance(error, PassingError)
    waits = PASSING_WAITS if passing else LASTING_WAITS
    seconds = waits[min(failures, len(waits)) - 1] * random.uniform(1, 1.2)
    return max(seconds, error.retry_after) if isinstance(error, PassingError) else seconds


class Follower(threading.Thread):
    def __init__(self, home: Home, account: Account, settings: Callable[[], Settings]) -> None:
        super().__init__(name=account.name, daemon=True)
        self.account = account
        self._home = home
        self._settings = settings
        self._bell = Bell()
        self._watch: Watch | None = None
        self._backlog: Backlog | None = None
        self._syncing = True
        self._failures = 0
        self._stopping = False
        self._roused = False

    @property
    def busy(self) -> bool:
        return self._syncing or self._backlog is not None

    def stop(self) -> None:
        self._stopping = True
        self._bell.ring()

    def nudge(self) -> None:
        """Make it look at the settings again."""
        self._bell.ring()

    def rouse(self) -> None:
        """Start afresh at once, as after a sleep, which no connection survives."""
        self._roused = True
        self.hang_up()
        self._bell.ring()

    def hang_up(self) -> None:
        if watch := self._watch:
            watch.hang_up()

    def run(self) -> None:
        while not self._stopping:
            if self._roused:
                self._roused, self._failures = False, 0
            began = time.monotonic()
            try:
                self._follow()
            except Exception as error:  # noqa: BLE001 - whatever it was, the account is tried again
                if time.monotonic() - began > STEADY_SECONDS + self._settings().poll_seconds:
                    self._failures = 0
                self._rest_after(as_problem(error))
        self._bell.close()

    def _ending(self) -> bool:
        return self._stopping or self._roused

    def _follow(self) -> None:
        try:
            with self._open() as watch:
                self._watch = watch
                self._keep_up(watch)
        finally:
            self._watch, self._syncing = None, False
            self._end_backlog()

    def _open(self) -> AbstractContextManager[Watch]:
        if self.account.path:
            from iqe.daemon.live.disk_watch import watching_disk

            return watching_disk(self.account, self._bell)
        from iqe.daemon.live.server_watch import watching_server

        health = health_of(self._home, self.account.name)
        if 0 < (left := (health.retry_at or 0) - time.time()) <= DAY and health.problem:
            raise PassingError(health.problem, retry_after=left)
        return watching_server(self.account, self._bell)

    def _keep_up(self, watch: Watch) -> None:
        self._sync(watch, everything=True)
        log.info("%s: following.", self.account.name)
        swept = time.monotonic()
        while not self._ending():
            settings = self._settings()
            if self._backlog:
                self._look_at(self._backlog)
                swept = time.monotonic()
            until_sweep = swept + 60 * settings.sweep_minutes - time.monotonic()
            if until_sweep <= 0:
                self._sync(watch, everything=True)
                swept = time.monotonic()
            elif watch.wait(min(settings.poll_seconds, until_sweep)) and not self._ending():
                self._sync(watch, everything=False)

    def _sync(self, watch: Watch, *, everything: bool) -> None:
        self._syncing = True
        # The backlog holds the account's lock, and new mail must not wait for it.
        had_backlog = self._end_backlog()
        watch.mark()
        share = OWN_SHARE_SECONDS * (SHARE_BESIDE_BACKLOG if had_backlog else 1)
        share_spent = time.thread_time() + share
        outcome = sync_account(
            self._home,
            self.account.name,
            client=watch.client,
            only=() if everything else watch.folders,
            stop=lambda: self._ending() or time.thread_time() > share_spent,
            workers=Workers(0),
        )
        if outcome.new or outcome.erased:
            log.info("%s: %d new, %d erased.", self.account.name, outcome.new, outcome.erased)
        if (had_backlog or not outcome.finished) and not self._ending():
            self._backlog = Backlog(self._home, self.account.name, self._bell)
        self._syncing = False

    def _look_at(self, backlog: Backlog) -> None:
        if backlog.exit_status is None:
            return
        self._backlog = None
        if backlog.exit_status:
            health = health_of(self._home, self.account.name)
            if health.problem and not health.passing:
                raise IqeError(health.problem)
            raise PassingError(
                health.problem or "A long sync was cut short, perhaps for want of memory."
            )
        log.info("%s: caught up.", self.account.name)

    def _end_backlog(self) -> bool:
        backlog, self._backlog = self._backlog, None
        if backlog:
            backlog.interrupt()
        return backlog is not None

    def _rest_after(self, problem: IqeError) -> None:
        if self._ending():
            return  # The fault was of our own making.
        name = self.account.name
        self._failures += 1
        seconds = wait_after(problem, self._failures)
        if self.account.path:  # No server minds, and a disk may be mounted at any moment.
            seconds = min(seconds, self._settings().poll_seconds)
        log.warning("%s: %s Next try in %.0f s.", name, problem, seconds)
        note_problem(self._home, name, problem)
        noted = health_of(self._home, name).problem
        deadline = time.monotonic() + seconds
        while not self._ending() and (left := deadline - time.monotonic()) > 0:
            self._bell.wait(min(left, MENDED_LOOK_SECONDS))
            if noted and not health_of(self._home, name).problem:
                return  # The user has mended it, and a `sync` of theirs went through.
