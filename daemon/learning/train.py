"""Personal training, from the store's pairs to a promotion or a refusal."""

import math
import os
import sys
import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec

from iqe.core.errors import IqeError
from iqe.core.models.served import ServedModel
from iqe.core.training.examples import RESERVED_PERCENT, VALIDATION_PERCENT, Exchange, Share
from iqe.core.training.gate import FEWEST_THREADS, Trial
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf
from iqe.daemon.learning.material import newest_shares
from iqe.daemon.learning.outcome import Outcome, Result
from iqe.daemon.learning.upgrade import gate_again
from iqe.daemon.locks import GLANCE_SECONDS, lock
from iqe.daemon.store import open_store
from iqe.daemon.terminal import notify

FEWEST_PAIRS = 200
FEWEST_VALIDATION_THREADS = 5
# Of the time budget, what is kept for the export and the gate.
GATE_SHARE = 0.1


def train(home: Home, minutes: float) -> Outcome:
    """Go on from the serving model, and promote the result if it passes the gate."""
    deadline = time.monotonic() + 60 * minutes * (1 - GATE_SHARE)
    home.create()
    try:
        held = lock(home, "train").acquire(GLANCE_SECONDS)
    except TimeoutError:
        raise IqeError("This home is being trained already. Wait for that run to end.") from None
    with held:
        for draft in home.models.glob("*.model.draft"):  # Of a run killed as it saved its model.
            draft.unlink()
        gate_again(home)
        with open_store(home) as store:
            shares = newest_shares(store)
        pairs = sum(len(exchange.pairs) for share in shares.values() for exchange in share)
        if needed := pairs_needed(pairs, shares):
            outcome = Outcome(Result.TOO_LITTLE_MAIL, shelf.active_name(home), pairs, needed)
        else:
            outcome = _train_and_judge(home, shares, pairs, deadline)
        try:
            outcome.save(home)
        except OSError as error:
            notify(f"The report card will lack this run ({error.strerror}). Free some disk space.")
        return outcome


def pairs_needed(pairs: int, shares: Mapping[Share, Sequence[Exchange]]) -> int:
    """Estimate how many more pairs make enough, in all and for each share of the threads."""
    threads = {share: len({e.thread for e in exchanges}) for share, exchanges in shares.items()}
    missing_threads = max(
        (FEWEST_THREADS - threads[Share.RESERVED]) * 100 / RESERVED_PERCENT,
        (FEWEST_VALIDATION_THREADS - threads[Share.VALIDATION]) * 100 / VALIDATION_PERCENT,
        FEWEST_THREADS - threads[Share.TRAINING],
    )
    pairs_per_thread = pairs / sum(threads.values()) if pairs else 1
    return max(0, FEWEST_PAIRS - pairs, math.ceil(missing_threads * pairs_per_thread))


def lower_priority() -> None:
    """Let whatever else the user runs go first, for the rest of this process."""
    if sys.platform == "win32":
        import ctypes

        idle_priority_class, this_process = 0x40, ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, idle_priority_class)
    else:
        os.nice(10)


def _train_and_judge(
    home: Home, shares: Mapping[Share, Sequence[Exchange]], pairs: int, deadline: float
) -> Outcome:
    if not (find_spec("torch") and find_spec("onnx")):
        raise IqeError(
            "Training needs torch and onnx. In the project's folder, run `make install` or "
            '`pip install ".[train]"`.'
        )
    # The ONNX exporter warns of every packed LSTM from C++, where only this can silence it.
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    from iqe.daemon.learning.session import Session

    start = shelf.read_model(home, shelf.active_name(home))
    base = ServedModel(shelf.read_model(home, shelf.BASE))
    trial = Trial(shares[Share.RESERVED], base.vocabulary)
    session = Session(home, start, shares, trial.measure)
    session.work_until(deadline)
    run = session.run
    candidate = run.candidate()
    verdict = trial.judge(ServedModel(candidate), ServedModel(start), base)
    objection = verdict.objection
    try:
        if not objection and not shelf.promote(home, candidate, beaten=start.label.name):
            objection = "another model was chosen while it trained"
    except OSError as error:
        raise IqeError(
            f"The new model cannot be saved in {home.models} ({error.strerror}), so "
            f"{start.label.name} still serves. Free some disk space, and train again."
        ) from error
    if run.finished or not objection:
        session.discard_checkpoint()
    return Outcome(
        Result.REFUSED if objection else Result.PROMOTED,
        shelf.active_name(home),
        pairs,
        own_pairs=sum(pair.by_user for share in shares.values() for e in share for pair in e.pairs),
        labels=sum(len(exchange.labels) for exchange in shares[Share.TRAINING]),
        steps=run.trainer.step,
        resumed_at=session.resumed_at,
        finished=run.finished,
        device=run.trainer.device.type,
        objection=objection,
        gate=verdict,
        curve_measure=run.validation.measure,
        curve=run.curve,
    )
