"""Time the bridge on messages that it has never seen, alone and beside the heavy jobs.

    pip install email-reply-parser sumy
    python benchmarks/bridge.py STORED.mbox.xz... UNSEEN.mbox.xz

The stored lists are imported, trained on and fed; the last is asked for. Cold is from starting the
bridge's process to its first reply. The peer, from summarizing.py, works in memory, with no frames.
"""

import argparse
import base64
import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from summarizing import PROGRAM, peer, time_each

from iqe.daemon.sources.files import raw_messages
from iqe.daemon.thunderbird.frames import read_frames, write_frame

ASKED = 200
COLD_STARTS = 3
FED_AT_ONCE = 10


class Bridge:
    def __init__(self, home: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "iqe.daemon.thunderbird.bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"IQE_HOME": str(home)},
        )
        assert self._process.stdout
        self._replies = read_frames(self._process.stdout)
        self._ids = count()
        self.waiting: set[int] = set()

    def send(self, kind: str, **fields: object) -> int:
        assert self._process.stdin
        number = next(self._ids)
        request = {"version": 1, "id": number, "type": kind, **fields}
        write_frame(self._process.stdin, json.dumps(request).encode())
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


def measure(label: str, home: Path, unseen: list[bytes], fed: list[bytes] | None = None) -> None:
    colds, warms = [], []
    for raw in unseen[:COLD_STARTS]:
        start = time.perf_counter()
        with closing(Bridge(home)) as bridge:
            bridge.summarize(raw)
            colds.append(time.perf_counter() - start)
    supply = enumerate(fed or [])
    with closing(Bridge(home)) as bridge:
        bridge.summarize(unseen[0])
        for raw in unseen[COLD_STARTS:]:
            if fed and not bridge.waiting:
                batch = islice(supply, FED_AT_ONCE)
                messages = [{"key": str(k), "raw": base64.b64encode(m).decode()} for k, m in batch]
                bridge.send("feed", folder="Inbox", messages=messages)
            start = time.perf_counter()
            bridge.summarize(raw)
            warms.append(time.perf_counter() - start)
    median, slow = np.percentile(warms, [50, 95]) * 1000
    print(f"{label:20} cold {np.median(colds):.2f} s, median {median:.1f} ms, 95th {slow:.1f} ms")


@contextmanager
def beside(home: Path, *arguments: str | Path, head_start: float) -> Iterator[None]:
    job = psutil.Popen([PROGRAM, "--home", home, *arguments], stdout=subprocess.DEVNULL)
    time.sleep(head_start)
    try:
        yield
        assert job.poll() is None, f"`{arguments[0]}` ended too soon. Name more mail to store."
    finally:
        for process in (*job.children(recursive=True), job) if job.poll() is None else ():
            process.kill()
        job.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stored", type=Path, nargs="+")
    parser.add_argument("unseen", type=Path)
    options = parser.parse_args()
    logging.getLogger("mailparser").setLevel(logging.ERROR)
    unseen = list(islice(raw_messages(options.unseen), ASKED))
    time_each("peer", peer, unseen)
    with TemporaryDirectory() as folder:
        home, synced = Path(folder, "home"), Path(folder, "synced")
        first = options.stored[0]
        subprocess.run([PROGRAM, "--home", home, "import", first], check=True)
        measure("alone", home, unseen)
        with beside(synced, "import", *options.stored, head_start=2):
            measure("during a sync", synced, unseen)
        with beside(home, "train", head_start=15):
            measure("during training", home, unseen)
        measure("during a feed", Path(folder, "fed"), unseen, list(raw_messages(first)))


if __name__ == "__main__":
    main()
