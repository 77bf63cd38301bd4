import math

import numpy as np
import pytest

from iqe.core.evaluation.measures import Difference, quote_likelihood, reciprocal_rank


def test_reciprocal_rank_counts_the_first_quote_within_four():
    assert reciprocal_rank([4, 2, 0, 1, 3], {0, 1}) == 1 / 3
    assert reciprocal_rank([4, 2, 0, 1, 3], {3}) == 0


def test_quote_likelihood_is_relative_to_a_blind_guess():
    assert quote_likelihood(np.full(4, 7.0), {1}) == pytest.approx(0)
    assert quote_likelihood(np.log([1, 3, 1, 1]), {1}) == pytest.approx(math.log(2))


def test_many_posts_of_few_threads_are_little_evidence():
    before, after = [0] * 200, [1] * 100 + [-0.5] * 100

    assert Difference.of(before, after, range(200)).rose_beyond_chance
    assert not Difference.of(before, after, [i // 50 for i in range(200)]).rose_beyond_chance


def test_no_change_is_neither_a_rise_nor_a_fall():
    same = Difference.of([1, 2, 3], [1, 2, 3], range(3))

    assert not same.rose_beyond_chance
    assert not same.fell_beyond_chance
