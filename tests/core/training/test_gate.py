from dataclasses import replace

import numpy as np
import pytest
import torch

from iqe.core.evaluation.measures import Difference
from iqe.core.models.features import encode_post
from iqe.core.models.served import ServedModel
from iqe.core.training.examples import Share, gather
from iqe.core.training.gate import Measure, Trial, Verdict
from iqe.core.training.personal import PersonalRun
from iqe.core.training.trainer import best_device
from support.planted import planted_pairs, shipped, with_shuffled_labels

BASE = ServedModel(shipped())


@pytest.fixture(autouse=True)
def _one_thread():
    torch.set_num_threads(1)


def trained(pairs, measure=Measure.QUOTES):
    run = PersonalRun(shipped(), gather(pairs), measure, best_device())
    while not run.finished:
        run.advance()
    return ServedModel(run.candidate())


def judged(candidate, pairs):
    return Trial(gather(pairs)[Share.RESERVED], BASE.vocabulary).judge(candidate, BASE, BASE)


def test_a_habit_of_quoting_is_learned_and_changes_quotability_alone():
    pairs = planted_pairs()

    candidate = trained(pairs)

    verdict = judged(candidate, pairs)
    assert (verdict.measure, verdict.objection) == (Measure.QUOTES, None)
    assert verdict.mrr.before < 0.5 < 0.8 < verdict.mrr.after
    post = encode_post(gather(pairs)[Share.RESERVED][0].post, BASE.vocabulary)
    np.testing.assert_array_equal(candidate.weigh(post).terms, BASE.weigh(post).terms)
    np.testing.assert_array_equal(candidate.weigh(post).uses, BASE.weigh(post).uses)


def test_a_mailbox_that_only_top_posts_learns_from_its_replies():
    pairs = planted_pairs(quoting=False)

    verdict = judged(trained(pairs, Measure.JUDGE), pairs)

    assert (verdict.measure, verdict.objection) == (Measure.JUDGE, None)


@pytest.mark.parametrize("measure", Measure)
def test_training_on_shuffled_labels_is_refused(measure):
    pairs = planted_pairs(quoting=measure is Measure.QUOTES)

    verdict = judged(trained(with_shuffled_labels(pairs), measure), pairs)

    assert verdict.measure is measure
    assert verdict.objection


def test_reserved_threads_leave_no_trace_in_a_model_and_a_resumed_run_ends_the_same():
    shares = gather(planted_pairs(200))

    def start(shares):
        return PersonalRun(shipped(), shares, Measure.QUOTES, torch.device("cpu"))

    whole, first, second = start(shares), start(shares), start(shares | {Share.RESERVED: []})
    for _ in range(12):
        first.advance()
    second.resume(first.state())
    for run in (whole, second):
        while run.trainer.step < 20:
            run.advance()

    assert second.curve == whole.curve
    assert second.candidate().label.name == whole.candidate().label.name


GOOD = Verdict(
    Measure.QUOTES,
    posts=300,
    threads=90,
    fit=Difference(0.2, 0.25, 0.01),
    mrr=Difference(0.6, 0.6, 0.01),
    quality=Difference(0.7, 0.696, 0.01),
)


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ({"threads": 5}, "too few threads"),
        ({"fit": Difference(0.2, 0.21, 0.01)}, "no more than chance"),
        ({"mrr": Difference(0.6, 0.599, 0.01)}, "quoted sentences lower"),
        ({"mrr": None, "served": Difference(0.7, 0.68, 0.01)}, "what replies answer"),
        ({"quality": Difference(0.7, 0.688, 0.005)}, "bundled check"),
        ({"quality": Difference(0.7, 0.67, 0.03)}, "bundled check"),
    ],
)
def test_each_condition_alone_closes_the_gate(change, objection):
    assert GOOD.objection is None
    assert objection in replace(GOOD, **change).objection
