"""The messages in a file: an .eml or an mbox, plain or compressed."""

import gzip
import lzma
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedReader, RawIOBase, TextIOWrapper
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, cast

from iqe.core.errors import IqeError
from iqe.core.mail.limits import MAX_MESSAGE_BYTES
from iqe.core.mail.reader import looks_like_mail

STDIN = Path("-")
# One byte past the limit lets the reader see that a message is too large.
FETCH_LIMIT = MAX_MESSAGE_BYTES + 1
_HEAD_BYTES = 64 * 1024

_DATED_SEPARATOR = re.compile(rb"From .{0,200} \w{3} \w{3} [ \d]?\d \d\d:\d\d(:\d\d)? .{0,12}\d{4}")
_OTHER_SEPARATOR = re.compile(rb"From (\S{0,200}\s*$|.{0,200}\d:\d\d)")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[\w-]{1,80}:")
_MOZILLA_STATUS = re.compile(rb"^X-Mozilla-Status: ([0-9a-f]{4})", re.MULTILINE | re.IGNORECASE)
_MOZILLA_EXPUNGED = 0x0008


class NotMailError(IqeError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{_name(path)} holds no mail. Give an .eml file or an mbox (also .gz or .xz)."
        )


def raw_messages(path: Path) -> Iterator[bytes]:
    """Yield each message of the file; "-" is standard input."""
    with _opened(path) as stream:
        head = stream.read(_HEAD_BYTES)
        if _is_mbox(head):
            messages = _split(_lines(_trimmed(head), stream))
            yield from (raw for raw in messages if not _is_expunged(raw))
        elif looks_like_mail(head):
            yield head + stream.read(FETCH_LIMIT - len(head))
        else:
            raise NotMailError(path)


def whole_message(path: Path) -> bytes:
    """Return a file that stands for one message, whatever it holds."""
    with _opened(path) as stream:
        return stream.read(FETCH_LIMIT)


def is_mbox(path: Path) -> bool:
    with _opened(path) as stream:
        return _is_mbox(stream.read(_HEAD_BYTES))


def is_message(path: Path) -> bool:
    with _opened(path) as stream:
        return looks_like_mail(stream.read(_HEAD_BYTES))


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    name = _name(path)
    try:
        with ExitStack() as stack:
            file: BufferedReader
            if path == STDIN:
                file = BufferedReader(cast(RawIOBase, sys.stdin.buffer))
                stack.callback(file.detach)
            else:
                file = path.open("rb")
                stack.callback(file.close)
            magic = file.peek(6)
            if magic.startswith(b"\x1f\x8b"):
                yield cast(IO[bytes], stack.enter_context(gzip.open(file)))
            elif magic.startswith(b"\xfd7zXZ"):
                yield stack.enter_context(lzma.open(file))
            else:
                yield file
    except FileNotFoundError:
        raise IqeError(f"{name} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise IqeError(f"{name} is a folder. Name the files in it, or use `import`.") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error):
        raise IqeError(f"{name} is damaged or cut short. Copy or compress it again.") from None
    except OSError as error:
        raise IqeError(f"Cannot read {name}: {error.strerror}. Check its permissions.") from None


def _name(path: Path) -> str:
    return "Standard input" if path == STDIN else str(path)


def _trimmed(head: bytes) -> bytes:
    return head.removeprefix(BOM_UTF8).lstrip()


def _is_mbox(head: bytes) -> bool:
    first, rest, *_ = *_trimmed(head).splitlines(), b"", b""
    return first.startswith(b"From ") and bool(_separates(first, rest) or _HEADER.match(rest))


def _separates(line: bytes, following: bytes) -> bool:
    """Some archives leave a sentence that starts with "From " unescaped."""
    return bool(
        _DATED_SEPARATOR.match(line) or (_OTHER_SEPARATOR.match(line) and _HEADER.match(following))
    )


def _lines(head: bytes, stream: IO[bytes]) -> Iterator[bytes]:
    """Yield lines with any kind of line end. Latin-1 leaves every byte as it is."""
    text = TextIOWrapper(stream, "latin-1", newline="")
    try:
        lines = (line.encode("latin-1") for line in iter(partial(text.readline, FETCH_LIMIT), ""))
        yield from (head + next(lines, b"")).splitlines(keepends=True)
        yield from lines
    finally:
        if not text.closed:
            text.detach()


def _split(lines: Iterator[bytes]) -> Iterator[bytes]:
    next(lines)
    message = bytearray()
    for line, following in pairwise(chain(lines, [b""])):
        if line.startswith(b"From ") and _separates(line, following):
            yield _finished(message)
            message.clear()
        elif len(message) <= FETCH_LIMIT:
            message += line[1:] if line.startswith(b">From ") else line
    yield _finished(message)


def _finished(message: bytearray) -> bytes:
    """Drop the empty line that the mbox put after the message."""
    padding = 1 if message.endswith((b"\n\n", b"\r\r")) else 2 if message.endswith(b"\n\r\n") else 0
    return bytes(memoryview(message)[: min(len(message) - padding, FETCH_LIMIT)])


def _is_expunged(raw: bytes) -> bool:
    """Thunderbird leaves deleted mail in the file, flagged, until the folder is compacted."""
    status = _MOZILLA_STATUS.search(raw[:300].partition(b"\n\n")[0])
    return bool(status and int(status[1], 16) & _MOZILLA_EXPUNGED)
