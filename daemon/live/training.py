"""When training starts by itself. The work is `trainer`'s, in a process that exits."""

import json
import sqlite3
import subprocess
import sys
import threading
import time
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.locks import is_held, lock
from iqe.daemon.settings import Settings, load_settings
from iqe.daemon.store import open_store

FORMAT = 1
NO_TORCH = "Training needs torch and onnx. Install iqe-daemon with the extra [train]."

_started: list[subprocess.Popen[bytes]] = []


@dataclass(frozen=True)
class Attempt:
    """The last run that `trainer` began. It is written first, so that a crash counts too."""

    began: float = 0
    pairs: int = 0
    complete: bool = True  # Nothing more can be learned from those pairs.
    paused: bool = False  # It was told to stop, and may go on at once.
    problem: str = ""

    @classmethod
    def last(cls, home: Home) -> "Attempt":
        try:
            saved = json.loads(_path(home).read_bytes())
            return cls(**{name: type(usual)(saved[name]) for name, usual in _USUAL.items()})
        except (OSError, ValueError, LookupError, TypeError):
            return cls()

    def save(self, home: Home) -> None:
        write_atomically(_path(home), json.dumps({"format": FORMAT, **asdict(self)}).encode())

    def calls_for_another(self, pairs: int, now: float, settings: Settings) -> bool:
        grown = abs(pairs - self.pairs) >= settings.train_after_pairs
        # A clock that was set back must not put training off for years.
        rested = abs(now - self.began) >= 3600 * settings.train_every_hours
        doubled = grown and pairs >= 2 * self.pairs
        return self.paused or doubled or (rested and (grown or not self.complete))


_USUAL = asdict(Attempt(began=0.0))


def is_training(home: Home) -> bool:
    return any(
        (home.path / f"{job}.lock").exists() and is_held(home, job) for job in ("trainer", "train")
    )


def can_train() -> bool:
    return bool(find_spec("torch") and find_spec("onnx"))


def on_battery() -> bool:
    import psutil

    try:
        battery = psutil.sensors_battery()
    except (AttributeError, OSError):  # Some systems cannot tell.
        return False
    return battery is not None and battery.power_plugged is False


def hindrance(settings: Settings) -> str | None:
    """Return why no training would start by itself now."""
    if not settings.train_automatically:
        return "train_automatically is off in the settings."
    if not can_train():
        return NO_TORCH
    if not settings.train_on_battery and on_battery():
        return "It waits for mains power, unless train_on_battery is set."
    return None


def train_if_due(home: Home) -> bool:
    """Start training if the settings allow it and there is enough new mail."""
    try:
        settings = load_settings(home)
        if hindrance(settings) or not home.database.exists():
            return False
        with open_store(home) as store:
            pairs = store.counts().pairs
        due = Attempt.last(home).calls_for_another(pairs, time.time(), settings)
        return due and _start(home, pairs, "unasked")
    except (IqeError, OSError, sqlite3.Error):
        return False  # `status` names each of these.


def start_training(home: Home) -> bool:
    """Start training now, in a process that outlives this one. False if a run is under way."""
    if not can_train():
        raise IqeError(NO_TORCH)
    with open_store(home) as store:
        pairs = store.counts().pairs
    return _start(home, pairs, "asked")


def stop_training() -> None:
    """Pause the runs that this process started. They go on from their checkpoints."""
    for process in _started:
        process.terminate()


def _start(home: Home, pairs: int, why: str) -> bool:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with lock(home, "trainer-start"):
        if is_training(home):
            return False
        Attempt(time.time(), pairs, complete=False).save(home)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "iqe.daemon.live.trainer", str(home.path), why],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
        _started[:] = [process]
        threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.
        assert process.stdout
        with process.stdout as output:
            return bool(output.readline())  # It holds its lock now.


def _path(home: Home) -> Path:
    return home.path / "training.json"
