"""One run of personal training: from a model and a mailbox's exchanges to a candidate."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from iqe.core.models.joined import Joined
from iqe.core.models.model_file import LEARNED_REPLIES, ModelFile
from iqe.core.training.examples import Exchange, Share, digest
from iqe.core.training.export import export, restore
from iqe.core.training.gate import Measure, Trial
from iqe.core.training.objectives import Teachers
from iqe.core.training.trainer import Curriculum, Settings, Trainer

# A mailbox has few labels, and an encoder that moves quickly learns them by heart.
SETTINGS = Settings(
    rounds=30,
    learning_rate=1.5e-3,
    embedding_rate=3e-4,
    encoder_rate=3e-4,
    averaged_steps=120,
)
# Quotes teach more than replies do. Where a mailbox has them, they lead: the replies' loss counts
# less, a round has only a share of others' unquoted posts, and summaries trust the result further.
LED_BY_QUOTES = replace(SETTINGS, teachers=Teachers(replies=0.4), pull=0.01)
UNQUOTED_SHARE = 0.5
MOST_QUOTABILITY = 0.8
# A round replays as many older exchanges as it has new ones, and no fewer than this.
FEWEST_REPLAYED = 1000
CHECKS_PER_ROUND = 2
STEPS_BETWEEN_CHECKS = range(10, 200)
PATIENCE = 12  # Checks without a new best, after which the run ends.


class PersonalRun:
    """Trains IQE, keeps its best state on the validation threads, and never sees reserved ones."""

    def __init__(
        self,
        start: ModelFile,
        shares: Mapping[Share, Sequence[Exchange]],
        measure: Measure,
        device: torch.device,
    ) -> None:
        settings, unquoted_share = SETTINGS, 1.0
        if measure is Measure.QUOTES:
            settings, unquoted_share = LED_BY_QUOTES, UNQUOTED_SHARE
            weights = start.label.weights | {"most_quotability": MOST_QUOTABILITY}
            start = replace(start, label=replace(start.label, weights=weights))
        self._start = start
        self._learned = set(start.arrays.get(LEARNED_REPLIES, np.zeros(0, np.int64)).tolist())
        network = restore(start)
        self._coverage = network.coverage
        # Taught by one mailbox, it would take all other kinds of mail for that kind.
        network.iqe.quoting.requires_grad_(False)
        vocabulary, training = start.vocabulary(), shares[Share.TRAINING]
        curriculum = replaying(training, self._learned, unquoted_share)
        self.trainer = Trainer(network.iqe, training, curriculum, vocabulary, settings, device)
        self.validation = Trial(shares[Share.VALIDATION], vocabulary, measure)
        steps = self.trainer.planned_steps // (settings.rounds * CHECKS_PER_ROUND)
        self._interval = min(max(steps, STEPS_BETWEEN_CHECKS.start), STEPS_BETWEEN_CHECKS.stop)
        self._best = copy.deepcopy(self.trainer.average)
        self._best_step, self._best_fit = 0, -np.inf
        self.curve = [(0, self.trainer.check(self.validation, self._best))]

    @property
    def finished(self) -> bool:
        stalled = self.trainer.step - self._best_step >= PATIENCE * self._interval
        return stalled or self.trainer.step >= self.trainer.planned_steps

    def advance(self) -> None:
        self.trainer.advance()
        if self.trainer.step % self._interval == 0:
            self._check()

    def candidate(self) -> ModelFile:
        """Return the best model so far. Its coverage network is the start's."""
        if self.curve[-1][0] != self.trainer.step:
            self._check()
        seen = self.trainer.learned_exchanges(self._best_step)
        learned = self._learned | {digest(pair.reply_id) for e in seen for pair in e.pairs}
        label = self._start.label
        like = replace(
            self._start,
            label=replace(label, base=label.base or label.name),
            arrays=self._start.arrays | {LEARNED_REPLIES: np.array(sorted(learned), np.int64)},
        )
        return export(Joined(copy.deepcopy(self._best), self._coverage), like, "personal")

    def state(self) -> dict[str, Any]:
        return {
            "trainer": self.trainer.state(),
            "best": self._best.state_dict(),
            "best_step": self._best_step,
            "curve": self.curve,
        }

    def resume(self, state: dict[str, Any]) -> None:
        self.trainer.resume(state["trainer"])
        self._best.load_state_dict(state["best"])
        self._best_step, self.curve = state["best_step"], state["curve"]
        if self._best_step:  # New mail may have joined the validation threads.
            self._best_fit = self.trainer.check(self.validation, self._best)

    def _check(self) -> None:
        fit = self.trainer.check(self.validation, self.trainer.average)
        self.curve.append((self.trainer.step, fit))
        if fit > self._best_fit:
            self._best.load_state_dict(self.trainer.average.state_dict())
            self._best_step, self._best_fit = self.trainer.step, fit


def replaying(
    exchanges: Sequence[Exchange], learned: set[int], unquoted_share: float = 1.0
) -> Curriculum:
    """A round has all that is new or that the user answered, and a fresh draw of the rest.

    Of its posts that nobody quoted and the user did not answer, it keeps `unquoted_share`.
    """
    own = np.array([any(pair.by_user for pair in e.pairs) for e in exchanges])
    new = np.array([any(digest(p.reply_id) not in learned for p in e.pairs) for e in exchanges])
    kept = own | np.array([bool(exchange.quoted) for exchange in exchanges])
    answered = np.array([bool(exchange.pairs) for exchange in exchanges])
    due, older = np.flatnonzero(own | new), np.flatnonzero(answered & ~(own | new))

    def draw(random: np.random.Generator) -> list[int]:
        chosen = np.append(due, random.permutation(older)[: max(len(due), FEWEST_REPLAYED)])
        return [int(i) for i in chosen if kept[i] or random.random() < unquoted_share]

    return draw
