"""A run of training under a clock, with a progress bar and a checkpoint."""

import os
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
from iqe.daemon.learning.checkpoint import Checkpoint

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
        self._checkpoint = Checkpoint(home.models / CHECKPOINT, f"{start.label.name}, {measure}")
        if state := self._checkpoint.load():
            self.run.resume(state)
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
                    self._checkpoint.save(self.run.state())
                    due = time.monotonic() + CHECKPOINT_SECONDS
        self._checkpoint.save(self.run.state())

    def discard_checkpoint(self) -> None:
        self._checkpoint.discard()
