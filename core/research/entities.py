"""The capitals tagger: it replaces names with the tags of a person, location or organization.

The paper uses the Stanford recognizer, a Java program. Masking only has to keep the predictor from
matching a post and a reply by a name, and capital letters find most names.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable

PERSON, LOCATION, ORGANIZATION = "_person_", "_location_", "_organization_"
_WORD = re.compile(r"[^\W\d_]{2,}")
_CAPITALIZED = r"\b[A-ZÀ-ÖØ-Þ][^\W\d_]+\b"
_RUN = re.compile(rf"{_CAPITALIZED}(?: {_CAPITALIZED})*")
_COMPANY = re.compile(
    r"\b(?:Inc|Corp|Corporation|Co|Company|Ltd|LLC|GmbH|Bank|Group|University|Institute"
    r"|Foundation|Association|Commission)$"
)
_PLACED = (" in ", " near ", " en ")


def common_words(sentences: Iterable[str]) -> list[str]:
    """Return the words that are no names: inside sentences, they are mostly in lower case."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        counts.update(_WORD.findall(sentence)[1:])
    return sorted(w for w, n in counts.items() if w.islower() and n > counts[w.capitalize()])


def mask_entities(sentence: str, common: Collection[str]) -> str:
    """Tag each run of capitalized words that has a name in it."""

    def tag(run: re.Match[str]) -> str:
        words = run[0].split()
        names = [i for i, word in enumerate(words) if word.lower() not in common]
        if not names:
            return run[0]
        if _COMPANY.search(run[0]) or words[names[0]].isupper():
            kind = ORGANIZATION
        else:
            kind = LOCATION if sentence.endswith(_PLACED, 0, run.start()) else PERSON
        return " ".join([*words[: names[0]], kind])

    return _RUN.sub(tag, sentence)
