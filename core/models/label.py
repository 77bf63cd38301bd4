"""What a model file says of itself. Reading it needs no numerical library."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path

from iqe.core.errors import IqeError

# Raise this whenever the arrays, the features or the graph's inputs change their meaning, and
# migrate older files on reading: users keep their personal models.
FORMAT = 1
LABEL = "label.json"
SHIPPED = Path(__file__).with_name("base.model")


class ModelFileError(IqeError):
    def __init__(self, path: Path, fault: str) -> None:
        if path == SHIPPED:
            remedy = "Install iqe-daemon again."
        else:
            remedy = "Name another model, or serve the shipped one: iqe-daemon model use base"
        super().__init__(f"The model file {path} {fault}. {remedy}")


@dataclass(frozen=True)
class Label:
    name: str
    tokenizer: str
    base: str | None = None  # The shipped model that a personal one grew from.
    weights: dict[str, float] = field(default_factory=dict)  # For choosing the set.


def read_label(path: Path) -> Label:
    with reading_model(path) as archive:
        label = json.loads(archive.read(LABEL))
        if label["format"] > FORMAT:
            raise ModelFileError(path, "needs a newer iqe-daemon")
        return Label(**{part.name: label[part.name] for part in fields(Label)})


def check_whole(path: Path) -> None:
    """Raise unless all of the file is sound. It is read again only once it has changed."""
    with reading_model(path):
        _check_members(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _check_members(path: Path, _changed_at: int) -> None:
    read_label(path)
    with reading_model(path) as archive:
        if archive.testzip():
            raise ModelFileError(path, "is damaged")


@contextmanager
def reading_model(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a model file. The zip's checksums reveal any damage to what is read."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise ModelFileError(path, f"cannot be read ({error.strerror})") from error
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(path, "is damaged, or is no model") from error
