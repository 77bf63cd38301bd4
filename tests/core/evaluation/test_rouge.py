import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from iqe.core.evaluation.rouge import Limited, rouge

PEER = RougeScorer(["rouge1", "rouge2", "rougeL"])
WORDS = st.sampled_from(["the", "The", "cat", "sat,", "on", "mat.", "it's", "42", "café", "a_b"])
TEXTS = st.lists(WORDS | st.text(max_size=4), max_size=90).map(" ".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_every_figure_is_that_of_rouge_score(summary, reference):
    theirs = PEER.score(reference, summary).values()

    for ours, expected in zip(rouge(summary, reference), theirs, strict=True):
        assert (*ours, ours.f1) == pytest.approx(tuple(expected))


def test_f1_cuts_the_summary_alone_and_averages_the_references():
    score = Limited("f1", 2, "words")(["one two", "three"], ["one two three four", "nothing"])

    assert score[0] == pytest.approx((2 * 1 * 0.5 / 1.5 + 0) / 2)


def test_limited_recall_cuts_the_reference_too():
    assert Limited("recall", 7, "bytes")(["one six ten"], ["one two ten"])[0] == 0.5


def test_a_cut_counts_bytes_and_splits_no_character():
    assert Limited("recall", 4, "bytes").cut("añaña") == "aña"
    assert Limited("recall", 5, "bytes").cut("añaña") == "aña"
