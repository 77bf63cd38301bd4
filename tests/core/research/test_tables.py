import numpy as np
import pytest

from iqe.core.research.corpus import Corpus, Document
from iqe.core.research.iqe_tables import iqe_tables, quoted_posts, rerank
from iqe.core.research.settings import IqeSettings
from iqe.core.research.tables import Results, gap, lead, mean, ratio


@pytest.mark.parametrize(
    ("compare", "truth"),
    [(lead, 0.25), (ratio, 1.25), (lambda ours, theirs: gap(mean(ours), mean(theirs[::-1])), 0.25)],
)
def test_an_interval_holds_the_truth_nineteen_times_in_twenty(compare, truth):
    random = np.random.default_rng(0)
    cells = [compare(random.normal(1.25, 1, 200), random.normal(1, 1, 200)) for _ in range(1000)]

    assert 0.93 < np.mean([abs(cell.value - truth) < cell.margin for cell in cells]) < 0.97


def test_reranking_reorders_the_summary_and_brings_in_nothing():
    assert rerank([4, 0, 2, 1, 3], by_textrank=[1, 2, 3, 4, 0]) == [2, 4, 0, 1, 3]


def test_a_posts_quotes_are_joined_and_one_that_is_mostly_quoted_is_left_out():
    first, second = tuple("abcd"), tuple("efgh")
    quotes = [(first, (0,)), (first, (3,)), (first, (0, 1, 2)), (second, (0, 1)), (second, (2,))]
    pairs = Corpus("", [Document("", post, quoted=quoted) for post, quoted in quotes], True)

    kept = quoted_posts(pairs, IqeSettings(fewest_post_words=0)).documents

    assert [(post.sentences, post.quoted) for post in kept] == [(first, (0, 3))]


def test_the_tables_average_the_seeds_and_set_an_ablation_against_its_own():
    document = Document("", tuple("abcdef"), ("a b c",), quoted=(0,))
    summaries, quotes = Corpus("s", [document] * 2, False), Corpus("q", [document] * 2, True)
    right, wrong = [[0, 1, 2, 3, 4, 5]] * 2, [[5, 4, 3, 0, 1, 2]] * 2
    results = Results()
    rows = [("textrank", wrong), ("iqe", right), ("iqe", wrong), ("iqe-no-masking", wrong)]
    for corpus in (summaries, quotes):
        for row, orders in rows:
            results.add(corpus, row, orders)

    tables = {t.name: t.to_json()["rows"] for t in iqe_tables(results, [summaries, quotes], [1, 2])}

    assert tables["rouge/s"]["iqe"]["R-1 60"]["value"] == 0.5
    assert tables["ablations/s"]["iqe-no-masking"]["IQE's lead in R-1 60"]["value"] == 1
    assert tables["quotes"]["textrank"]["IQE's ratio"]["value"] == (1 + 1 / 4) / 2 / (1 / 4)
