"""What is new and what is gone in an mbox, a Maildir or a folder of .eml files."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import blake2b, sha256
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.sources import files
from iqe.daemon.sources.source import (
    Arrival,
    Changes,
    Contents,
    FolderError,
    Known,
    Turn,
    in_turns,
)

SETTLING_SECONDS = 3  # Some file systems give two changes this close the same time.
LOOK_AT_END_EVERY = 1000  # Messages of an mbox that is being scanned.

Span = tuple[int, int]  # Where a message starts and ends in its file.


def listing(directory: Path) -> list[Path]:
    return [directory / name for name in sorted(_names(directory))]


def open_file(path: Path, *, may_be_empty: bool = False) -> Contents:
    """An mbox is rewritten when it is compacted, so its messages are keyed by their bytes."""
    stamp = _stamp(path)

    def changes(known: Known) -> Changes:
        gone: set[str] = set()

        def turns() -> Iterator[Turn]:
            present: set[str] = set()
            with _as_folder_error():
                if files.is_plain_mbox(path):
                    yield from _mbox_turns(path, known, present)
                elif _size_in(stamp) or not may_be_empty:
                    yield from in_turns(_streamed(path, known, present))
            if _stamp(path) == stamp:  # Else it changed under us, and the next sync tells.
                gone.update(known.keys - present)

        return Changes(None, turns(), gone)

    return Contents(_validity(path), stamp, changes)


def open_maildir(directory: Path) -> Contents:
    names = _names(directory)
    # In this order, a file that moves meanwhile is seen twice rather than never.
    parts = [directory / name for name in ("new", "cur") if name in names]

    def by_key() -> dict[str, str]:
        """A name starts with the time, and up to its flags it stays when the file is moved."""
        found = [(name, part) for part in map(str, parts) for name in _names(part)]
        found.sort(key=lambda entry: entry[0].partition(".")[0], reverse=True)
        return {
            _digest(name.partition(":")[0].partition(";2,")[0]): f"{part}{os.sep}{name}"
            for name, part in found
            if not name.startswith(".")
        }

    state = " ".join(map(_settled_stamp, parts))
    return Contents(_validity(directory), state, partial(_file_changes, by_key))


def open_loose(directory: Path, paths: Iterable[Path]) -> Contents:
    stamped = sorted(((_stamp(path), path) for path in paths), key=_modified, reverse=True)
    keyed = {_digest(f"{path.name} {stamp}"): str(path) for stamp, path in stamped}

    def by_key() -> dict[str, str]:
        return {key: path for key, path in keyed.items() if Path(path).exists()}

    return Contents(_validity(directory), _digest("".join(keyed)), partial(_file_changes, by_key))


def _mbox_turns(path: Path, known: Known, present: set[str]) -> Iterator[Turn]:
    """What was appended comes first, so that new mail need not wait for a large file's scan."""
    given: set[str] = set()

    def turns_of(spans: dict[str, Span]) -> Iterator[Turn]:
        new = {key: at for key, at in spans.items() if key not in known.keys and key not in given}
        given.update(new)
        return in_turns(_entries_backwards(path, new))

    size = _size_in(known.state or _stamp(path))
    found: dict[str, Span] = {}
    for number, (key, span) in enumerate(_spans(path, 0)):
        if number % LOOK_AT_END_EVERY == 0 and (grown := _size_in(_stamp(path))) > size:
            yield from turns_of(dict(_spans(path, size)))
            size = grown
        present.add(key)
        if key not in known.keys:
            found[key] = span
    yield from turns_of(found)


def _spans(path: Path, offset: int) -> Iterator[tuple[str, Span]]:
    for start, end, entry in files.mbox_entries(path, offset):
        if not files.is_expunged(entry):
            yield _entry_key(entry), (start, end)


def _entries_backwards(path: Path, spans: dict[str, Span]) -> Iterator[Arrival]:
    with _as_folder_error():
        for key in reversed(spans):
            entry = files.mbox_entry(path, *spans[key])
            if _entry_key(entry) == key:  # Else the file has changed, and is read again.
                yield key, files.message_in(entry)


def _streamed(path: Path, known: Known, present: set[str]) -> Iterator[Arrival]:
    with _as_folder_error():
        for raw in files.raw_messages(path):
            present.add(key := _entry_key(raw))
            if key not in known.keys:
                yield key, raw


def _file_changes(by_key: Callable[[], dict[str, str]], known: Known) -> Changes:
    paths = by_key()
    gone = set(known.keys - paths.keys())
    if gone:  # A listing can miss a file that is being renamed.
        gone -= by_key().keys()
    new = {key: path for key, path in paths.items() if key not in known.keys}
    return Changes(len(new), in_turns(_read_files(new, by_key)), gone)


def _read_files(paths: dict[str, str], by_key: Callable[[], dict[str, str]]) -> Iterator[Arrival]:
    failures = []
    for key in list(paths):
        if key in paths and not os.path.lexists(paths[key]):  # Renamed or deleted meanwhile.
            paths = by_key()
        try:
            if key in paths:
                yield key, files.whole_message(Path(paths[key]))
        except IqeError as error:
            failures.append(error)
    if failures:
        raise FolderError(f"{failures[0]} Files left for the next run: {len(failures)}.")


@contextmanager
def _as_folder_error() -> Iterator[None]:
    try:
        yield
    except IqeError as error:
        raise FolderError(str(error)) from None


def _names(directory: Path | str) -> list[str]:
    try:
        return os.listdir(directory)  # noqa: PTH208 - Paths cost ten times as much.
    except OSError as error:
        raise FolderError(
            f"Cannot read {directory}: {error.strerror}. Check its permissions."
        ) from None


def _validity(path: Path) -> str:
    return Path(os.path.realpath(path)).as_uri()  # `resolve` raises on a loop of links.


def _stamp(path: Path) -> str:
    """Return what changes with a file's content. A pipe is new each time."""
    try:
        if path != files.STDIN and path.is_file():
            status = path.stat()
            return f"{status.st_size} {status.st_mtime_ns}"
    except OSError:
        pass  # Reading reports the cause.
    return f"0 {time.time_ns()}"


def _size_in(stamp: str) -> int:
    return int(stamp.partition(" ")[0])


def _modified(stamped: tuple[str, Path]) -> int:
    return int(stamped[0].partition(" ")[2])


def _settled_stamp(directory: Path) -> str:
    """Return what changes with a directory's names."""
    try:
        status = directory.stat()
    except OSError:
        return str(time.time_ns())  # Listing reports the cause.
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    is_settled = abs(time.time_ns() - changed) > SETTLING_SECONDS * 10**9
    return f"{status.st_ino}:{changed}" if is_settled else str(time.time_ns())


def _entry_key(entry: bytes) -> str:
    """An entry keeps its key when the next one pads it, and that hash is fast in hardware."""
    return sha256(entry.rstrip()).hexdigest()[:20]


def _digest(name: str) -> str:
    return blake2b(os.fsencode(name), digest_size=10).hexdigest()
