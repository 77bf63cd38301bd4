"""A run of training under a clock, with a progress bar and a checkpoint."""

import io
import os
import pickle
import time
from collections.abc import Mapping, Sequence

import torch
from tqdm import tqdm

from iqe.core.models.model_file import ModelFile
from iqe.core.training.examples import Exchange, Share
from iqe.core.training.gate import Measure
from iqe.core.training.personal import PersonalRun
from iqe.core.training.trainer import best_device
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.terminal import notify

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 10
MOST_THREADS = 4


class Session:
    def __init__(
        self,
        home: Home,
        start: ModelFile,
        shares: Mapping[Share, Sequence[Exchange]],
        measure: Measure,
    ) -> None:
        # Half of the cores stay the user's, and the layers are too narrow to use many.
        torch.set_num_threads(min(max((os.cpu_count() or 1) // 2, 1), MOST_THREADS))
        self.run = PersonalRun(start, shares, measure, best_device())
        self._path = home.models / CHECKPOINT
        self._purpose = [start.label.name, str(measure)]
        self._resume()
        self.resumed_at = self.run.trainer.step

    def work_until(self, deadline: float) -> None:
        """However short the time, take one step, so that every run gets further."""
        steps, due = self.run.trainer.planned_steps, 0.0
        with tqdm(
            desc="training", total=steps, initial=self.resumed_at, leave=False, disable=None
        ) as bar:
            while not self.run.finished:
                self.run.advance()
                bar.update()
                if time.monotonic() >= deadline:
                    break
                if time.monotonic() >= due:
                    self._save()
                    due = time.monotonic() + CHECKPOINT_SECONDS
        self._save()

    def discard_checkpoint(self) -> None:
        self._path.unlink(missing_ok=True)

    def _save(self) -> None:
        torch.save({"purpose": self._purpose, "run": self.run.state()}, data := io.BytesIO())
        write_atomically(self._path, data.getvalue())

    def _resume(self) -> None:
        if not self._path.exists():
            return
        try:
            saved = torch.load(self._path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, LookupError, ValueError, pickle.UnpicklingError):
            notify("The training checkpoint is damaged, so this run starts anew.")
            return
        if saved["purpose"] == self._purpose:
            self.run.resume(saved["run"])
