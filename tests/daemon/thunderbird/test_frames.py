import io
import struct

import pytest

from iqe.daemon.thunderbird import frames
from iqe.daemon.thunderbird.frames import read_frames, write_frame


def stream_of(*payloads, tail=b""):
    stream = io.BytesIO()
    for payload in payloads:
        write_frame(stream, payload)
    return io.BytesIO(stream.getvalue() + tail)


def test_a_frame_is_its_native_length_and_its_bytes():
    assert stream_of(b"{}").read() == struct.pack("=I", 2) + b"{}"


def test_an_empty_frame_does_not_end_the_stream():
    assert list(read_frames(stream_of(b"one", b"", b"two"))) == [b"one", b"", b"two"]


@pytest.mark.parametrize("tail", [b"\x05", struct.pack("=I", 5) + b"ab"])
def test_a_frame_that_is_cut_off_is_dropped(tail):
    assert list(read_frames(stream_of(b"one", tail=tail))) == [b"one"]


def test_a_frame_past_the_limit_is_skipped_and_the_next_is_read(monkeypatch):
    monkeypatch.setattr(frames, "LARGEST_REQUEST_BYTES", 10)
    stream = stream_of(b"x" * 10, b"x" * 11, b"x" * 3_000_000, b"next")

    assert list(read_frames(stream)) == [b"x" * 10, None, None, b"next"]


def test_a_huge_length_is_refused_before_its_bytes_are_read():
    stream = io.BytesIO(b"\xff\xff\xff\xff and little else")
    received = read_frames(stream)

    assert next(received) is None
    assert stream.tell() == 4
    assert list(received) == []
