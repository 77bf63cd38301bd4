"""Greedy ROUGE labels: from a written summary to the sentences that best stand for it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from iqe.core.evaluation.rouge import Limited, words
from iqe.core.research.corpus import Document
from iqe.core.research.settings import ScoredSettings


def greedy_labels(document: Document, settings: ScoredSettings) -> list[int]:
    """Add the sentence that raises ROUGE-1 plus ROUGE-2 most, while one does and there is room."""
    limit = Limited("recall", settings.label_bytes, "bytes")
    by_recall = settings.labels == "recall"
    references = [
        _grams(words(limit.cut(text) if by_recall else text)) for text in document.references
    ]
    sentences = document.sentences[: settings.most_sentences]

    def worth(text: str) -> float:
        summary = words(limit.cut(text) if by_recall else text)
        grams: list[Sequence[object]] = [summary, list(pairwise(summary))]
        total = 0.0
        for reference in references:
            for wanted, said in zip(reference, grams, strict=True):
                shared = (Counter(filter(wanted.__contains__, said)) & wanted).total()
                size = wanted.total() if by_recall else (wanted.total() + len(said)) / 2
                total += shared / max(size, 1)
        return total

    picks: list[int] = []
    text, reached = "", 0.0
    while len(picks) < len(sentences) and limit.cut(text) == text:
        gains = {i: worth(text + s) for i, s in enumerate(sentences) if i not in picks}
        best = max(gains, key=gains.__getitem__)
        if gains[best] <= reached:
            break
        picks.append(best)
        text, reached = f"{text}{sentences[best]} ", gains[best]
    return picks


def _grams(tokens: Sequence[str]) -> tuple[Counter[object], Counter[object]]:
    return Counter(tokens), Counter(pairwise(tokens))
