"""First word vectors, from which words stand near each other.

Factorizing shifted pointwise mutual information gives what skip-gram converges to, in seconds.
"""

from collections.abc import Iterable

import numpy as np
import torch

from iqe.core.models.features import Floats
from iqe.core.models.vocabulary import PADDING, Vocabulary, tokenize

WINDOW = 3
SMOOTHING = 0.75


def learn_word_vectors(sentences: Iterable[str], vocabulary: Vocabulary, width: int) -> Floats:
    """Return a vector of length 1 for each row of the vocabulary."""
    gap = [PADDING] * WINDOW
    size = len(vocabulary)
    rows = np.fromiter(
        (row for text in sentences for row in vocabulary.rows(tokenize(text)) + gap), np.int64
    )
    seen = []
    for distance in range(1, WINDOW + 1):
        left, right = rows[:-distance], rows[distance:]
        real = (left != PADDING) & (right != PADDING)
        # Words to the left and to the right are different contexts: order tells a word's role.
        seen += [(left * 2 * size + right)[real], (right * 2 * size + size + left)[real]]
    cells, counts = np.unique(np.concatenate(seen), return_counts=True)
    word, context = np.divmod(cells, 2 * size)
    context_share = np.bincount(context, counts) ** SMOOTHING
    context_share /= context_share.sum()
    information = np.log(counts / np.bincount(word, counts)[word] / context_share[context])
    kept = information > 0
    matrix = torch.sparse_coo_tensor(
        torch.tensor(np.stack([word[kept], context[kept]])),
        torch.tensor(information[kept], dtype=torch.float32),
        (size, 2 * size),
        check_invariants=True,
    )
    left_vectors, strengths, _ = torch.svd_lowrank(matrix, q=width + 16, niter=4)
    vectors = torch.nn.functional.normalize((left_vectors * strengths.sqrt())[:, 1 : width + 1])
    vectors[PADDING] = 0
    return vectors.numpy()
