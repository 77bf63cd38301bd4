"""The training loop, a step at a time. Its state is enough to resume it exactly."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import torch

from iqe.core.models.features import Floats
from iqe.core.models.iqe import ImplicitQuoteExtractor
from iqe.core.models.vocabulary import Vocabulary
from iqe.core.training.batches import POSTS_PER_BATCH, pack, plan_batches
from iqe.core.training.examples import Example, Exchange, encode_exchange
from iqe.core.training.gate import Trial
from iqe.core.training.objectives import MOST_PICKS, Teachers, label_loss, teach

MOST_GRADIENT = 2.0
# The user's labels are few, so every step has some of them beside its batch.
LABELLED_POSTS_PER_STEP = 6
LABEL_WEIGHT = 0.25
# They often mean "sentences with these words", which the usual rate would never learn.
LABEL_WORD_RATE = 5.0


@dataclass(frozen=True)
class Settings:
    rounds: int
    learning_rate: float
    # Words are many and each is seen seldom, so they are the first to overfit.
    embedding_rate: float
    encoder_rate: float
    # What is checked and exported is a running mean of the weights, over about this many steps.
    averaged_steps: int
    # Each step takes the weights this share of the way back to their start, so that only what many
    # batches agree on is kept.
    pull: float = 0.0
    # Rounds in which the predictor sees whole posts, before the extractor has to serve it.
    predictor_rounds: int = 0
    teachers: Teachers = field(default_factory=Teachers)
    seed: int = 0


# Which exchanges make up a round, by their indexes.
Curriculum = Callable[[np.random.Generator], Sequence[int]]


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


class Trainer:
    def __init__(
        self,
        network: ImplicitQuoteExtractor,
        exchanges: Sequence[Exchange],
        curriculum: Curriculum,
        vocabulary: Vocabulary,
        settings: Settings,
        device: torch.device,
    ) -> None:
        self.network = network.to(device).train()
        self.average = copy.deepcopy(network).to(device).eval().requires_grad_(False)
        self._start = [weight.detach().clone() for weight in network.parameters()]
        self.settings = settings
        self.device = device
        self.step = 0
        self._exchanges = exchanges
        self._labelled = [i for i, exchange in enumerate(exchanges) if exchange.labels]
        self._vocabulary = vocabulary
        self._example = cache(lambda i: encode_exchange(exchanges[i], vocabulary))
        self._checked = cache(self._encode_trial)
        random = np.random.default_rng(settings.seed)
        lengths = [len(exchange.post.sentences) for exchange in exchanges]
        self._plan = [
            (number, batch)
            for number in range(settings.rounds)
            for batch in plan_batches(curriculum(random), lengths, random)
        ]
        encoder = network.encoder
        embedding = encoder.embedding.weight
        others = [
            w for part in network.children() if part is not encoder for w in part.parameters()
        ]
        self._optimizer = torch.optim.AdamW(
            [
                {"params": [embedding], "lr": settings.embedding_rate, "weight_decay": 0},
                {"params": list(encoder.lstm.parameters()), "lr": settings.encoder_rate},
                {"params": others, "lr": settings.learning_rate},
            ],
            weight_decay=0.1,
            fused=True,
        )

    @property
    def planned_steps(self) -> int:
        return len(self._plan)

    def advance(self) -> None:
        """Take one step. Its randomness depends on the seed and the step alone."""
        number, chosen = self._plan[self.step]
        random = np.random.default_rng([self.settings.seed, self.step])
        torch.manual_seed(int(random.integers(2**31)))
        teachers = self.settings.teachers
        examples = [self._example(i) for i in chosen]
        batch = pack(examples, random, self.device, with_replies=bool(teachers.replies))
        picks = int(random.integers(MOST_PICKS)) + 1
        whole_posts = number < self.settings.predictor_rounds
        self._optimizer.zero_grad()
        if self._labelled:
            self._learn_labels(random)
        lesson = teach(self.network, batch, teachers, None if whole_posts else picks)
        torch.autograd.backward(lesson.loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MOST_GRADIENT)
        self._optimizer.step()
        weights = self.network.parameters()
        for weight, start, mean in zip(
            weights, self._start, self.average.parameters(), strict=True
        ):
            weight.detach().lerp_(start, self.settings.pull)
            mean.lerp_(weight.detach(), 1 / self.settings.averaged_steps)
        self.step += 1

    def learned_exchanges(self, steps: int) -> list[Exchange]:
        """Return the exchanges that the first `steps` steps saw."""
        return [self._exchanges[i] for i in {i for _, batch in self._plan[:steps] for i in batch}]

    def check(self, trial: Trial, network: ImplicitQuoteExtractor) -> float:
        """Return a network's mean fit on held-out posts."""
        examples = self._checked(trial)
        odds: list[Floats] = []
        for start in range(0, len(examples), 4 * POSTS_PER_BATCH):
            group = examples[start : start + 4 * POSTS_PER_BATCH]
            batch = pack(group, np.random.default_rng(0), self.device, with_replies=False)
            with torch.no_grad():
                rows = teach(network, batch, Teachers(replies=0), None).attention.cpu().numpy()
            odds += [row[: len(example.quoted)] for row, example in zip(rows, group, strict=True)]
        return float(np.mean(trial.fit(odds)))

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimizer": self._optimizer.state_dict(),
        }

    def resume(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self._optimizer.load_state_dict(state["optimizer"])

    def _learn_labels(self, random: np.random.Generator) -> None:
        """Move the words' vectors at once, and leave the gradient for the step to add to."""
        chosen = random.permutation(self._labelled)[:LABELLED_POSTS_PER_STEP]
        batch = pack([self._example(i) for i in chosen], random, self.device, with_replies=False)
        torch.autograd.backward(LABEL_WEIGHT * label_loss(self.network, batch))
        words = self.network.encoder.embedding.weight
        if words.grad is not None:
            words.detach().sub_(words.grad, alpha=LABEL_WORD_RATE)

    def _encode_trial(self, trial: Trial) -> list[Example]:
        return [encode_exchange(exchange, self._vocabulary) for exchange in trial.exchanges]
