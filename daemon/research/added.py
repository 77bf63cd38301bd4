"""Checkpoints as models for `summarize --model`. They never serve, and teach no other model."""

from pathlib import Path

from iqe.core.errors import IqeError
from iqe.core.models.ranker import Ranker
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.locks import lock
from iqe.daemon.research.libraries import research_libraries

SUFFIX = ".checkpoint"
RESEARCH_NAMES = (
    "iqe",
    "iqe-textrank",
    "classifier",
    "selector",
    "shallow-classifier",
    "shallow-selector",
)


def research_model(home: Home, name: str) -> Ranker | None:
    """Return the model of a checkpoint file or of a paper's name, and None for any other name."""
    if name.lower().endswith(SUFFIX):
        return _load(Path(name), as_textrank=False)[1]
    name = name.lower()
    if name not in RESEARCH_NAMES:
        return None
    path = _path(home, name)
    if path.exists():
        return _load(path, as_textrank=name == "iqe-textrank")[1]
    if name == "iqe":  # The serving model has an IQE of its own.
        return None
    raise IqeError(
        f"The model {name} has not been trained. Train it with `iqe-daemon experiment`, then run: "
        f"iqe-daemon model add OUTPUT/checkpoints/{path.stem}-seed1{SUFFIX}"
    )


def add_checkpoint(home: Home, path: Path) -> str:
    """Copy a checkpoint into the home, in place of any of its kind, and return its name there."""
    kind, _ = _load(path, as_textrank=False)
    home.create()
    home.models.mkdir(mode=0o700, exist_ok=True)
    with lock(home, "shelf"):
        write_atomically(_path(home, kind), path.read_bytes())
    return kind


def added_names(home: Home) -> list[str]:
    return [name for name in RESEARCH_NAMES if _path(home, name).exists()]


def _path(home: Home, name: str) -> Path:
    return home.models / "research" / f"{name.removesuffix('-textrank')}{SUFFIX}"


def _load(path: Path, as_textrank: bool) -> tuple[str, Ranker]:
    if not path.is_file():
        raise IqeError(f"{path} is no file. Name a checkpoint that `iqe-daemon experiment` wrote.")
    with research_libraries():
        from iqe.core.research.rankers import Extracting, load_ranker

    model = load_ranker(path.read_bytes(), path)
    if as_textrank and isinstance(model, Extracting):
        return model.kind, model.as_textrank()
    return model.kind, model
