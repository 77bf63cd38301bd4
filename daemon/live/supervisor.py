"""Keep the daemon in step with its home: a follower for each account, the door, and training."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.health import clear_problem, note_problem
from iqe.daemon.home import Home
from iqe.daemon.jobs import warm_up
from iqe.daemon.learning.shelf import active_name
from iqe.daemon.live.bell import Bell
from iqe.daemon.live.faults import as_problem
from iqe.daemon.live.follower import Follower
from iqe.daemon.live.memory import give_back
from iqe.daemon.live.status import DOOR
from iqe.daemon.live.training import stop_training, train_if_due
from iqe.daemon.pipeline import refresh_in_background
from iqe.daemon.settings import Settings, load_settings
from iqe.daemon.store import open_store
from iqe.daemon.thunderbird.door import open_door
from iqe.daemon.thunderbird.pairing import Pairing

TICK_SECONDS = 2.0
RETRY_SECONDS = 10
LULL_SECONDS = 600
FAREWELL_SECONDS = 2

log = logging.getLogger(__name__)


class Supervisor(threading.Thread):
    def __init__(self, home: Home) -> None:
        super().__init__(name="supervisor", daemon=True)
        self._home = home
        self._bell = Bell()
        self._stopping = False
        self._settings = Settings()
        self._followers: dict[str, Follower] = {}
        self._store_inode = 0
        self._model = ""
        self._door = ExitStack()
        self._door_port: int | None = None
        self._next_lull = 0.0

    def run(self) -> None:
        home = self._home
        duties = [
            _Duty(self._read_settings, home.settings),
            _Duty(self._tend_door, Pairing(home).path),
            _Duty(self._tend_model, home.models),  # First, or each follower would load a copy.
            _Duty(self._tend_accounts, home.database, Path(f"{home.database}-wal")),
        ]
        while not self._stopping:
            for duty in duties:
                duty.do_if_changed()
            self._use_lull()
            self._bell.wait(TICK_SECONDS)
        self._door.close()
        self._bell.close()

    def rouse(self) -> None:
        for follower in list(self._followers.values()):
            follower.rouse()

    def stop(self) -> None:
        """Let each follower log out, but wait for none that is stuck."""
        self._stopping = True
        self._bell.ring()
        followers = list(self._followers.values())
        for follower in followers:
            follower.stop()
        _join([self, *followers])
        for follower in followers:
            follower.hang_up()
        _join(list(followers))
        stop_training()

    def _read_settings(self) -> None:
        self._settings = load_settings(self._home)
        self._next_lull = 0
        for follower in self._followers.values():
            follower.nudge()

    def _tend_door(self) -> None:
        pairing = Pairing(self._home)
        port = pairing.port() if pairing.wanted() else None
        if port == self._door_port:
            return
        self._door.close()
        self._door_port = None
        if port is not None:
            try:
                self._door.enter_context(open_door(self._home))
            except IqeError as error:
                note_problem(self._home, DOOR, error)
                raise
            log.info("The door is open on port %d.", port)
        self._door_port = port
        clear_problem(self._home, DOOR)

    def _tend_accounts(self) -> None:
        with open_store(self._home) as store:
            accounts = {account.name: account for account in store.accounts.all()}
        for name, follower in list(self._followers.items()):
            if accounts.get(name) != follower.account:
                log.info("%s: %s.", name, "changed" if name in accounts else "removed")
                self._followers.pop(name).stop()
        if self._store_inode != (inode := self._home.database.stat().st_ino):
            self._store_inode = inode
            self.rouse()  # The store was rebuilt, and has to be filled again.
        for name, account in accounts.items():
            if name not in self._followers and not self._stopping:
                self._followers[name] = Follower(self._home, account, lambda: self._settings)
                self._followers[name].start()

    def _tend_model(self) -> None:
        if (model := active_name(self._home)) != self._model:
            warm_up(self._home)
            refresh_in_background(self._home)
            log.info("%s serves.", model)
            self._model = model

    def _use_lull(self) -> None:
        if any(follower.busy for follower in self._followers.values()):
            self._next_lull = 0  # Mail is coming in: look as soon as it is all there.
        elif time.monotonic() >= self._next_lull and not self._stopping:
            self._next_lull = time.monotonic() + LULL_SECONDS
            if train_if_due(self._home):
                log.info("Training has started.")
            give_back()


class _Duty:
    """Work that is due when one of its files changes, and again a while after it has failed."""

    def __init__(self, work: Callable[[], None], *paths: Path) -> None:
        self._work = work
        self._paths = paths
        self._stamps: object = None
        self._problem = ""
        self._retry_at = 0.0

    def do_if_changed(self) -> None:
        stamps = [stamp(path) for path in self._paths]
        if stamps == self._stamps and not (self._problem and time.monotonic() >= self._retry_at):
            return
        self._stamps = stamps
        try:
            self._work()
        except Exception as error:  # noqa: BLE001 - the other duties go on
            if self._problem != (problem := str(as_problem(error))):
                log.warning("%s", problem)
            self._problem, self._retry_at = problem, time.monotonic() + RETRY_SECONDS
        else:
            self._problem = ""


def stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _join(threads: list[threading.Thread]) -> None:
    deadline = time.monotonic() + FAREWELL_SECONDS
    for thread in threads:
        if thread.is_alive():
            thread.join(max(deadline - time.monotonic(), 0))
