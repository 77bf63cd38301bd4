"""The home's models, and which of them serves. Naming a model loads no numerical library."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from iqe.core.errors import IqeError
from iqe.core.models.label import SHIPPED, ModelFileError, check_whole, read_label
from iqe.core.models.ranker import Ranker
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.locks import lock

if TYPE_CHECKING:
    from iqe.core.models.model_file import ModelFile

BASE = "base"
QUOTABILITY = "quotability"  # The serving model's own IQE, even if a research one was added.
FORMAT = 1
KEPT_CHOICES = 10


@dataclass(frozen=True)
class Choice:
    """A model that was put into service, and the shipped model that it was preferred to."""

    name: str
    over: str


def base_path() -> Path:
    if not (named := os.environ.get("IQE_BASE_MODEL")):
        return SHIPPED
    if not Path(named).is_file():
        raise IqeError(f"IQE_BASE_MODEL names {named}, which is no file. Correct it or unset it.")
    return Path(named)


def base_name() -> str:
    return read_label(base_path()).name


def active_name(home: Home) -> str:
    """After an upgrade the new base serves, until the personal model has beaten it too."""
    base, choice = base_name(), _sound_choice(home)
    return choice.name if choice and choice.over == base else base


def awaiting_gate(home: Home) -> str | None:
    """Return the personal model that has not yet been judged against the present base."""
    choice = _sound_choice(home)
    return choice.name if choice and choice.over != base_name() else None


def problem(home: Home) -> str | None:
    """Say why the shipped model stands in for the chosen one, if it does."""
    try:
        _personal_choice(home)
    except (DamagedShelfError, ModelFileError) as error:
        return f"The shipped model stands in. {error}"
    return None


def personal_paths(home: Home) -> list[Path]:
    """Return the personal models' files, oldest first."""
    return sorted(home.models.glob("*.model"), key=lambda path: path.stat().st_mtime_ns)


def path_of(home: Home, name: str) -> Path:
    if name.lower() in (BASE, base_name()):
        return base_path()
    for path in personal_paths(home):
        if path.stem == name.lower():
            return path
    raise IqeError(
        f"There is no trained model named {name!r}. See `iqe-daemon model list`, "
        "or serve the shipped one: iqe-daemon model use base"
    )


def read_model(home: Home, name: str) -> ModelFile:
    from iqe.core.models.model_file import ModelFile

    return ModelFile.read(path_of(home, name))


def load_model(home: Home, name: str | None = None) -> Ranker:
    """Return the named model, or the serving one."""
    from iqe.core.models.baselines import BASELINES
    from iqe.core.models.served import Quotability, ServedModel
    from iqe.daemon.research.added import RESEARCH_NAMES, research_model

    if not name:
        return ServedModel(read_model(home, active_name(home)))
    if researched := research_model(home, name):
        return researched
    name = name.lower()
    if name in ("iqe", QUOTABILITY):
        return Quotability(read_model(home, active_name(home)))
    if name in BASELINES:
        return BASELINES[name]
    if name not in (BASE, base_name(), *(path.stem for path in personal_paths(home))):
        names = ", ".join(dict.fromkeys([BASE, "iqe", *BASELINES, *RESEARCH_NAMES]))
        raise IqeError(
            f"There is no model named {name!r}. Choose {names}, "
            "or one from `iqe-daemon model list`."
        )
    return ServedModel(read_model(home, name))


def serving_model(home: Home, name: str | None = None) -> Ranker:
    """Return what `load_model` does, but load it again only once another model serves."""
    loaded = _loaded_while(home, active_name(home))
    if name not in loaded:
        loaded[name] = load_model(home, name)
    return loaded[name]


@lru_cache(maxsize=1)
def _loaded_while(_home: Home, _serving: str) -> dict[str | None, Ranker]:
    return {}


def promote(home: Home, model: ModelFile, beaten: str) -> bool:
    """Serve a model, unless the one that it beat has been replaced meanwhile."""
    with _editing(home) as choices:
        if active_name(home) != beaten:
            return False
        write_atomically(home.models / f"{model.label.name}.model", model.to_bytes())
        choices.append(Choice(model.label.name, base_name()))
    wanted = {choice.name for choice in _read(home)}
    for path in personal_paths(home)[:-KEPT_CHOICES]:
        if path.stem not in wanted:
            path.unlink(missing_ok=True)
            _objection_path(home, path.stem).unlink(missing_ok=True)
    return True


def settle(home: Home, name: str, objection: str | None) -> None:
    """Record how a model that awaited the gate did. If it failed, its file stays."""
    with _editing(home) as choices:
        if awaiting_gate(home) == name:
            choices[:] = [] if objection else [*choices[:-1], Choice(name, base_name())]
            if objection:
                note = f"set aside for {base_name()}: {objection}"
                write_atomically(_objection_path(home, name), note.encode())


def objection_to(home: Home, name: str) -> str | None:
    """Return why a model does not serve since an upgrade, if that is so."""
    if name == awaiting_gate(home):
        return f"awaits the gate against {base_name()}"
    path = _objection_path(home, name)
    return path.read_text("utf-8") if path.exists() and name != active_name(home) else None


def use(home: Home, name: str) -> None:
    """Serve a model because the user says so, with no gate."""
    label = read_model(home, name).label
    chosen = Choice(label.name if label.base else BASE, base_name())
    with _editing(home) as choices:
        if choices[-1:] != [chosen]:
            choices.append(chosen)


def can_roll_back(home: Home) -> bool:
    try:
        return bool(_read(home))
    except DamagedShelfError:
        return False


def roll_back(home: Home) -> None:
    with _editing(home) as choices:
        if not choices:
            raise IqeError("There is no promotion to undo: the shipped model serves.")
        choices.pop()


class DamagedShelfError(IqeError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged. Start it anew with: iqe-daemon model use base")


def _sound_choice(home: Home) -> Choice | None:
    try:
        return _personal_choice(home)
    except (DamagedShelfError, ModelFileError):
        return None


def _personal_choice(home: Home) -> Choice | None:
    choices = _read(home)
    if not choices or choices[-1].name == BASE:
        return None
    check_whole(home.models / f"{choices[-1].name}.model")
    return choices[-1]


def _objection_path(home: Home, name: str) -> Path:
    return home.models / f"{name}.objection"


def _read(home: Home) -> list[Choice]:
    path = home.models / "shelf.json"
    try:
        shelf = json.loads(path.read_bytes())
        if shelf["format"] > FORMAT:
            raise IqeError(f"{path} was written by a newer iqe-daemon. Upgrade this one.")
        return [Choice(choice["name"], choice["over"]) for choice in shelf["choices"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedShelfError(path) from error


@contextmanager
def _editing(home: Home) -> Iterator[list[Choice]]:
    home.create()
    with lock(home, "shelf"):
        try:
            choices = _read(home)
        except DamagedShelfError:
            choices = []
        yield choices
        shelf = {"format": FORMAT, "choices": [asdict(c) for c in choices[-KEPT_CHOICES:]]}
        write_atomically(home.models / "shelf.json", json.dumps(shelf, indent=1).encode())
