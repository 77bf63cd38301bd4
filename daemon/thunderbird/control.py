"""The requests behind the options page: the daemon's state, training and its report card."""

import json
import subprocess
import sys

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf
from iqe.daemon.live.status import status_of
from iqe.daemon.live.training import start_training
from iqe.daemon.thunderbird.protocol import Reply, Request

_COMMAND = [sys.executable, "-P", "-c", "from iqe.cli import main; main()"]


def status(home: Home, _request: Request) -> Reply:
    facts = status_of(home)
    return {
        "status": facts,
        "feed": not facts["accounts"],
        "training": facts["training"],
        "can_roll_back": shelf.can_roll_back(home),
    }


def report(home: Home, _request: Request) -> Reply:
    return {"report": json.loads(_run(home, "evaluate", "--json"))}


def train(home: Home, _request: Request) -> Reply:
    return {"started": start_training(home)}


def rollback(home: Home, _request: Request) -> Reply:
    _run(home, "model", "rollback")
    return {"model": shelf.active_name(home)}


def _run(home: Home, *arguments: str) -> bytes:
    """Judging models reads much of the store: a process of its own gives that memory back."""
    done = subprocess.run(
        [*_COMMAND, *arguments, "--home", str(home.path)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if not last_line.startswith("Error: "):
            last_line = f"Run iqe-daemon {' '.join(arguments)} to see why it failed."
        raise IqeError(last_line.removeprefix("Error: "))
    return done.stdout
