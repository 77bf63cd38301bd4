"""What every source of mail gives, and which of its folders are read. Nothing here writes."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase

from iqe.core.errors import IqeError

Arrival = tuple[str, bytes]  # A message's key in its folder, and the message.


class FolderError(IqeError):
    """A folder could not be read to its end, though the others may be."""


class Role(Enum):
    MAIL = auto()
    SENT = auto()
    UNWANTED = auto()  # Junk, trash and drafts.


@dataclass(frozen=True)
class Contents:
    """An open folder."""

    validity: str  # The keys are void when this changes.
    state: str  # There is nothing new while this stays the same.
    # Given the known keys: how many messages are new, if that can be told, and those messages.
    fetch: Callable[[Set[str]], tuple[int | None, Iterator[Arrival]]]


@dataclass(frozen=True)
class Folder:
    name: str
    role: Role
    open: Callable[[], Contents]


_SENT = re.compile(
    r"sent( (items|mail|messages))?|sent-mail|gesendet(e (elemente|objekte))?"
    r"|(éléments |messages )?envoyés|(elementos |itens )?enviad[oa]s|posta inviata|inviata"
    r"|verzonden( items)?|отправленные|已发送|送信済み(アイテム)?"
)
_UNWANTED = re.compile(
    r"junk( e-?mail)?|spam|bulk mail|trash|deleted( (items|messages))?|drafts?|templates"
    r"|unsent messages|papierkorb|gelöschte (elemente|objekte)|entwürfe|corbeille|brouillons"
    r"|papelera|borradores|lixeira|rascunhos|cestino|bozze|prullenbak|concepten"
    r"|корзина|спам|черновики|垃圾邮件|已删除|草稿箱?|迷惑メール|ゴミ箱|下書き"
)


def role_by_name(parts: Sequence[str]) -> Role:
    """Guess a folder's role from its own name and those of the folders above it."""
    names = [part.lower() for part in parts]
    if any(map(_UNWANTED.fullmatch, names)):
        return Role.UNWANTED
    return Role.SENT if any(map(_SENT.fullmatch, names)) else Role.MAIL


def choose_folders(folders: Sequence[Folder], globs: Sequence[str]) -> list[Folder]:
    """Return the folders to read, the inbox first. An unwanted one must be named in full."""
    patterns = [glob.lower() for glob in globs]

    def is_chosen(folder: Folder) -> bool:
        name = folder.name.lower()
        matches = not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)
        return name in patterns or (matches and folder.role is not Role.UNWANTED)

    chosen = list(filter(is_chosen, folders))
    if globs and not chosen:
        names = ", ".join(repr(folder.name) for folder in folders[:20])
        raise IqeError(f"No folder matches --folder {', '.join(globs)}. Choose among: {names}.")
    return sorted(chosen, key=lambda folder: folder.name.upper() != "INBOX")
