"""Mail on disk: .eml files, mboxes, Maildirs, trees of them and Thunderbird profiles."""

import os
from collections.abc import Iterable, Iterator, Set
from functools import partial
from hashlib import blake2b
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.sources.files import STDIN, is_mbox, is_message, raw_messages, whole_message
from iqe.daemon.sources.source import Arrival, Contents, Folder, FolderError, Role, role_by_name

_MAILDIR_PARTS = ("cur", "new", "tmp")
_PROFILE_PARTS = ("ImapMail", "Mail")
_FOLDER_SUFFIXES = (".gz", ".xz", ".mbox", ".sbd")


def local_folders(root: Path) -> list[Folder]:
    """Return the folders at or under the path, named from there."""
    if root == STDIN or not root.is_dir():
        return [Folder(root.name, _role_of_root(root), partial(_open_file, root))]
    if folders := list(_walk(root, (), set())):
        return folders
    raise IqeError(
        f"{root} holds no mail. Give a Maildir, a Thunderbird profile, or a folder of .eml or"
        " mbox files."
    )


def _walk(directory: Path, parts: tuple[str, ...], seen: set[Path]) -> Iterator[Folder]:
    if (real := directory.resolve()) in seen:
        return
    seen.add(real)
    name = "/".join(parts) or "INBOX"
    role = _role(parts) if parts else _role_of_root(directory)
    try:
        entries = _listing(directory)
    except FolderError:
        yield Folder(name, role, partial(_open_maildir, directory))  # Opening reports the cause.
        return

    if (directory / "cur").is_dir() or all((directory / p).is_dir() for p in ("new", "tmp")):
        yield Folder(name, role, partial(_open_maildir, directory))
        entries = [path for path in entries if path.name not in _MAILDIR_PARTS and path.is_dir()]
    elif (directory / "prefs.js").is_file():
        entries = [path for path in entries if path.name in _PROFILE_PARTS]

    messages = []
    for path in entries:
        below = (*parts, _folder_name(path))
        if path.is_dir():
            yield from _walk(path, below, seen)
        elif path.name.startswith(".") or not path.is_file():
            continue
        elif path.suffix.lower() == ".eml":
            messages.append(path)
        else:
            try:
                if not is_mbox(path):
                    messages += [path] if is_message(path) else []
                    continue
            except IqeError:
                pass  # Opening reports the cause.
            yield Folder("/".join((*parts, path.name)), _role(below), partial(_open_file, path))
    if messages:
        yield Folder(name, role, partial(_open_loose, directory, messages))


def _folder_name(path: Path) -> str:
    """Maildir++ writes Work/Clients as .Work.Clients, and Thunderbird as Work.sbd/Clients."""
    if path.name.startswith("."):
        return path.name[1:].replace(".", "/")
    return path.name.removesuffix(".sbd")


def _role(parts: Iterable[str]) -> Role:
    names = "/".join(parts).split("/")
    for suffix in _FOLDER_SUFFIXES:
        names = [name.removesuffix(suffix) for name in names]
    return role_by_name(names)


def _role_of_root(root: Path) -> Role:
    """What the user points at is wanted, whatever its name."""
    return Role.SENT if _role([root.name.lstrip(".")]) is Role.SENT else Role.MAIL


def _listing(directory: Path) -> list[Path]:
    try:
        return sorted(directory.iterdir())
    except OSError as error:
        raise FolderError(
            f"Cannot read {directory}: {error.strerror}. Check its permissions."
        ) from None


def _open_file(path: Path) -> Contents:
    """An mbox is rewritten when it is compacted, so its messages are keyed by their bytes."""

    def arrivals(known: Set[str]) -> Iterator[Arrival]:
        try:
            keyed = ((_digest([raw]), raw) for raw in raw_messages(path))
            yield from ((key, raw) for key, raw in keyed if key not in known)
        except IqeError as error:
            raise FolderError(str(error)) from None

    return Contents(_validity(path), _stamp(path), lambda known: (None, arrivals(known)))


def _open_maildir(directory: Path) -> Contents:
    """A file's name up to its flags stays the same when it is read or moved to cur."""
    parts = [path for path in _listing(directory) if path.name in ("cur", "new")]
    paths = (path for part in parts for path in _listing(part) if not path.name.startswith("."))
    return _open_files(directory, {path.name.partition(":")[0]: path for path in paths})


def _open_loose(directory: Path, paths: Iterable[Path]) -> Contents:
    return _open_files(directory, {f"{path.name} {_stamp(path)}": path for path in paths})


def _open_files(directory: Path, named: dict[str, Path]) -> Contents:
    paths = {_digest([os.fsencode(name)]): named[name] for name in sorted(named, reverse=True)}

    def arrivals(keys: list[str]) -> Iterator[Arrival]:
        failures = []
        for key in keys:
            try:
                yield key, whole_message(paths[key])
            except IqeError as error:
                failures.append(error)
        if failures:
            raise FolderError(f"{failures[0]} Files left for the next run: {len(failures)}.")

    def fetch(known: Set[str]) -> tuple[int, Iterator[Arrival]]:
        keys = [key for key in paths if key not in known]
        return len(keys), arrivals(keys)

    return Contents(_validity(directory), _digest(key.encode() for key in paths), fetch)


def _validity(path: Path) -> str:
    return path.resolve().as_uri()


def _stamp(path: Path) -> str:
    """Return what changes with a file's content. A pipe is new each time."""
    if path == STDIN or not path.is_file():
        return os.urandom(8).hex()
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _digest(chunks: Iterable[bytes]) -> str:
    return blake2b(b"".join(chunks), digest_size=10).hexdigest()
