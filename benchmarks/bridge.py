"""Time the bridge on messages that it has never seen, alone and beside the heavy jobs.

    pip install email-reply-parser sumy
    python benchmarks/bridge.py STORED.mbox.xz... UNSEEN.mbox.xz [--stored 3000] [--synced 20000]

The stored lists are imported, trained on, fed and synced; the last is asked for. Cold is from the
start of the bridge's process to its first reply. The peer, from summarizing.py, has no frames.
"""

import argparse
import base64
import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast

import numpy as np
from scaled_mail import PROGRAM, compile_package, run_quietly, sample, serving
from summarizing import peer, time_each

from iqe.daemon.home import Home
from iqe.daemon.thunderbird.frames import read_frames, write_frame
from support.mailboxes import sql, write_mbox

ASKED = 200
COLD_STARTS = 5
WORKING_AFTER = 600  # Messages. By then a sync keeps every core busy.
FED_AT_ONCE = 10
READING_SECONDS = 2  # Between the first message and the next.


class Bridge:
    def __init__(self, home: Home) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "iqe.daemon.thunderbird.bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"IQE_HOME": str(home.path)},
        )
        self._replies = read_frames(cast(BinaryIO, self._process.stdout))
        self._ids = count()
        self.waiting: set[int] = set()

    def send(self, kind: str, **fields: object) -> int:
        number = next(self._ids)
        request = {"version": 1, "id": number, "type": kind, **fields}
        write_frame(cast(BinaryIO, self._process.stdin), json.dumps(request).encode())
        self.waiting.add(number)
        return number

    def summarize(self, raw: bytes) -> None:
        number = self.send("summarize", raw=base64.b64encode(raw).decode())
        while number in self.waiting:
            reply = json.loads(next(self._replies) or b"")
            assert "error" not in reply, reply
            self.waiting.remove(reply["id"])

    def close(self) -> None:
        self._process.communicate()


def measure(label: str, home: Home, unseen: list[bytes], fed: list[bytes] | None = None) -> None:
    colds, warms = [], []
    for raw in unseen[:COLD_STARTS]:
        start = time.perf_counter()
        with closing(Bridge(home)) as bridge:
            bridge.summarize(raw)
            colds.append(time.perf_counter() - start)
    supply = enumerate(fed or [])
    with closing(Bridge(home)) as bridge:
        bridge.summarize(unseen[0])
        time.sleep(READING_SECONDS)
        for raw in unseen[COLD_STARTS:]:
            if fed and not bridge.waiting:
                batch = islice(supply, FED_AT_ONCE)
                messages = [{"key": str(k), "raw": base64.b64encode(m).decode()} for k, m in batch]
                bridge.send("feed", folder="Inbox", messages=messages)
            start = time.perf_counter()
            bridge.summarize(raw)
            warms.append(time.perf_counter() - start)
    median, slow, worst = np.percentile(warms, [50, 95, 100]) * 1000
    print(
        f"{label:20} cold: median {np.median(colds):.2f} s, worst {max(colds):.2f} s;"
        f" warm: median {median:.1f} ms, 95th {slow:.1f} ms, worst {worst:.0f} ms",
        flush=True,
    )


@contextmanager
def beside(home: Home, command: str, is_at_work: Callable[[], object]) -> Iterator[None]:
    job = subprocess.Popen([PROGRAM, "--home", home.path, command], stdout=subprocess.DEVNULL)
    try:
        while job.poll() is None and not is_at_work():
            time.sleep(0.2)
        yield
        if job.poll() is not None:
            sys.exit(f"`{command}` ended too soon, so that row is void. Give it more mail.")
    finally:
        job.kill()  # Its workers end with it.
        job.wait()


def count_of(home: Home) -> int:
    return int(sql(home, "SELECT count(*) FROM messages")[0][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, nargs="+")
    parser.add_argument("unseen", type=Path)
    parser.add_argument("--stored", type=int, default=3000, help="messages to train on")
    parser.add_argument("--synced", type=int, default=20_000, help="messages on the server")
    options = parser.parse_args()
    logging.getLogger("mailparser").setLevel(logging.ERROR)
    compile_package()
    unseen = sample([options.unseen], ASKED)
    messages = sample(options.archives, options.stored + options.synced)
    stored, synced = messages[: options.stored], messages[options.stored :]
    time_each("peer", peer, unseen)
    with TemporaryDirectory() as name, serving(folder := Path(name), synced) as server:
        home = Home(folder / "home")
        run_quietly(home, "import", write_mbox(folder / "mbox", stored))
        measure("alone", home, unseen)
        with beside(home, "train", lambda: any(home.models.glob("checkpoint*"))):
            measure("during training", home, unseen)
        run_quietly(home, "account", "add", "imap", *server.account_options())
        with beside(home, "sync", lambda: count_of(home) > len(stored) + WORKING_AFTER):
            measure("during a sync", home, unseen)
        measure("during a feed", Home(folder / "fed"), unseen, messages)


if __name__ == "__main__":
    main()
