"""The messages in a file: an .eml or an mbox, plain or compressed."""

import gzip
import lzma
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import Path
from typing import cast

from iqe.core.errors import IqeError
from iqe.core.mail.limits import MAX_MESSAGE_BYTES

STDIN = Path("-")
# One byte past the limit lets the reader see that a message is too large.
FETCH_LIMIT = MAX_MESSAGE_BYTES + 1
_HEAD_BYTES = 64 * 1024
_LOOKAHEAD = 1024  # Holds a separator line and the start of the next.
_LONGEST_ENTRY = FETCH_LIMIT + _HEAD_BYTES
_GZIP, _XZ = b"\x1f\x8b", b"\xfd7zXZ"

_DATED_SEPARATOR = re.compile(rb"From .{0,200} \w{3} \w{3} [ \d]?\d \d\d:\d\d(:\d\d)? .{0,12}\d{4}")
_OTHER_SEPARATOR = re.compile(rb"From (\S{0,200}\s*$|.{0,200}\d:\d\d)")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[\w-]{1,80}:")
_TWO_LINES = re.compile(rb"([^\r\n]*+(?:\r\n?|\n)?)([^\r\n]{0,100})")
_ESCAPE = re.compile(rb">(?=From )(?<![^\r\n]>)")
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
            messages = (message_in(entry) for _, _, entry in _split(head, stream))
            yield from (raw for raw in messages if not is_expunged(raw))
        elif _looks_like_mail(head):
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
        return _looks_like_mail(stream.read(_HEAD_BYTES))


def is_plain_mbox(path: Path) -> bool:
    """Tell whether the messages can be read in any order."""
    if path == STDIN or not path.is_file():
        return False
    with _opened(path) as stream:
        return isinstance(stream, BufferedReader) and _is_mbox(stream.read(_HEAD_BYTES))


def mbox_entries(path: Path, offset: int = 0) -> Iterator[tuple[int, int, bytes]]:
    """Yield the start, the end and the bytes of a plain mbox's entries, if one begins there."""
    with _opened(path) as stream:
        stream.seek(offset)
        if _is_mbox(head := stream.read(_HEAD_BYTES)):
            for start, end, entry in _split(head, stream):
                yield offset + start, offset + end, entry


def mbox_entry(path: Path, start: int, end: int) -> bytes:
    """The file is not held open between entries, so that its owner can compact it."""
    with _opened(path) as stream:
        stream.seek(start)
        return stream.read(min(end - start, _LONGEST_ENTRY))


def _looks_like_mail(head: bytes) -> bool:
    from iqe.core.mail.reader import looks_like_mail  # A sync with nothing new needs no reader.

    return looks_like_mail(head)


@contextmanager
def _opened(path: Path) -> Iterator[BufferedIOBase]:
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
            if magic.startswith(_GZIP):
                yield stack.enter_context(gzip.open(file))
            elif magic.startswith(_XZ):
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
    first, rest, *_ = *_trimmed(head)[:_LOOKAHEAD].splitlines(), b"", b""
    return first.startswith(b"From ") and bool(_separates(first, rest) or _HEADER.match(rest))


def _separates(line: bytes, following: bytes) -> bool:
    """Some archives leave a sentence that starts with "From " unescaped."""
    return bool(
        _DATED_SEPARATOR.match(line) or (_OTHER_SEPARATOR.match(line) and _HEADER.match(following))
    )


def _split(head: bytes, stream: BufferedIOBase) -> Iterator[tuple[int, int, bytes]]:
    """Yield where each message starts and ends, and its bytes with the separator line."""
    trimmed = _trimmed(head)
    start = base = len(head) - len(trimmed)  # In the stream: of the message, and of the window.
    window, message = trimmed, bytearray()
    while window:
        more = stream.read1(_HEAD_BYTES)
        window += more
        # The end of the window waits for the next round, where its lines are whole.
        end = max(len(window) - _LOOKAHEAD, 0) if more else len(window)
        taken = 0
        for line in _separators(window, end):
            message += window[taken:line]
            yield start, base + line, bytes(message[:_LONGEST_ENTRY])
            start, taken, message = base + line, line, bytearray()
        if len(message) <= _LONGEST_ENTRY:
            message += window[taken:end]
        window, base = window[end:], base + end
    yield start, base, bytes(message[:_LONGEST_ENTRY])


def _separators(window: bytes, end: int) -> Iterator[int]:
    """Yield the separator lines that start after the window's first byte, and by `end`."""
    at = 0
    while (at := window.find(b"From ", at + 1, end + len(b"From "))) > 0:
        if window[at - 1] in b"\r\n":
            lines = _TWO_LINES.match(window, at, at + _LOOKAHEAD)
            if lines and _separates(lines[1], lines[2]):
                yield at


def message_in(entry: bytes) -> bytes:
    """Drop the separator, the escapes, and the empty line that the mbox put after the message."""
    lines = _TWO_LINES.match(entry)
    raw = entry[lines.end(1) :] if lines else entry
    if b">From " in raw:
        raw = _ESCAPE.sub(b"", raw)
    padding = 1 if raw.endswith((b"\n\n", b"\r\r")) else 2 if raw.endswith(b"\n\r\n") else 0
    return raw[: min(len(raw) - padding, FETCH_LIMIT)]


def is_expunged(raw: bytes) -> bool:
    """Thunderbird leaves deleted mail in the file, flagged, until the folder is compacted."""
    status = _MOZILLA_STATUS.search(raw[:300].partition(b"\n\n")[0])
    return bool(status and int(status[1], 16) & _MOZILLA_EXPUNGED)
