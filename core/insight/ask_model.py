"""A small convolutional network's odds that an English sentence asks for something.

`recipes/ask_model.py` makes its weights.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iqe.core.insight.weights import Weights, read_weights

SHIPPED = Path(__file__).with_name("asks.npz")
MOST_CHARS = 400
MOST_TOKENS = 48
WINDOW = 4
# An edge stands before and after each sentence.
EDGE, UNKNOWN = 0, 1
RESERVED_ROWS = ("\0", "\1")
SENTENCES_AT_ONCE = 128

_SPACED = [(mark, f" {mark} ") for mark in '.,?!:;()"/-*'] + [("’", "'")]
_DIGITS = [(digit, "0") for digit in "123456789"]


def tokens_of(texts: Sequence[str]) -> list[str]:
    """Return all texts' tokens, with an edge after each text's. One pass is quicker than many."""
    text = " \0 ".join([*(text[:MOST_CHARS].replace("\0", " ") for text in texts), ""]).lower()
    for old, new in _SPACED + _DIGITS:
        text = text.replace(old, new)
    return text.split()


def rows_of(texts: Sequence[str], rows: Mapping[str, int]) -> list[list[int]]:
    """Return each text's rows, between edges that let a window start at each of its words."""
    flat = list(map(rows.get, tokens_of(texts), repeat(UNKNOWN)))
    found, start = [], 0
    for _ in texts:
        end = flat.index(EDGE, start)
        found.append([EDGE, *flat[start:end][:MOST_TOKENS], *[EDGE] * (WINDOW - 1)])
        start = end + 1
    return found


class AskModel:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._rows = {word: row for row, word in enumerate(words_of(weights))}

    def odds(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return log-odds. A sentence's own do not depend on the others."""
        odds = np.zeros(len(texts), np.float32)
        for start in range(0, len(texts), SENTENCES_AT_ONCE):
            some = slice(start, start + SENTENCES_AT_ONCE)
            odds[some] = self._run(rows_of(texts[some], self._rows))
        return odds

    @np.errstate(invalid="ignore")  # Some BLAS kernels raise it from unused lanes.
    def _run(self, sentences: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        weights = self._weights
        flat = np.fromiter(chain.from_iterable(sentences), np.intp)
        counts = np.array([len(rows) - WINDOW + 1 for rows in sentences])
        starts = np.arange(counts.sum()) + (WINDOW - 1) * np.arange(len(counts)).repeat(counts)
        windows = weights["embedding.weight"].take(flat[starts[:, None] + np.arange(WINDOW)], 0)
        found = weights["windows.weight"] @ windows.reshape(len(starts), -1).T
        best = np.maximum.reduceat(found, counts.cumsum() - counts, 1).T
        pooled = np.maximum(best + weights["windows.bias"], 0)
        hidden = np.maximum(pooled @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
        return np.asarray(hidden @ weights["odds.weight"][0] + weights["odds.bias"])


def words_of(weights: Weights) -> list[str]:
    return weights["words"].tobytes().decode().split(" ")


@cache
def shipped_model() -> AskModel:
    return AskModel(read_weights(SHIPPED))
