"""Watch an account's inbox on its IMAP server: by IDLE, or by asking where there is none."""

import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from imapclient import IMAPClient

from iqe.daemon.account import Account
from iqe.daemon.live.bell import Bell
from iqe.daemon.live.idle import IdleRefusedError, idle
from iqe.daemon.sources.imap import folder_to_watch
from iqe.daemon.sources.imap_faults import explained
from iqe.daemon.sources.imap_login import logged_in
from iqe.daemon.sources.source import FolderError

# A server that ends this many IDLEs in a row at once, with nothing new, is asked for a round.
MOST_FALSE_ALARMS = 5
AT_ONCE_SECONDS = 1


class ServerWatch:
    def __init__(self, client: IMAPClient, account: Account, bell: Bell) -> None:
        self.client = client
        self._bell = bell
        with explained("the list of folders"):
            watched = folder_to_watch(client, account)
            self.folders: Sequence[str] = [watched] if watched else []
            self._can_idle = client.has_capability("IDLE")
        self._marked: object = None
        self._news: object = None  # Spares `mark` a second look.
        self._false_alarms = 0

    def mark(self) -> None:
        self._marked, self._news = self._news or self._state(), None

    def wait(self, seconds: float) -> bool:
        # Looking opens the folder for IDLE, and finds what came during the last sync or wait.
        if (state := self._state()) != self._marked:
            self._news, self._false_alarms = state, 0
            return True
        began = time.monotonic()
        if state and self._can_idle and self._false_alarms < MOST_FALSE_ALARMS:
            try:
                with explained("the inbox"):
                    idle(self.client.socket(), self._bell, seconds)
            except IdleRefusedError:
                self._false_alarms = MOST_FALSE_ALARMS
            else:
                at_once = time.monotonic() - began < min(AT_ONCE_SECONDS, seconds)
                self._false_alarms = self._false_alarms + 1 if at_once else 0
        else:
            self._bell.wait(seconds)
            self._false_alarms = 0
        return False

    def hang_up(self) -> None:
        with suppress(OSError):  # Beneath TLS, whose state belongs to the thread that reads.
            socket.socket.shutdown(self.client.socket(), socket.SHUT_RDWR)

    def _state(self) -> object:
        """Return None if no folder opens. The sync reports that, and reads the others."""
        with suppress(FolderError), explained("the inbox"):
            if not self.folders:
                self.client.noop()
                return None
            status = self.client.select_folder(self.folders[0], readonly=True)
            count = status.get(b"EXISTS")
            last = status.get(b"UIDNEXT") or (count and self.client.search(["UID", "*"]))
            return status.get(b"UIDVALIDITY"), last, count
        return None


@contextmanager
def watching_server(account: Account, bell: Bell) -> Iterator[ServerWatch]:
    with logged_in(account) as client:
        yield ServerWatch(client, account, bell)
