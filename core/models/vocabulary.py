"""Words, their numbers in a model's tables, and their rarity."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

# Model files name their tokenizer: raise this whenever `tokenize` or the numbering changes.
TOKENIZER = "words-1"
PADDING = 0
BUCKETS = 4096
LINK = "<link>"

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+|{LINK}|\S")
_LINK = re.compile(r"(?:https?|ftp)://\S+")
_DIGIT = re.compile(r"\d")


def tokenize(text: str) -> list[str]:
    """Return a text's words and marks in lower case; a link is one token."""
    text = text.lower().replace("’", "'")
    return _TOKEN.findall(_LINK.sub(LINK, text) if "://" in text else text)


def is_word(token: str) -> bool:
    return token[0].isalnum()


def count_words(text: str) -> int:
    return sum(map(is_word, tokenize(text)))


class Vocabulary:
    """Known tokens have rows of their own, and the rest share hashed ones: no table ever grows."""

    def __init__(self, tokens: Sequence[str], rarity: NDArray[np.float32]) -> None:
        self.tokens = list(tokens)
        self.rarity = rarity  # For each row: 0 for a token in every message, 1 for an unknown one.
        self._rows = {token: row for row, token in enumerate(tokens, 1 + BUCKETS)}

    @classmethod
    def learn(cls, messages: Iterable[str], size: int) -> "Vocabulary":
        """Keep the tokens that stand in the most messages."""
        counts: Counter[str] = Counter()
        for text in messages:
            counts.update({_shape(token) for token in tokenize(text)})
        common = sorted(counts, key=lambda token: (-counts[token], token))[:size]
        logs = np.log([counts[token] for token in common])
        rarity = np.concatenate([np.ones(1 + BUCKETS), 1 - logs / max(logs[0], 1)])
        return cls(common, rarity.astype(np.float32))

    def __len__(self) -> int:
        return 1 + BUCKETS + len(self.tokens)

    def rows(self, tokens: Iterable[str]) -> list[int]:
        known = self._rows.get
        return [
            known(token) or known(_shape(token)) or 1 + zlib.crc32(ascii(token).encode()) % BUCKETS
            for token in tokens
        ]


def _shape(token: str) -> str:
    return _DIGIT.sub("0", token)
