"""The native-messaging host: Thunderbird starts it, and ends it by closing its input."""

import os
import sqlite3
import sys
from contextlib import suppress
from threading import Thread

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.pipeline import refresh_in_background
from iqe.daemon.thunderbird.frames import read_frames, write_frame
from iqe.daemon.thunderbird.protocol import answer
from iqe.daemon.thunderbird.summarizer import Summarizer


def main() -> None:
    """Answer each frame of standard input, for the home that $IQE_HOME names."""
    # One stray line from a library or a child process would break the frames for good.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    home = Home.locate()
    # Finding the stale summaries of a large store must not hold up the first reply.
    Thread(target=_refresh, args=[home]).start()
    summarizer = Summarizer(home)
    with suppress(BrokenPipeError), replies:
        for frame in read_frames(sys.stdin.buffer):
            write_frame(replies, answer(frame, summarizer))


def _refresh(home: Home) -> None:
    with suppress(IqeError, sqlite3.Error):  # The summarizer reports a store that is unreadable.
        refresh_in_background(home)


if __name__ == "__main__":
    main()
