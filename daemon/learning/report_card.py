"""The serving model beside the shipped one and the baselines, on the user's reserved threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from iqe.core.evaluation.measures import Difference
from iqe.core.evaluation.quality import summary_quality
from iqe.core.mail.message import Reading
from iqe.core.models.baselines import BASELINES
from iqe.core.models.ranker import Ranker
from iqe.core.models.served import ServedModel
from iqe.core.summary import summarize
from iqe.core.training.examples import Share
from iqe.core.training.gate import Trial
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf
from iqe.daemon.learning.material import newest_shares
from iqe.daemon.learning.outcome import last_run
from iqe.daemon.learning.upgrade import gate_again
from iqe.daemon.store import open_store

COMPARED_MESSAGES = 2000
RIVALS = ("lead", "longest", "spread", "textrank", "random")


@dataclass(frozen=True)
class Marks:
    """A model's means; None where there is no mail to measure on."""

    model: str
    quote_mrr: float | None
    reply_identification: float | None
    summary_quality: float


@dataclass(frozen=True)
class ReportCard:
    model: str
    base: str
    answered_posts: int
    quoted_posts: int
    marks: list[Marks]
    mrr_against_base: Difference | None
    summaries_compared: int
    summaries_changed: int
    last_run: dict[str, Any] | None


def report_card(home: Home) -> ReportCard:
    gate_again(home)
    base = ServedModel(shelf.read_model(home, shelf.BASE))
    serving = shelf.load_model(home)
    personal = serving.name != base.name
    with open_store(home) as store:
        trial = Trial(newest_shares(store)[Share.RESERVED], base.vocabulary)
        readings = list(store.recent_readings(COMPARED_MESSAGES)) if personal else []
    models = {model.name: model for model in (serving, base, *map(BASELINES.__getitem__, RIVALS))}
    ranks = {name: trial.reciprocal_ranks(model) for name, model in models.items()}
    marks = [
        Marks(
            name,
            _mean(ranks[name]),
            _mean(trial.identifications(model)),
            fmean(summary_quality(model)),
        )
        for name, model in models.items()
    ]
    gain = None
    if personal and trial.quoted:
        threads = [exchange.thread for exchange in trial.quoted]
        gain = Difference.of(ranks[base.name], ranks[serving.name], threads)
    changes = [
        picks != _picks(reading, base)
        for reading in readings
        if (picks := _picks(reading, serving))
    ]
    posts = len(trial.answered), len(trial.quoted)
    return ReportCard(
        serving.name, base.name, *posts, marks, gain, len(changes), sum(changes), last_run(home)
    )


def _picks(reading: Reading, model: Ranker) -> list[str]:
    return [sentence.text for sentence in summarize(reading, model).sentences]


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
