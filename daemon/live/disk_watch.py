"""Watch mail on disk: a Maildir, an mbox, a tree of them or a Thunderbird profile."""

import logging
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from iqe.daemon.account import Account
from iqe.daemon.live.bell import Bell

# A delivery is several writes: wait for a lull, but not for long.
LULL_SECONDS = 0.05
MOST_LULLS = 10
COARSEST_TIMESTAMP_SECONDS = 2
# watchdog remembers every rename that it has seen, so an observer is not kept for ever.
MOST_EVENTS = 10_000

# Opening and closing are left out: our own reading causes them.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]
# The indexes and locks of Thunderbird, Dovecot, mbsync and notmuch.
_NO_MAIL = re.compile(
    r"(\.(msf|dat|json|lock|sqlite(-\w+)?)|/(dovecot[-.]|\.mbsyncstate|\.uidvalidity)[^/]*)$"
    r"|/\.notmuch/"
)

log = logging.getLogger(__name__)


class DiskWatch(events.FileSystemEventHandler):
    client = None
    folders: Sequence[str] = ()

    def __init__(self, account: Account, bell: Bell) -> None:
        self._account = account
        self._bell = bell
        self._observer: BaseObserver | None = None
        self._observed: dict[Path, int] = {}  # Each folder, and its inode.
        self._only_file: Path | None = None
        self._marked_at = 0.0
        self._events = self._events_marked = self._events_at_start = 0

    def mark(self) -> None:
        self._observe()
        self._marked_at = time.time()
        self._events_marked = self._events

    def wait(self, seconds: float) -> bool:
        if self._observe():
            return True
        if self._events == self._events_marked:
            self._bell.wait(seconds)
        seen = self._events_marked
        for _ in range(MOST_LULLS):
            if seen == self._events:
                break
            seen = self._events
            time.sleep(LULL_SECONDS)
        return self._events != self._events_marked or self._observer is None

    def hang_up(self) -> None:
        pass

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        # Windows and macOS report a new time of access as a modification.
        if event.event_type == events.EVENT_TYPE_MODIFIED and not self._was_written(paths[0]):
            return
        if any(map(self._may_be_mail, paths)):
            self._events += 1
            self._bell.ring()

    def _may_be_mail(self, path: Path) -> bool:
        if self._only_file:
            return path in (self._only_file, self._only_file.parent)
        being_delivered = path.parent.name == "tmp" and path.parent.with_name("new").exists()
        return not (being_delivered or _NO_MAIL.search(path.as_posix()))

    def _was_written(self, path: Path) -> bool:
        try:
            status = path.stat()
        except OSError:
            return False  # Its going is an event of its own.
        written = max(status.st_mtime, status.st_ctime)
        return not path.is_dir() and written >= self._marked_at - COARSEST_TIMESTAMP_SECONDS

    def _observe(self) -> bool:
        """Start anew if a folder came, went or was replaced, and tell whether that was so."""
        root = Path(os.path.realpath(self._account.path))
        self._only_file = None if root.is_dir() else root
        tops = [root.parent if self._only_file else root]
        if (root / "prefs.js").exists():  # The rest of a profile is written to all the time.
            tops = [root / "ImapMail", root / "Mail"]
        wanted = {}
        for top in tops:
            with suppress(OSError):
                wanted[top] = top.stat().st_ino
        emitters = self._observer.emitters if self._observer else ()
        worn = self._events - self._events_at_start > MOST_EVENTS
        if wanted == self._observed and not worn and all(e.is_alive() for e in emitters):
            return False
        self.close()
        self._observed, self._events_at_start = wanted, self._events
        self._observer = observer = Observer()
        try:
            for top in wanted:
                recursive = not self._only_file
                observer.schedule(self, str(top), recursive=recursive, event_filter=_CHANGES)
            observer.start()
        except OSError as error:
            log.warning("%s: cannot be watched (%s), so it is polled.", self._account.name, error)
            self.close()
        return True


@contextmanager
def watching_disk(account: Account, bell: Bell) -> Iterator[DiskWatch]:
    watch = DiskWatch(account, bell)
    try:
        yield watch
    finally:
        watch.close()
