"""The daemon's process: one to a home, with a log, until it is told to stop."""

import logging
import signal
import sys
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.live.bell import Bell
from iqe.daemon.live.memory import share_one_heap
from iqe.daemon.live.supervisor import Supervisor, stamp
from iqe.daemon.locks import GLANCE_SECONDS, lock
from iqe.daemon.settings import write_template
from iqe.daemon.terminal import printable

TICK_SECONDS = 2
SLEEP_SECONDS = 10  # A tick that comes this late means that the machine has slept.
LOG_BYTES = 1 << 18
INSTALLED = Path(__file__).with_name("__init__.py")  # Each installation writes it anew.

log = logging.getLogger(__package__)


class _OneSafeLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def run(home: Home, *, wait: bool = False) -> None:
    """Run until SIGTERM or Ctrl-C. With `wait`, take over when another daemon ends."""
    home.create()
    try:
        held = lock(home, "daemon").acquire(
            timeout=-1 if wait else GLANCE_SECONDS, poll_interval=TICK_SECONDS if wait else 0.05
        )
    except TimeoutError:
        raise IqeError(
            f"A daemon runs for {home.path} already. See `iqe-daemon status`, or stop it first."
        ) from None
    with held:
        with suppress(OSError):
            write_template(home)
        _open_log(home)
        _supervise(home)


def _supervise(home: Home) -> None:
    bell = Bell()
    signals = []

    def on_signal(number: int, _frame: object) -> None:
        signals.append(number)
        bell.ring()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    log.info("Running for %s.", home.path)
    share_one_heap()
    supervisor = Supervisor(home)
    supervisor.start()
    try:
        # The wall clock, since the monotonic one stands still in sleep on Linux and macOS.
        ticked = time.time()
        installed = stamp(INSTALLED)
        while not signals:
            if not supervisor.is_alive():
                raise IqeError(f"The daemon cannot go on. See {home.log}, and start it again.")
            if stamp(INSTALLED) != installed:  # Old and new code must not meet in one process.
                raise IqeError("iqe-daemon was upgraded. Start it again; a service does so itself.")
            bell.wait(TICK_SECONDS)
            before, ticked = ticked, time.time()
            if ticked - before > SLEEP_SECONDS:
                log.info("Woke up.")
                supervisor.rouse()
    finally:
        supervisor.stop()
        log.info("Stopped.")


def _open_log(home: Home) -> None:
    logging.raiseExceptions = False  # A full disk must not stop the daemon.
    handlers: list[logging.Handler] = [
        RotatingFileHandler(home.log, "a", LOG_BYTES, 1, "utf-8", delay=True)
    ]
    if sys.stderr:  # A Windows task has none.
        handlers.append(logging.StreamHandler())
    for handler in handlers:
        handler.setFormatter(_OneSafeLine("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        log.addHandler(handler)
    log.setLevel(logging.INFO)
