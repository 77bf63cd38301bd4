"""The folders of mail on disk: .eml files, mboxes, Maildirs, trees and Thunderbird profiles."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.sources.files import STDIN, is_mbox, is_message
from iqe.daemon.sources.local_contents import listing, open_file, open_loose, open_maildir
from iqe.daemon.sources.source import Folder, FolderError, Role, role_by_name

_MAILDIR_PARTS = ("cur", "new", "tmp")
_PROFILE_PARTS = ("ImapMail", "Mail")
# Where a file name is taken, Thunderbird keeps the folder Trash as Trash-1.
_FOLDER_SUFFIX = re.compile(r"(-\d\d?)?(\.sbd|\.mbox)?(\.gz|\.xz)?$", re.IGNORECASE)


class NoMailError(IqeError):
    def __init__(self, root: Path) -> None:
        super().__init__(
            f"{root} holds no mail. Give a Maildir, a Thunderbird profile, or a folder of .eml or"
            " mbox files."
        )


def local_folders(root: Path) -> list[Folder]:
    """Return the folders at or under the path, named from there."""
    if root == STDIN or not root.is_dir():
        return [Folder(root.name, _role_of_root(root), partial(open_file, root))]
    if folders := list(_walk(root, (), set())):
        return folders
    raise NoMailError(root)


def _walk(directory: Path, parts: tuple[str, ...], seen: set[Path]) -> Iterator[Folder]:
    if (real := directory.resolve()) in seen:
        return
    seen.add(real)
    name = "/".join(parts) or "INBOX"
    role = _role(parts) if parts else _role_of_root(directory)
    try:
        entries = listing(directory)
    except FolderError:
        if not parts:
            raise
        yield Folder(name, role, partial(open_maildir, directory))  # Opening reports the cause.
        return

    if (directory / "cur").is_dir() or all((directory / p).is_dir() for p in ("new", "tmp")):
        yield Folder(name, role, partial(open_maildir, directory))
        entries = [path for path in entries if path.name not in _MAILDIR_PARTS and path.is_dir()]
    elif (directory / "prefs.js").is_file():
        entries = [path for path in entries if path.name in _PROFILE_PARTS]

    messages = []
    for path in entries:
        below = (*parts, _folder_name(path))
        if path.is_dir():
            yield from _walk(path, below, seen)
        elif path.name.startswith(".") or path.suffix == ".msf" or not path.is_file():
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
            yield Folder("/".join((*parts, path.name)), _role(below), partial(open_file, path))
    if messages:
        yield Folder(name, role, partial(open_loose, directory, messages))


def _folder_name(path: Path) -> str:
    """Maildir++ writes Work/Clients as .Work.Clients, and Thunderbird as Work.sbd/Clients."""
    if path.name.startswith("."):
        return path.name[1:].replace(".", "/")
    return path.name.removesuffix(".sbd")


def _role(parts: Iterable[str]) -> Role:
    names = "/".join(parts).split("/")
    return role_by_name([_FOLDER_SUFFIX.sub("", name) for name in names])


def _role_of_root(root: Path) -> Role:
    """What the user points at is wanted, whatever its name."""
    return Role.SENT if _role([root.name.lstrip(".")]) is Role.SENT else Role.MAIL
