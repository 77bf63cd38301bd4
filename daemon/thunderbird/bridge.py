"""The native-messaging host: Thunderbird starts it, and ends it by closing its input."""

import os
import sqlite3
import sys
from contextlib import closing, suppress
from threading import Event, Lock, Thread

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.thunderbird.frames import read_frames, write_frame


def main() -> None:
    """Answer each frame of standard input, for the home that $IQE_HOME names."""
    # numpy reads this as it is imported. On small matrices, more threads only wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from iqe.daemon.thunderbird.desk import Desk, warm_up_when

    # One stray line from a library or a child process would break the frames for good.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    home = Home.locate()
    # Finding the stale summaries of a large store must not hold up the first reply.
    Thread(target=_refresh, args=[home]).start()
    writing, answered = Lock(), Event()
    Thread(target=warm_up_when, args=[answered, home], daemon=True).start()

    def send(reply: bytes) -> None:
        with writing:
            write_frame(replies, reply)
        answered.set()

    with suppress(BrokenPipeError), replies, closing(Desk(home)) as desk:
        for frame in read_frames(sys.stdin.buffer):
            desk.take(frame, send)


def _refresh(home: Home) -> None:
    from iqe.daemon.pipeline import refresh_in_background

    with suppress(IqeError, sqlite3.Error):  # A request reports a store that is unreadable.
        refresh_in_background(home)


if __name__ == "__main__":
    main()
