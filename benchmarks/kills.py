"""Kill `iqe-daemon` at random moments, and compare the store with that of an undisturbed run.

    python benchmarks/kills.py [LIST.mbox.xz] [--messages 1000] [--kills 50 25 25] [--seed 0]

There are three steps: a first sync, a sync after moves, deletions and new mail, and training with
the renewal of the summaries. A series starts from the undisturbed home before a step, kills the
step up to five times, lets it end, and compares every row but for its number. Moments are counted
in the command's own CPU time, so that a busy machine does not move the kills to its start.

With no archive the mail is invented, with a habit to learn, so that training ends in a promotion.
"""

import argparse
import json
import math
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from scaled_mail import PROGRAM, Dovecot, compile_package, run_quietly, sample

from iqe.daemon.home import Home
from iqe.daemon.learning.outcome import last_run
from iqe.daemon.learning.shelf import active_name, base_name
from iqe.daemon.locks import lock
from iqe.daemon.store import open_store
from support.planted import planted_mbox

KILLS_IN_A_SERIES = 5
LATEST_KILL = 0.6  # Of the undisturbed time. What a killed run has done brings the end nearer.
TRAIN = ("train", "--minutes", "1000")  # A run that the clock ends is like no other.

_NAME = "(SELECT identity FROM messages AS named WHERE named.id = {})"
ROWS = {
    "messages": "identity, message_id, sender, moment, reader, model, reason, severed, {parent}",
    "texts": "{message}, reading",
    "summaries": "{message}, sentences",
    "pairs": "{reply}, post_id, quoted, recovered",
    "places": "(SELECT name FROM folders WHERE id = folder), key, {message}",
    "folders": "account, name, validity, sent, state",
    "thread_keys": "key, sought, moment, {message}",
    "labels": "{message}, sentence, important",
    "parked_labels": "identity, sentence_hash, important",
    "unlinked": "{message}",
    "message_totals WHERE count": "*",
    "pair_totals": "*",
}


def contents(home: Home) -> dict[str, object]:
    found: dict[str, object] = {}
    with closing(sqlite3.connect(home.database)) as connection:
        for table, columns in ROWS.items():
            names = {c: _NAME.format(f"row.{c}") for c in ("parent", "message", "reply")}
            source = table.replace(" ", " AS row ", 1) if " " in table else f"{table} AS row"
            rows = connection.execute(f"SELECT {columns.format(**names)} FROM {source}")
            found[table] = sorted(map(repr, rows))
        found["integrity"] = connection.execute("PRAGMA integrity_check").fetchall()
    if active_name(home) == base_name():  # Then no row tells what training came to.
        found["gate"] = (last_run(home) or {}).get("gate")
    return found


@dataclass
class Fuse:
    """Runs commands until they have computed for so long."""

    seconds: float = math.inf
    burnt: float = 0

    def run(self, home: Home, *arguments: str) -> bool:
        """Run a command, and tell whether it was killed."""
        before = self.burnt
        command = [str(PROGRAM), "--home", str(home.path), *arguments]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            self.burnt = before + sum(process.cpu_times()[:2])
            if self.burnt >= self.seconds:
                process.kill()
                process.wait()
            time.sleep(0.02)
        if process.returncode not in (0, -signal.SIGKILL):
            sys.exit(f"`{arguments[0]}` failed.")
        return bool(process.returncode)


def syncing(home: Home, fuse: Fuse) -> bool:
    return fuse.run(home, "sync")


def training(home: Home, fuse: Fuse) -> bool:
    """Whoever finds the new model serving does not train again."""
    # The lock sends away the refresh that `train` starts, so that this one can be killed.
    with lock(home, "refresh"):
        if active_name(home) == base_name() and fuse.run(home, *TRAIN):
            return True
    return fuse.run(home, "refresh")


def disturb(
    name: str,
    step: Callable[[Home, Fuse], bool],
    home: Home,
    kills: int,
    generator: random.Random,
) -> int:
    """Take the step on the home, and on copies with kills. Return the series that differed."""
    before = shutil.copytree(home.path, home.path.with_name(f"before {name}"))
    step(home, whole := Fuse())
    duration, expected = whole.burnt, contents(home)
    print(f"{name}: {duration:.0f} s of CPU undisturbed", flush=True)
    done = series = wrong = 0
    while done < kills:
        series += 1
        copy = Home(shutil.copytree(before, home.path.with_name(f"{name} {series}")))
        for _ in range(min(KILLS_IN_A_SERIES, kills - done)):
            if not step(copy, Fuse(generator.uniform(0, LATEST_KILL * duration))):
                break
            done += 1
        else:
            step(copy, Fuse())
        found = contents(copy)
        if differing := [table for table in expected if found.get(table) != expected[table]]:
            wrong += 1
        verdict = f"differs in {', '.join(differing)}" if differing else "the same"
        print(f"  series {series}, {done} kills so far: {verdict}", flush=True)
    print(f"{name}: {done} kills in {series} series, of which {wrong} differ", flush=True)
    return wrong


def label_some(home: Home) -> None:
    with open_store(home) as store:
        for reading in list(store.recent_readings(10**6))[::50]:
            store.labels.save(reading.identity, [s.text for s in reading.sentences[:1]], True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, nargs="*")
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--kills", type=int, nargs=3, default=[50, 25, 25], help="for each step")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    compile_package()
    generator = random.Random(options.seed)
    first, kills = options.messages * 2 // 3, options.kills

    with TemporaryDirectory() as scratch, Dovecot() as server:
        archives = options.archives or [planted_mbox(Path(scratch, "mbox"), options.messages)]
        messages = sample(archives, options.messages)
        home = Home(Path(scratch, "home"))
        run_quietly(home, "account", "add", "list", *server.account_options())
        server.deliver(messages[:first])
        wrong = disturb("first sync", syncing, home, kills[0], generator)

        label_some(home)
        uids = generator.sample(range(1, first + 1), first // 4)
        server.move(*uids[::2], to="Archive")
        server.delete(*uids[1::2])
        server.deliver(messages[first:])
        wrong += disturb("later sync", syncing, home, kills[1], generator)
        wrong += disturb("training", training, home, kills[2], generator)
        facts = last_run(home) or {}
        print("Training:", json.dumps({key: facts.get(key) for key in ("outcome", "steps")}))
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
