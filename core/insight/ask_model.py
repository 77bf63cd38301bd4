"""A small convolutional network's odds that an English sentence asks for something.

`recipes/ask_model.py` makes its weights.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iqe.core.insight.weights import Weights, read_weights

SHIPPED = Path(__file__).with_name("asks.npz")
MOST_CHARS = 400
MOST_TOKENS = 48
WINDOW = 4
# Stands before and after each sentence, and fills a row of a batch.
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


def batches_of(
    texts: Sequence[str], rows: Mapping[str, int], size: int
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]]:
    """Yield texts of like length: their indexes, their rows, and which windows are their own."""
    flat = np.fromiter(map(rows.get, tokens_of(texts), repeat(UNKNOWN)), np.intp)
    ends = np.flatnonzero(flat == EDGE)
    starts = np.append(0, ends[:-1] + 1)
    lengths = np.minimum(ends - starts, MOST_TOKENS)
    order = lengths.argsort(kind="stable")
    for first in range(0, len(texts), size):
        chosen = order[first : first + size]
        own = lengths[chosen, None]
        places = np.arange(-1, own.max() + WINDOW - 1)
        inside = (places >= 0) & (places < own)
        tokens = np.where(inside, flat.take(starts[chosen, None] + places, mode="clip"), EDGE)
        yield chosen, tokens, places[: 1 - WINDOW] < own


class AskModel:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._rows = {word: row for row, word in enumerate(words_of(weights))}

    def odds(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return log-odds. A sentence's own do not depend on the others."""
        weights, odds = self._weights, np.zeros(len(texts), np.float32)
        for chosen, tokens, own in batches_of(texts, self._rows, SENTENCES_AT_ONCE):
            windows = np.lib.stride_tricks.sliding_window_view(tokens.T, WINDOW, 0)
            words = weights["embedding.weight"].take(windows, 0).reshape(own.size, -1)
            with np.errstate(invalid="ignore"):  # Some BLAS kernels raise it from unused lanes.
                found = (words @ weights["windows.weight"].T).reshape(*own.T.shape, -1)
                found[~own.T] = -np.inf
                pooled = np.maximum(found.max(0) + weights["windows.bias"], 0)
                hidden = np.maximum(pooled @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
                odds[chosen] = hidden @ weights["odds.weight"][0] + weights["odds.bias"]
        return odds


def words_of(weights: Weights) -> list[str]:
    return weights["words"].tobytes().decode().split(" ")


@cache
def shipped_model() -> AskModel:
    return AskModel(read_weights(SHIPPED))
