"""A run's state on disk. Whatever befalls the file, the worst that follows is a fresh start."""

import io
import pickle
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch

from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.terminal import notify

# Raise it whenever a run's state changes its form: older checkpoints are then passed over.
FORMAT = 1
_DIGEST_BYTES = sha256().digest_size


class Checkpoint:
    """The file ends in a checksum, since torch would load flipped bits without a word."""

    def __init__(self, path: Path, purpose: str) -> None:
        self._path = path
        self._purpose = [FORMAT, purpose]
        self._warned = False

    def load(self) -> dict[str, Any] | None:
        """Return the state that a run of the same purpose saved, if it is whole."""
        try:
            data = self._path.read_bytes()
            body = data[:-_DIGEST_BYTES]
            if sha256(body).digest() == data[-_DIGEST_BYTES:]:
                saved = torch.load(io.BytesIO(body), map_location="cpu", weights_only=True)
                return dict(saved["run"]) if saved["purpose"] == self._purpose else None
        except FileNotFoundError:
            return None
        except (OSError, RuntimeError, pickle.UnpicklingError):
            pass
        notify("The training checkpoint is damaged, so this run starts anew.")
        return None

    def save(self, state: dict[str, Any]) -> None:
        """A model is a fifth of a checkpoint's size, so a run goes on where this fails."""
        torch.save({"purpose": self._purpose, "run": state}, buffer := io.BytesIO())
        body = buffer.getvalue()
        try:
            write_atomically(self._path, body + sha256(body).digest())
        except OSError as error:
            if not self._warned:
                notify(
                    f"Training goes on without a checkpoint ({error.strerror}). "
                    "Free some disk space."
                )
            self._warned = True

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
