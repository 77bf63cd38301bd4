"""The IQE paper's baselines, with the idf and PacSum's weights taken from validation data."""

from collections.abc import Sequence
from itertools import product

from iqe.core.models.baselines import BASELINES, learn_idf, with_idf
from iqe.core.models.ranker import Ranker
from iqe.core.research.corpus import Document
from iqe.core.research.iqe_lesson import validation_mark

# Longest is not in the paper. It shows how much of a ROUGE F1 is mere length.
NAMES = ("lead", "textrank", "lexrank", "random", "klsum", "klsum-smoothed", "pacsum", "longest")
BACKWARD = (-1.0, 0.0, 0.3, 0.5, 0.7)
THRESHOLDS = (0.0, 0.3)
TUNING_DOCUMENTS = 300


def tuned_baselines(validation: Sequence[Document]) -> dict[str, Ranker]:
    idf = learn_idf(" ".join(document.sentences) for document in validation)
    sample = validation[:TUNING_DOCUMENTS]
    lexrank, pacsum = max(
        (with_idf(idf, backward=b, threshold=t) for b, t in product(BACKWARD, THRESHOLDS)),
        key=lambda pair: validation_mark(sample, [pair[1].rank(d.post) for d in sample]),
    )
    return {**BASELINES, lexrank.name: lexrank, pacsum.name: pacsum}
