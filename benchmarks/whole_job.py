"""Time the whole job on an mbox that is served by a real Dovecot.

    python benchmarks/whole_job.py LIST.mbox.xz [--first N] [--train] [--home DIR]

Each step is a whole `iqe-daemon` process.
"""

import argparse
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from iqe.daemon.home import Home
from iqe.daemon.sources.files import raw_messages

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.dovecot import Dovecot

PROGRAM = Path(sys.executable).with_name("iqe-daemon")


def step(home: Home, label: str, *arguments: str) -> None:
    start = time.perf_counter()
    subprocess.run([PROGRAM, "--home", home.path, *arguments], check=True)
    print(f"== {label}: {time.perf_counter() - start:.1f} s\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbox", type=Path)
    parser.add_argument("--first", type=int, help="use only this many messages")
    parser.add_argument("--train", action="store_true", help="also train, which needs torch")
    parser.add_argument("--home", type=Path, help="a new folder in which to keep the result")
    options = parser.parse_args()

    with TemporaryDirectory() as scratch, Dovecot() as server:
        home = Home.locate(options.home or Path(scratch))
        server.deliver(islice(raw_messages(options.mbox), options.first))
        flags = server.flags()
        print(f"{len(flags):,} messages on the server", flush=True)
        step(home, "account add", "account", "add", "list", *server.account_options())
        step(home, "first sync", "sync")
        step(home, "second sync", "sync")
        if options.train:
            step(home, "train", "train")
            step(home, "summarize again", "refresh")
        step(home, "status", "status")
        print(f"Store: {home.database.stat().st_size / 1e6:.1f} MB")
        if server.flags() != flags:
            sys.exit("Flags on the server changed.")
        print("Flags on the server are unchanged.")


if __name__ == "__main__":
    main()
