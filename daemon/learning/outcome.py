"""What a run of `train` came to. The last one is kept for the report card."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from iqe.core.training.gate import Verdict
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically

LAST_RUN = "last-run.json"


class Result(StrEnum):
    PROMOTED = "promoted"
    REFUSED = "refused"
    TOO_LITTLE_MAIL = "too little mail"


@dataclass(frozen=True)
class Outcome:
    outcome: Result
    model: str  # The one that serves now.
    pairs: int  # The usable ones, of all shares.
    pairs_needed: int = 0
    own_pairs: int = 0  # Those in which the user replied.
    labels: int = 0  # The user's labels on sentences of the threads that are trained on.
    steps: int = 0
    resumed_at: int = 0
    finished: bool = True  # False if the time budget ended the run.
    device: str | None = None
    objection: str | None = None
    gate: Verdict | None = None
    curve_measure: str | None = None
    curve: list[tuple[int, float]] = field(default_factory=list)  # Step, and fit on validation.

    def save(self, home: Home) -> None:
        write_atomically(home.models / LAST_RUN, json.dumps(asdict(self)).encode())


def last_run(home: Home) -> dict[str, Any] | None:
    try:
        return asdict(Outcome(**json.loads((home.models / LAST_RUN).read_bytes())))
    except (FileNotFoundError, TypeError, ValueError):
        return None
