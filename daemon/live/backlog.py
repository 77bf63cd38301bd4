"""A long sync runs in a process of its own, which takes its memory with it when it ends."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from iqe.daemon.home import Home
from iqe.daemon.live.bell import Bell


class Backlog:
    """The process, started at once. The bell rings when it has ended."""

    def __init__(self, home: Home, account: str, bell: Bell) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(home.path), account, str(os.getpid())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
        threading.Thread(target=self._announce_end, args=[bell], daemon=True).start()

    @property
    def exit_status(self) -> int | None:
        return self._process.returncode

    def interrupt(self) -> None:
        """A sync survives a kill at any moment, and the next goes on from there."""
        self._process.kill()
        self._process.wait()

    def _announce_end(self, bell: Bell) -> None:
        self._process.wait()
        bell.ring()


def _work(home: Home, account: str, daemon_id: int) -> None:
    import psutil

    from iqe.daemon.sync import sync_account

    if sys.platform != "win32":
        os.nice(10)
    daemon = psutil.Process(daemon_id)
    sync_account(home, account, stop=lambda: not daemon.is_running())


if __name__ == "__main__":
    _work(Home(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3]))
