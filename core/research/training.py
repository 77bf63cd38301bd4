"""One training loop for both papers. It can stop after any epoch, and go on to the same result."""

import time
from collections.abc import Iterator
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from iqe.core.errors import IqeError
from iqe.core.research.checkpoint import Arrays, Checkpoint, from_under, under
from iqe.core.research.settings import Settings

# The way of choosing an epoch that every lesson has.
OVERALL = "overall"


class Lesson(Protocol):
    """A network and what it learns from."""

    @property
    def network(self) -> nn.Module: ...

    def losses(self, epoch: int, random: np.random.Generator) -> Iterator[Tensor]:
        """Yield the loss of each batch of an epoch."""

    def validate(self, epoch: int) -> dict[str, float]:
        """Return a mark by each way of choosing an epoch. Higher is better."""


class Training:
    def __init__(self, lesson: Lesson, settings: Settings, seed: int, patience: int = 0) -> None:
        self.lesson = lesson
        self.settings = settings
        self.seed = seed
        self.patience = patience or settings.epochs
        self.history: list[dict[str, Any]] = []
        self.best: dict[str, Arrays] = {}  # The weights that each way of choosing prefers.
        self.weights = [weight for weight in lesson.network.parameters() if weight.requires_grad]
        kind = torch.optim.Adam if settings.optimizer == "adam" else torch.optim.Adadelta
        self.optimizer = kind(
            self.weights, settings.learning_rate, weight_decay=settings.weight_decay, foreach=True
        )

    @property
    def finished(self) -> bool:
        latest = max(map(self.best_epoch, self.best), default=len(self.history))
        return len(self.history) >= min(self.settings.epochs, latest + self.patience)

    def best_epoch(self, chooser: str) -> int:
        marked = [epoch for epoch in self.history if chooser in epoch["marks"]]
        return int(max(marked, key=lambda epoch: epoch["marks"][chooser])["epoch"])

    def advance(self) -> None:
        """Train one epoch. Its randomness depends on the seed and its number alone."""
        started, number = time.process_time(), len(self.history) + 1
        random = np.random.default_rng([self.seed, number])
        torch.manual_seed(int(random.integers(2**32)))
        network = self.lesson.network.train()
        losses = []
        for loss in self.lesson.losses(number, random):
            if not loss.isfinite():
                raise IqeError("Training diverged. Lower learning_rate, and use a new --output.")
            self.optimizer.zero_grad()
            torch.autograd.backward(loss)
            if self.settings.clipping:
                nn.utils.clip_grad_norm_(self.weights, self.settings.clipping, foreach=True)
            self.optimizer.step()
            losses.append(loss.item())
        network.eval()
        with torch.no_grad():
            marks = self.lesson.validate(number)
        seconds = round(time.process_time() - started, 1)
        self.history.append(
            {"epoch": number, "loss": fmean(losses), "marks": marks, "cpu_seconds": seconds}
        )
        self.best |= {
            name: weights_of(network) for name in marks if self.best_epoch(name) == number
        }

    def save(self) -> Checkpoint:
        arrays = under("network", weights_of(self.lesson.network))
        for number, weights in enumerate(self.best.values()):
            arrays |= under(f"best/{number}", weights)
        for number, state in self.optimizer.state_dict()["state"].items():
            arrays |= under(f"optimizer/{number}", {k: v.numpy() for k, v in state.items()})
        return Checkpoint({"history": self.history, "choosers": list(self.best)}, arrays)

    def restore(self, saved: Checkpoint) -> None:
        self.history = saved.label["history"]
        self.lesson.network.load_state_dict(tensors_of(from_under("network", saved.arrays)))
        for number, chooser in enumerate(saved.label["choosers"]):
            self.best[chooser] = from_under(f"best/{number}", saved.arrays)
        states = (from_under(f"optimizer/{n}", saved.arrays) for n in range(len(self.weights)))
        state = {number: tensors_of(arrays) for number, arrays in enumerate(states) if arrays}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})


def weights_of(network: nn.Module) -> Arrays:
    return {name: weight.numpy().copy() for name, weight in network.state_dict().items()}


def tensors_of(arrays: Arrays) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
