"""Questions and requests."""

import re
from collections.abc import Sequence

_ASK = re.compile(r"\w[?？؟]\W*$|\bplease\b|\b(?:can|could|would|will) you\b", re.IGNORECASE)


def find_asks(texts: Sequence[str]) -> list[bool]:
    """Tell of each sentence whether it asks the reader something, or for something."""
    return [bool(_ASK.search(text)) for text in texts]
