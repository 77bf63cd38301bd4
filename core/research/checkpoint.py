"""A research model or a run's state as bytes: a zip of a JSON label and arrays. Never a pickle."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iqe.core.errors import IqeError
from iqe.core.models.vocabulary import TOKENIZER

# Raise this whenever the label or the arrays change their meaning.
FORMAT = 1
LABEL = "checkpoint.json"
# A damaged zip may claim a password or an unknown compression, which are RuntimeErrors.
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)

Arrays = dict[str, NDArray[Any]]


class CheckpointError(IqeError):
    def __init__(self, origin: object, fault: str = "is damaged, or is no checkpoint") -> None:
        super().__init__(f"{origin} {fault}. Make it anew with `iqe-daemon experiment`.")


@dataclass(frozen=True)
class Checkpoint:
    label: dict[str, Any]
    arrays: Arrays

    @classmethod
    def from_bytes(cls, data: bytes, origin: object) -> "Checkpoint":
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                label = json.loads(archive.read(LABEL))
                if label.pop("format") > FORMAT or label.pop("tokenizer") != TOKENIZER:
                    raise CheckpointError(origin, "was written by another version of iqe-daemon")
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                    if name.endswith(".npy")
                }
        except (*_BAD_ZIP, AttributeError, KeyError, TypeError, ValueError) as error:
            raise CheckpointError(origin) from error
        return cls(label, arrays)

    def to_bytes(self) -> bytes:
        with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
            label = {"format": FORMAT, "tokenizer": TOKENIZER, **self.label}
            archive.writestr(zipfile.ZipInfo(LABEL), json.dumps(label))
            for name, array in self.arrays.items():
                np.save(buffer := io.BytesIO(), array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{name}.npy"), buffer.getvalue())
        return whole.getvalue()


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def from_under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}
