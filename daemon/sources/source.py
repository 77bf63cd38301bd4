"""What every source of mail gives, and which of its folders are read. Nothing here writes."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property

from iqe.core.errors import IqeError

Arrival = tuple[str, bytes]  # A message's key in its folder, and the message.

FIRST_TURN = 16
LONGEST_TURN = 256
TURN_BYTES = 8 << 20


class FolderError(IqeError):
    """A folder could not be read to its end, though the others may be."""


class Role(Enum):
    MAIL = auto()
    SENT = auto()
    UNWANTED = auto()  # Junk, trash and drafts.


@dataclass(frozen=True)
class Known:
    """What the store has of a folder."""

    read_keys: Callable[[], Set[str]]
    state: str | None  # As it was when last fetched to the end.
    setbacks: Mapping[str, int]  # How often the download of a key has failed.
    note_setbacks: Callable[[list[str]], None]
    holds: Callable[[str], bool]  # Whether the account has the message with this server ID.

    @cached_property
    def keys(self) -> Set[str]:
        return self.read_keys()


@dataclass(frozen=True)
class Turn:
    """Messages that a folder gives at one go."""

    arrivals: list[Arrival]
    # By key, on a server that names messages. A key with no arrival is a copy of stored mail.
    server_ids: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Changes:
    """How a folder differs from what is known of it."""

    count: int | None  # Of new messages, if that can be told.
    turns: Iterable[Turn]  # The newest first, where the source allows it.
    gone: set[str]  # Keys. It may grow until the turns end.
    stragglers: Iterable[Turn] = ()  # What has failed before, to be tried after all else.


@dataclass(frozen=True)
class Contents:
    """An open folder."""

    validity: str  # The keys are void when this changes.
    state: str  # Nothing has come or gone while this stays the same.
    changes: Callable[[Known], Changes]
    notice: str | None = None  # What the user should know of it.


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


def turn_lengths() -> Iterator[int]:
    """Turns start short, so that every folder's newest mail comes soon."""
    length = min(FIRST_TURN, LONGEST_TURN)
    while True:
        yield length
        length = min(2 * length, LONGEST_TURN)


def in_turns(arrivals: Iterable[Arrival]) -> Iterator[Turn]:
    """If the arrivals end in an error, those before it still come."""
    lengths = turn_lengths()
    taken: list[Arrival] = []
    length, size = next(lengths), 0
    try:
        for arrival in arrivals:
            taken.append(arrival)
            size += len(arrival[1])
            if len(taken) >= length or size >= TURN_BYTES:
                yield Turn(taken)
                taken, length, size = [], next(lengths), 0
    except FolderError:
        yield Turn(taken)
        raise
    yield Turn(taken)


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
    return sorted(chosen, key=reading_order)


def reading_order(folder: Folder) -> tuple[bool, int, str]:
    """The inbox comes first, and then the folders by role and name."""
    return not _is_inbox(folder.name), folder.role.value, folder.name


def _is_inbox(name: str) -> bool:
    return bool(re.fullmatch(r"INBOX(-\d\d?)?", name.rpartition("/")[2].upper()))
