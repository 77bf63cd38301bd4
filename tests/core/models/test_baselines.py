from collections import Counter

import numpy as np
import pytest

from iqe.core.mail.message import Sentence
from iqe.core.models.baselines import (
    BASELINES,
    MOST_SENTENCES,
    learn_idf,
    lexrank,
    pacsum,
    pagerank,
)
from iqe.core.models.ranker import Post

HUB = [
    "Ferries leave early.",
    "Somebody brought cake.",
    "Storms delay ferries and damage piers.",
    "Piers need paint.",
    "Storms come tonight.",
]


def order(name, texts):
    return [pick.index for pick in BASELINES[name].rank(Post("", [*map(Sentence, texts)]))]


@pytest.mark.parametrize("name", ["textrank", "lexrank", "pacsum", "klsum-smoothed"])
def test_the_sentence_that_joins_the_others_ranks_first(name):
    assert order(name, HUB)[0] == 2


def test_pagerank_of_a_star_is_the_known_one():
    star = np.array([[9.0, 1, 1], [1, 0, 0], [1, 0, 0]])

    assert pagerank(star) == pytest.approx([18 / 37, 19 / 74, 19 / 74])


def test_klsum_takes_the_least_divergence_over_the_summarys_own_words():
    texts = ["a a a b", "c d e f g", "a b", "h a c c", "b b i"]
    whole = Counter(" ".join(texts).split())

    def divergence(picks):
        said = Counter(" ".join(texts[i] for i in picks).split())
        shares = ((whole[word] / whole.total(), n / said.total()) for word, n in said.items())
        return sum(p * np.log(p / q) for p, q in shares)

    picks = order("klsum", texts)

    for step in range(len(texts)):
        assert picks[step] == min(picks[step:], key=lambda i: divergence([*picks[:step], i]))


def test_smoothed_klsum_does_not_say_a_thing_twice():
    texts = ["Storms delay ferries.", "Storms delay ferries.", "Piers need paint."]

    assert order("klsum-smoothed", texts) == [0, 2, 1]


def test_pacsum_tells_earlier_from_later():
    texts = ["Storms delay ferries.", "Storms close piers.", "Cake."]

    assert np.argmax(pacsum(texts, None, backward=0.2, threshold=0)) == 0
    assert np.argmax(pacsum(texts, None, backward=0.8, threshold=0)) == 1


def test_lexrank_draws_no_edge_for_a_word_that_is_everywhere():
    idf = learn_idf(["the end"] * 50)
    ranks = lexrank(["the ferry", "the pier", "red cake", "red paint"], idf)

    assert ranks[0] == ranks[1] < ranks[2]


@pytest.mark.parametrize("name", ["textrank", "lexrank", "pacsum", "klsum"])
def test_sentences_past_the_limit_rank_last(name):
    ranked = order(name, [f"Note {n} on pier {n % 7}." for n in range(MOST_SENTENCES + 3)])

    assert ranked[MOST_SENTENCES:] == list(range(MOST_SENTENCES, MOST_SENTENCES + 3))
