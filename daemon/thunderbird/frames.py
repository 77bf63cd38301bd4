"""Native messaging's frames: a length in the machine's byte order, then that much JSON."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

LARGEST_REQUEST_BYTES = 48 * 1024 * 1024
# Thunderbird ends a host that sends 1 MiB or more.
LARGEST_REPLY_BYTES = 1024 * 1024 - 1

_LENGTH = struct.Struct("=I")
_SKIP_BYTES = 1024 * 1024


def read_frames(stream: BinaryIO) -> Iterator[bytes | None]:
    """Yield each frame until the stream ends, and None for one that is too large to read."""
    while len(prefix := stream.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(prefix)
        if length > LARGEST_REQUEST_BYTES:
            yield None
            while length and (skipped := stream.read(min(length, _SKIP_BYTES))):
                length -= len(skipped)
        elif len(frame := stream.read(length)) == length:
            yield frame


def write_frame(stream: BinaryIO, frame: bytes) -> None:
    """Send a frame at once."""
    stream.write(_LENGTH.pack(len(frame)) + frame)
    stream.flush()
