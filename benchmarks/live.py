"""Measure the running daemon against a real Dovecot: how soon it summarizes, and what idling costs.

    python benchmarks/live.py LIST.mbox.xz... [--messages N] [--idle SECONDS]

The daemon has its default settings but for training, and follows an IMAP account, a Maildir and an
mbox. The peer is a bare IMAPClient process in IDLE, which only hears that mail has come.
"""

import argparse
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from scaled_mail import PROGRAM, Dovecot, compile_package, run_quietly, sample, serving

from iqe.daemon.home import Home
from support.mailboxes import mail, write_maildir, write_mbox

ARRIVALS = 20
PATIENCE_SECONDS = 120
PEER = """
import sys, time, imapclient
client = imapclient.IMAPClient(sys.argv[1], int(sys.argv[2]), ssl=False)
client.login(sys.argv[3], sys.argv[4])
client.select_folder("INBOX", readonly=True)
client.idle()
print(flush=True)
while True:
    if any(b"EXISTS" in news for news in client.idle_check(60)):
        print(time.time(), flush=True)
"""

numbers = count()


def wait_until(condition: Callable[[], object]) -> float:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"The daemon did nothing for {PATIENCE_SECONDS} s.")
        time.sleep(0.01)
    return time.time()


def stored(home: Home, where: str) -> bool:
    with closing(sqlite3.connect(home.database, timeout=60)) as db:
        query = f"SELECT 1 FROM messages WHERE reason IS NULL AND {where} LIMIT 1"
        return bool(db.execute(query).fetchone())


def arrival(home: Home, deliver: Callable[[bytes], object]) -> tuple[float, float]:
    """Return when a message had been delivered, and how much later its summary was stored."""
    time.sleep(1)
    name = f"arrival{next(numbers)}"
    deliver(mail(name))
    delivered = time.time()
    summarized = wait_until(lambda: stored(home, f"message_id = '{name}@example.org'"))
    return delivered, summarized - delivered


def report(label: str, seconds: list[float]) -> None:
    spread = f"median {median(seconds):.2f} s, worst {max(seconds):.2f} s of {len(seconds)}"
    print(f"{label}: {spread}", flush=True)


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    """Count its children too, both living and ended."""
    return sum(sum(member.cpu_times()[:4]) for member in family(process))


def megabytes(process: psutil.Process) -> float:
    return sum(member.memory_info().rss for member in family(process)) / 1e6


def idle(processes: dict[str, psutil.Process], seconds: float) -> None:
    before = {label: cpu_seconds(process) for label, process in processes.items()}
    time.sleep(seconds)
    for label, process in processes.items():
        share = (cpu_seconds(process) - before[label]) / seconds
        memory = megabytes(process)
        print(f"{label}, idle for {seconds:.0f} s: {memory:.0f} MB, {share:.3%} of a core")


@contextmanager
def running(*command: str | Path) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def started(home: Home) -> Iterator[psutil.Process]:
    home.settings.write_text("train_automatically = false\n")
    with running(PROGRAM, "--home", home.path, "run") as process:
        yield psutil.Process(process.pid)


@contextmanager
def following(home: Home) -> Iterator[psutil.Process]:
    with started(home) as daemon:
        wait_until(lambda: is_following(home))
        yield daemon


def is_following(home: Home) -> bool:
    return home.log.exists() and "imap: following" in home.log.read_text("utf-8")


def has_children(daemon: psutil.Process) -> bool:
    """Look for some seconds, since new mail interrupts the process of a long sync."""
    seen = False
    for _ in range(10):
        time.sleep(0.5)
        seen |= bool(daemon.children())
    return seen


def first_sync(home: Home, server: Dovecot, daemon: psutil.Process) -> None:
    began = daemon.create_time()
    print(
        f"First summary: {wait_until(lambda: stored(home, 'true')) - began:.1f} s after the start"
    )
    wait_until(lambda: is_following(home))
    delays: list[float] = []
    while has_children(daemon):
        if len(delays) < ARRIVALS // 4:
            delays.append(arrival(home, server.append)[1])
    if delays:
        report("Arrival to summary, IMAP, during the first sync", delays)


def measure(scratch: Path, server: Dovecot, idle_seconds: float) -> None:
    home = Home(scratch / "home")
    maildir = write_maildir(scratch / "maildir", [])
    mbox = write_mbox(scratch / "spool/mbox", [])
    accounts = {"imap": server.account_options(), "maildir": ["--path", maildir]}
    for name, options in (accounts | {"mbox": ["--path", mbox]}).items():
        run_quietly(home, "account", "add", name, *options)

    def into_maildir(raw: bytes) -> None:
        (draft := maildir / "tmp" / str(next(numbers))).write_bytes(raw)
        draft.rename(maildir / "new" / draft.name)

    def into_mbox(raw: bytes) -> None:
        with mbox.open("ab") as file:
            file.write(write_mbox(scratch / "one", [raw]).read_bytes())

    login = [server.host, str(server.port), server.user, server.password]
    with started(home) as daemon:
        first_sync(home, server, daemon)
        with running(sys.executable, "-c", PEER, *login) as peer:
            assert peer.stdout
            peer.stdout.readline()
            ours, theirs = [], []
            for _ in range(ARRIVALS):
                delivered, delay = arrival(home, server.append)
                ours.append(delay)
                theirs.append(float(peer.stdout.readline()) - delivered)
            report("Arrival to summary, IMAP", ours)
            report("Arrival to the peer's hearing of it", theirs)
            for label, deliver in (("Maildir", into_maildir), ("mbox", into_mbox)):
                delays = [arrival(home, deliver)[1] for _ in range(ARRIVALS)]
                report(f"Arrival to summary, {label}", delays)
            time.sleep(2)
            idle({"Daemon": daemon, "Peer": psutil.Process(peer.pid)}, idle_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mboxes", type=Path, nargs="+")
    parser.add_argument("--messages", type=int, default=20_000, help="in the server's inbox")
    parser.add_argument("--idle", type=float, default=600, help="600 takes in one sweep")
    options = parser.parse_args()

    compile_package()
    messages = sample(options.mboxes, options.messages)
    with TemporaryDirectory() as scratch, serving(Path(scratch), messages) as server:
        measure(Path(scratch), server, options.idle)


if __name__ == "__main__":
    main()
