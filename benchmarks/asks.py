"""Score and time `find_asks` on the test split of people's labels, beside two simple peers.

    python benchmarks/asks.py SENTENCES.jsonl.xz

The split is for reporting alone. Choose settings with `recipes/ask_model.py --hold-out`.
"""

import argparse
import json
import lzma
import re
import time
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iqe.core.insight.asks import find_asks
from iqe.core.models.vocabulary import tokenize

KEYWORDS = re.compile(r"\w\?\W*$|\bplease\b|\b(?:can|could|would|will) you\b", re.IGNORECASE)
BUCKETS = 2**18
EPOCHS = 10
RATE = 0.05
RESAMPLES = 2000
MESSAGE_SENTENCES = 10

Finder = Callable[[Sequence[str]], list[bool]]


def keywords(texts: Sequence[str]) -> list[bool]:
    return [bool(KEYWORDS.search(text)) for text in texts]


def logistic_regression(texts: Sequence[str], labels: Sequence[bool]) -> Finder:
    """Fit one on words and pairs of words."""

    def columns(text: str) -> list[int]:
        tokens = ["", *tokenize(text)]
        return list({zlib.crc32(ascii(g).encode()) % BUCKETS for g in (*tokens, *pairwise(tokens))})

    rows, weights, random = list(map(columns, texts)), np.zeros(BUCKETS), np.random.default_rng(0)
    for i in random.permutation(EPOCHS * len(rows)) % len(rows):
        weights[rows[i]] += RATE * (labels[i] - (1 + np.tanh(weights[rows[i]].sum() / 2)) / 2)
    return lambda texts: [bool(weights[columns(text)].sum() > 0) for text in texts]


def f1(found: NDArray[np.bool_], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.asarray(2 * (found & truth).sum(-1) / (found.sum(-1) + truth.sum(-1)))


def report(name: str, finder: Finder, texts: Sequence[str], labels: Sequence[bool]) -> None:
    finder(texts[:1])
    start = time.process_time()
    messages = (texts[i : i + MESSAGE_SENTENCES] for i in range(0, len(texts), MESSAGE_SENTENCES))
    found, truth = np.concatenate(list(map(finder, messages))), np.array(labels)
    rate = len(texts) / (time.process_time() - start)
    draws = np.random.default_rng(0).integers(len(texts), size=(RESAMPLES, len(texts)))
    low, high = np.quantile(f1(found[draws], truth[draws]), [0.025, 0.975])
    print(
        f"{name:20}F1 {f1(found, truth):.3f} ({low:.3f} to {high:.3f}), "
        f"precision {truth[found].mean():.3f}, recall {found[truth].mean():.3f}, "
        f"{rate:,.0f} sentences a second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    path = parser.parse_args().sentences
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as lines:
        rows = [json.loads(line) for line in lines]

    def split(name: str) -> tuple[list[str], list[bool]]:
        own = [row for row in rows if row["split"] == name]
        return [row["text"] for row in own], [row["label"] == "yes" for row in own]

    report("keywords", keywords, *split("test"))
    report("logistic regression", logistic_regression(*split("train")), *split("test"))
    report("find_asks", find_asks, *split("test"))


if __name__ == "__main__":
    main()
