import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from iqe.core.evaluation.quality import checked_posts, summary_quality
from iqe.core.mail.message import Sentence
from iqe.core.models.baselines import BASELINES
from iqe.core.models.features import encode_post
from iqe.core.models.label import SHIPPED
from iqe.core.models.ranker import Post
from iqe.core.models.selection import Evidence, rank_sentences
from iqe.core.models.served import Quotability, ServedModel
from iqe.core.training.export import restore
from support.planted import shipped

MODEL = ServedModel(shipped())
QUOTABILITY = Quotability(shipped())


def post_of(*texts):
    return Post("Boat shed", [Sentence(text) for text in texts])


def order(model, post):
    return [pick.index for pick in model.rank(post)]


def test_the_served_model_ranks_as_the_torch_model_does():
    network = restore(shipped())
    for checked in checked_posts():
        encoded = encode_post(checked.post, MODEL.vocabulary)
        with torch.no_grad():
            outputs = network(*map(torch.tensor, MODEL.inputs(encoded)))
        evidence = Evidence(*(output.numpy() for output in outputs))
        served = MODEL.weigh(encoded)

        for part in ("quotability", "quoting", "terms", "uses"):
            np.testing.assert_allclose(getattr(served, part), getattr(evidence, part), atol=1e-4)
        ranking = rank_sentences(encoded, evidence, MODEL.weights)
        assert order(MODEL, checked.post) == [pick.index for pick in ranking]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=80) | st.just("We meet on Friday."), max_size=12))
def test_any_sentences_are_each_ranked_once_with_falling_scores(texts):
    for model in (MODEL, QUOTABILITY, *BASELINES.values()):
        picks = model.rank(post_of(*texts))
        scores = [sum(pick.terms.values()) for pick in picks]

        assert sorted(pick.index for pick in picks) == list(range(len(texts)))
        assert np.isfinite(scores).all()
        assert (np.diff(scores) < 1e-9).all()


def test_the_end_of_a_very_long_message_is_weighed():
    filler = ["And so on."] * 900
    request = "Please send me the signed contract for the boat shed by Friday 14 March."

    ranking = order(MODEL, post_of(*filler, request))

    assert sorted(ranking) == list(range(901))
    assert 900 in ranking[:3]


def test_a_summary_does_not_say_the_same_thing_twice():
    news = "The builder will replace the roof of the boat shed on Monday for 900 euros."
    post = post_of(
        news,
        "Members must move their boats to the yard by Sunday evening.",
        news,
        "The committee pays for it from the reserve, so fees stay the same.",
        "Thanks for your patience.",
    )

    assert sorted(order(MODEL, post)[:3]) in ([0, 1, 3], [1, 2, 3])


@pytest.mark.parametrize(
    "aside",
    [
        "It does.",
        "The plan for the boat shed is this:",
        "Thanks again for the boat shed.",
        "Please do not forward this link to the boat shed survey, as it is unique to each member.",
        "From: The Boat Shed Committee",
    ],
)
def test_an_aside_ranks_below_any_news(aside):
    news = "The roof leaks again.", "A builder comes on Monday.", "Who can let him in?"

    assert order(MODEL, post_of(aside, *news))[-1] == 0


def test_quotability_weighs_more_where_replies_quote_but_is_bounded():
    encoded = encode_post(checked_posts()[0].post, MODEL.vocabulary)
    evidence = MODEL.weigh(encoded)
    certain = replace(evidence, quotability=np.full_like(evidence.quotability, 20))

    def weight(odds):
        changed = replace(certain, quoting=np.float32([odds]))
        return rank_sentences(encoded, changed, MODEL.weights)[0].terms["quotability"]

    assert weight(-20) == pytest.approx(MODEL.weights.least_quotability)
    assert weight(-20) < weight(-1) < weight(20)
    assert weight(20) == pytest.approx(MODEL.weights.most_quotability)


@pytest.mark.parametrize("baseline", BASELINES)
def test_the_shipped_model_beats_each_baseline_on_the_bundled_check(baseline):
    assert sum(summary_quality(MODEL)) > sum(summary_quality(BASELINES[baseline]))


def test_the_shipped_model_is_small():
    assert SHIPPED.stat().st_size < 10_000_000


def test_serving_loads_no_torch_and_turns_telemetry_off_first(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = """if True:
        import os, sys
        from iqe.daemon.home import Home
        from iqe.daemon.learning.shelf import load_model
        seen = []
        sys.addaudithook(lambda event, facts: event == "import" and facts[0] == "onnxruntime"
                         and seen.append(os.environ.get("ORT_DISABLE_TELEMETRY")))
        load_model(Home.locate())
        print(seen[0], "torch" in sys.modules)
    """

    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)

    assert output.split() == ["1", "False"]
