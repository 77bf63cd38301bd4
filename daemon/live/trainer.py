"""The process in which training runs in the background: `python -m … HOME asked|unasked`."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.live.training import Attempt, hindrance
from iqe.daemon.locks import lock
from iqe.daemon.settings import load_settings

LOOK_SECONDS = 15


def main(home: Home, *, asked: bool) -> None:
    with lock(home, "trainer"):
        signal.signal(signal.SIGTERM, lambda *_: _pause(home))
        print(flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads any more.
        if not asked:
            threading.Thread(target=_pause_when_hindered, args=[home], daemon=True).start()
        attempt = Attempt.last(home)
        try:
            attempt = replace(attempt, complete=_train(home))
        except (IqeError, OSError) as error:
            attempt = replace(attempt, problem=str(error))
        except Exception as error:  # noqa: BLE001 - its text may quote mail, so only its kind is told
            problem = f"It failed with {type(error).__name__}. Run `iqe-daemon train` to see why."
            attempt = replace(attempt, problem=problem)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        attempt.save(home)


def _train(home: Home) -> bool:
    from iqe.daemon.learning.train import lower_priority, train
    from iqe.daemon.pipeline import refresh_in_background

    lower_priority()
    outcome = train(home, load_settings(home).train_minutes)
    refresh_in_background(home)
    return outcome.finished


def _pause_when_hindered(home: Home) -> None:
    while True:
        time.sleep(LOOK_SECONDS)
        with suppress(IqeError):
            if hindrance(load_settings(home)):
                _pause(home)


def _pause(home: Home) -> None:
    """Training survives a kill at any moment, so there is nothing to wind down."""
    with suppress(OSError):
        replace(Attempt.last(home), paused=True).save(home)
    os._exit(0)


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])), asked=sys.argv[2] == "asked")
