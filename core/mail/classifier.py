"""A linear model of single lines, for where no structure says what a line is.

`recipes/train_lines.py` makes its weights from mailing lists.
"""

import json
import re
from functools import cache, lru_cache
from importlib.resources import files
from itertools import repeat
from operator import add
from typing import NamedTuple

WEIGHTS_FILE = "line_weights.json"
_SAMPLE_CHARS = 120
_TOKEN = re.compile(r"[^\W\d_]++|[^\w\s]|_")
_LINK = re.compile(r"<?(?:https?|ftp)://\S++")
_REPEATS = re.compile(r"a(?<=aa)a*+|A(?<=AA)A*+|0(?<=00)0*+| (?<=   ) *+")


class Verdict(NamedTuple):
    """Log-odds against the line being prose."""

    technical: float
    signature: float


class _Shapes(dict[int, str]):
    """Maps a letter to "A" or "a" and a digit to "0", so that any script has the same shapes."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalpha():
            return "A" if character.isupper() else "a"
        return "0" if character.isdigit() else character


_SHAPES = _Shapes({code: _Shapes()[code] for code in range(0x500)} | {9: "    "})


def line_features(line: str) -> list[str]:
    """Return a line's words and signs, the shapes of its words, and how it starts and ends."""
    if "://" in line:
        line = _LINK.sub("URL", line[: 10 * _SAMPLE_CHARS])
    line = line[:_SAMPLE_CHARS].rstrip()
    shape = _REPEATS.sub("", line.translate(_SHAPES))
    shapes = shape.split()
    return [
        *_TOKEN.findall(line.lower()),
        *map(add, repeat("s "), shapes),
        f"^ {shape[:3]}",
        f"$ {shape[-2:]}",
        f"= {shape[:24]}",
        f"n {min(len(shapes), 12)}",
        f"gaps {min(shape.strip().count('  '), 3)}",
    ]


@lru_cache(maxsize=2048)
def judge(line: str) -> Verdict:
    """Score one line."""
    total = sum(map(_weights().get, line_features(line), repeat(0j)))
    return Verdict(total.real, total.imag)


def is_known(word: str) -> bool:
    """Say whether many people use the word, and use it in prose."""
    weight = _weights().get(word.lower())
    return weight is not None and weight.imag <= 0


@cache
def _weights() -> dict[str, complex]:
    """Each feature's two weights as one complex number, so that one `sum` adds up both."""
    stored = json.loads(files("iqe.core.mail").joinpath(WEIGHTS_FILE).read_bytes())
    return {feature: complex(*pair) for feature, pair in stored.items()}
