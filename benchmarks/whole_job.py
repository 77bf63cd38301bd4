"""Time whole `iqe-daemon` processes on a small and a large mailbox, beside mbsync and notmuch.

    python benchmarks/whole_job.py LIST.mbox.xz... [--messages 20000] [--times 10]
                                                  [--keep DIR [--prepare]]

The large mailbox holds `--times` copies of the small one. Dovecot serves both over TLS.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from live import arrival, following, megabytes, report
from scaled_mail import PROGRAM, Dovecot, compile_package, run_quietly, sample, serving, text_bytes

from iqe.daemon.home import Home

REPEATS = 11
ARRIVALS = 5
SAMPLING_SECONDS = 0.5
USEFUL = 100  # The newest messages that make an inbox useful.

MBSYNC = """\
IMAPAccount server
Host {server.host}
Port {server.tls_port}
User {server.user}
Pass {server.password}
AuthMechs PLAIN
SSLType IMAPS
CertificateFile {server.root}/server.pem
Timeout 600

IMAPStore far
Account server

MaildirStore near
Inbox {mail}/INBOX

Channel inbox
Far :far:
Near :near:
Sync Pull
Create Near
SyncState *
"""

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0  # The peak of the resident memory of all its processes together.
    useful_after: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


def watch(command: Command, home: Home | None = None) -> Cost:
    cost, start, before = Cost(), time.perf_counter(), os.times()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while not cost.seconds:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            cost.megabytes = max(cost.megabytes, sum(p.memory_info().rss for p in family) / 1e6)
        if home and not cost.useful_after and ask(home, "count(*)") >= USEFUL:
            cost.useful_after = time.perf_counter() - start
        with suppress(psutil.TimeoutExpired):
            if process.wait(SAMPLING_SECONDS):
                sys.exit(f"{command[0]} failed.")
            cost.seconds = time.perf_counter() - start
    cost.cpu_seconds = sum(os.times()[2:4]) - sum(before[2:4])
    return cost


def ask(home: Home, figure: str) -> int:
    with closing(sqlite3.connect(home.database)) as connection:
        return int(connection.execute(f"SELECT {figure} FROM messages").fetchone()[0])


def medians(*commands: Command) -> list[float]:
    """The commands take turns, so that a busy moment costs each the same."""

    def seconds(command: Command) -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    rounds = [list(map(seconds, commands)) for _ in range(REPEATS)]
    return [median(column) for column in zip(*rounds, strict=True)]


def peers(server: Dovecot, scratch: Path, count: int) -> float:
    mail = scratch / "peer"
    mail.mkdir()
    (scratch / "mbsyncrc").write_text(MBSYNC.format(server=server, mail=mail))
    (scratch / "notmuchrc").write_text(f"[database]\npath={mail}\n")
    notmuch = ["notmuch", f"--config={scratch / 'notmuchrc'}"]
    fetching = watch(["mbsync", "--quiet", "--config", scratch / "mbsyncrc", "inbox"])
    indexing = watch([*notmuch, "new", "--quiet"])
    files = int(subprocess.check_output([*notmuch, "count", "--output=files"]))
    print(f"mbsync: {fetching}\nnotmuch new: {indexing}, {files:,} of {count:,} files", flush=True)
    shutil.rmtree(mail)
    os.sync()
    return fetching.seconds + indexing.seconds


def first_sync(server: Dovecot, home: Home, text: int) -> Cost:
    run_quietly(home, "account", "add", "imap", *server.account_options())
    cost = watch([PROGRAM, "--home", home.path, "sync"], home)
    size = sum(path.stat().st_size for path in home.path.rglob("*"))
    print(
        f"first sync: {cost}; {ask(home, 'count(*)'):,} messages,"
        f" {ask(home, 'sum(reason IS NULL)'):,} summaries,"
        f" the newest {USEFUL} after {cost.useful_after:.1f} s\n"
        f"  store: {size / 1e6:.1f} MB, {size / text:.2f} × {text / 1e6:.1f} MB of text",
        flush=True,
    )
    return cost


def quick_commands(home: Home) -> None:
    with closing(sqlite3.connect(home.database)) as connection:
        query = "SELECT message_id FROM messages WHERE reason IS NULL AND message_id != ''"
        (name,) = connection.execute(query).fetchone()
    ours: Command = [PROGRAM, "--home", home.path]
    imports, show, status, sync = medians(
        [sys.executable, "-c", "import click, sqlite_utils"],
        [*ours, "show", name],
        [*ours, "status"],
        [*ours, "sync"],
    )
    print(
        f"import click, sqlite_utils: {imports:.3f} s\n"
        f"show: {show:.3f} s, {show / imports:.2f} ×\n"
        f"status: {status:.3f} s, {status / imports:.2f} ×\n"
        f"sync with nothing new: {sync:.3f} s, {sync - status:.2f} s more than status",
        flush=True,
    )


def beside_the_daemon(server: Dovecot, home: Home) -> None:
    with server.client() as client:
        first_arrival = client.select_folder("INBOX", readonly=True)[b"UIDNEXT"]
    with following(home) as daemon:
        print("With the daemon running:")
        quick_commands(home)
        try:
            report("Arrival to summary", [arrival(home, server.append)[1] for _ in range(ARRIVALS)])
            print(f"The daemon: {megabytes(daemon):.0f} MB")
        finally:  # The mailbox may be kept for another run.
            with server.client() as client:
                client.select_folder("INBOX")
                client.delete_messages(client.search(["UID", f"{first_arrival}:{2**31}"]))
                client.expunge()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, nargs="+")
    parser.add_argument("--messages", type=int, default=20_000, help="in the small mailbox")
    parser.add_argument("--times", type=int, default=10, help="1 leaves the large mailbox out")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the mailboxes between runs")
    parser.add_argument("--prepare", action="store_true", help="only fill those mailboxes")
    options = parser.parse_args()

    compile_package()
    messages = sample(options.archives, options.messages)
    with TemporaryDirectory() as name, ExitStack() as stack:
        scratch = Path(name)
        folder = (options.keep or scratch).absolute()
        servers = {
            times: stack.enter_context(serving(folder, messages, times))
            for times in {1, options.times}
        }
        if options.prepare:
            return
        text = sum(map(text_bytes, messages))
        theirs = peers(servers[1], scratch, len(messages))
        small = first_sync(servers[1], home := Home(scratch / "small"), text)
        print(f"  {small.seconds / theirs:.2f} × the peers' {theirs:.1f} s", flush=True)
        if options.times > 1:
            home = Home(scratch / "large")
            large = first_sync(servers[options.times], home, text * options.times)
            print(
                f"  {large.seconds / small.seconds:.1f} × the small one's time,"
                f" {large.megabytes / small.megabytes:.2f} × its memory"
            )
        quick_commands(home)
        beside_the_daemon(servers[options.times], home)


if __name__ == "__main__":
    main()
