"""A mailbox of any size, made of list archives and served by a real Dovecot."""

import compileall
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email import message_from_bytes
from itertools import islice, zip_longest
from pathlib import Path

from iqe.daemon.home import Home
from iqe.daemon.sources.files import raw_messages

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.dovecot import Dovecot

__all__ = [
    "PROGRAM",
    "Dovecot",
    "compile_package",
    "run_quietly",
    "sample",
    "serving",
    "text_bytes",
]

PROGRAM = Path(sys.executable).with_name("iqe-daemon")

_IDS = re.compile(rb"^(?:Message-ID|In-Reply-To|References):.*(?:\n[ \t].*)*", re.I | re.M)
_SUBJECT = re.compile(rb"^Subject:[^\r\n]*(?:\r?\n[ \t][^\r\n]*)*", re.I | re.M)


def compile_package() -> None:
    """As an installation does. Without bytecode, each start would be timed with its compiling."""
    root = Path(__file__).parents[1]
    compileall.compile_file(root / "cli.py", quiet=1)
    for package in ("core", "daemon"):
        compileall.compile_dir(root / package, quiet=1)


def run_quietly(home: Home, *arguments: str | Path) -> None:
    command = [PROGRAM, "--home", home.path, *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def sample(archives: Sequence[Path], count: int) -> list[bytes]:
    """Return the first messages of each archive in turn, so that threads stay whole."""
    rounds = zip_longest(*map(raw_messages, archives))
    found = list(islice((raw for row in rounds for raw in row if raw), count))
    if len(found) < count:
        sys.exit(f"The archives hold {len(found):,} messages, and {count:,} are needed.")
    return found


def copies(messages: Sequence[bytes], times: int) -> Iterator[bytes]:
    """Yield all so many times over. A copy has its own IDs and subject, and so its thread."""
    yield from messages
    for number in range(1, times):  # Twins lie far apart, so that no cache gains by them.
        for raw in messages:
            head, gap, body = raw.partition(b"\n\n")
            yield _marked(head, b"copy%d" % number) + gap + body


@contextmanager
def serving(folder: Path, messages: list[bytes], times: int = 1) -> Iterator[Dovecot]:
    """Serve an inbox that lies in the folder, and fill it unless an earlier run has."""
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)  # Dovecot may run as another user.
    count = len(messages) * times
    with Dovecot(mail=folder / f"mail-{count}") as server:
        with server.client() as client:
            is_empty = not client.select_folder("INBOX", readonly=True)[b"EXISTS"]
        if is_empty:
            server.deliver(copies(messages, times))
        with server.client() as client:  # The server builds its index before any clock starts.
            client.socket().settimeout(None)
            if client.select_folder("INBOX", readonly=True)[b"EXISTS"] != count:
                sys.exit(f"The mailbox in {folder} is incomplete. Remove it.")
            client.search(["TEXT", "reads every file"])
        os.sync()
        yield server


def text_bytes(raw: bytes) -> int:
    """Count the decoded bytes of the text parts, without headers and attachments."""
    return sum(
        len(part.get_payload(decode=True) or b"")
        for part in message_from_bytes(raw).walk()
        if part.get_content_maintype() == "text" and part.get_content_disposition() != "attachment"
    )


def _marked(head: bytes, mark: bytes) -> bytes:
    head = _IDS.sub(lambda field: field[0].replace(b"<", b"<%b." % mark), head)
    return _SUBJECT.sub(lambda field: b"%b %b" % (field[0], mark), head)
