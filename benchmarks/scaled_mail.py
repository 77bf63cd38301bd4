"""A mailbox of any size, made of list archives and served by a real Dovecot."""

import re
import sys
from collections.abc import Iterator, Sequence
from email import message_from_bytes
from itertools import islice, zip_longest
from pathlib import Path

from iqe.daemon.sources.files import raw_messages

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.dovecot import Dovecot

__all__ = ["PROGRAM", "Dovecot", "copies", "sample", "text_bytes"]

PROGRAM = Path(sys.executable).with_name("iqe-daemon")

_IDS = re.compile(rb"^(?:Message-ID|In-Reply-To|References):.*(?:\n[ \t].*)*", re.I | re.M)
_SUBJECT = re.compile(rb"^Subject:[^\r\n]*(?:\r?\n[ \t][^\r\n]*)*", re.I | re.M)


def sample(archives: Sequence[Path], count: int) -> list[bytes]:
    """Return the first messages of each archive in turn, so that threads stay whole."""
    rounds = zip_longest(*map(raw_messages, archives))
    found = list(islice((raw for row in rounds for raw in row if raw), count))
    if len(found) < count:
        sys.exit(f"The archives hold {len(found):,} messages, and {count:,} are needed.")
    return found


def copies(messages: Sequence[bytes], times: int) -> Iterator[bytes]:
    """Yield each message so many times. A copy has its own IDs and subject, and so its thread."""
    for raw in messages:
        yield raw
        head, gap, body = raw.partition(b"\n\n")
        for number in range(1, times):
            yield _marked(head, b"copy%d" % number) + gap + body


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
