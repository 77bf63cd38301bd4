"""The folders of mail on disk: .eml files, mboxes, Maildirs, trees and Thunderbird profiles."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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


def local_folders(root: Path) -> list[Folder]:
    """Return the folders at or under the path, named from there."""
    with _explained(root):
        if root == STDIN or not root.is_dir():
            return [Folder(root.name, _role_of_root(root), partial(open_file, root))]
        if folders := list(_walk(root, (), set())):
            return folders
    raise IqeError(
        f"{root} holds no mail. Give a Maildir, a Thunderbird profile, or a folder of .eml or"
        " mbox files."
    )


def followed_folders(root: Path) -> list[Folder]:
    """A path that is missing, or a bare mount point, is an error: nothing is erased for it."""
    with _explained(root):
        if not root.exists():
            raise IqeError(f"{root} does not exist. Mount it, or change the account's --path.")
        if root.is_file() and not root.stat().st_size:  # A mail spool is often empty.
            return []
    return local_folders(root)


@contextmanager
def _explained(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise IqeError(
            f"Cannot read {error.filename or root}: {error.strerror}. Check the path, its"
            " permissions and its disk."
        ) from None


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
                if not (is_mbox(path) or _is_empty_mbox(path)):
                    messages += [path] if is_message(path) else []
                    continue
            except IqeError:
                pass  # Opening reports the cause.
            opener = partial(open_file, path, may_be_empty=True)
            yield Folder("/".join((*parts, path.name)), _role(below), opener)
    if messages:
        yield Folder(name, role, partial(open_loose, directory, messages))


def _is_empty_mbox(path: Path) -> bool:
    """An emptied folder has only its name, or Thunderbird's index, to tell it by."""
    with suppress(OSError):
        return not path.stat().st_size and (
            path.suffix.lower() in ("", ".mbox") or Path(f"{path}.msf").exists()
        )
    return False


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
