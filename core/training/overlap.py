"""How many rare words each sentence of a post shares with a reply."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iqe.core.models.features import Floats
from iqe.core.models.vocabulary import Vocabulary, is_word


@dataclass(frozen=True, slots=True)
class Bags:
    """The distinct words of each sentence, end to end."""

    words: NDArray[np.uint32]
    weights: Floats
    owners: NDArray[np.int16]
    norms: Floats


def bags_of(sentences: Sequence[list[str]], vocabulary: Vocabulary) -> Bags:
    bags = [sorted(filter(is_word, set(sentence))) for sentence in sentences]
    words = [word for bag in bags for word in bag]
    weights = vocabulary.rarity[vocabulary.rows(words)] ** 2
    owners = np.arange(len(bags), dtype=np.int16).repeat([len(bag) for bag in bags])
    # The added 1 keeps a sentence of one shared word from looking like a perfect match.
    norms = np.sqrt(1 + np.bincount(owners, weights, len(bags))).astype(np.float32)
    hashes = np.array([zlib.crc32(word.encode()) for word in words], np.uint32)
    return Bags(hashes, weights, owners, norms)


def similarity(post: Bags, reply: Bags) -> Floats:
    """Return each sentence's cosine with a reply that was bagged whole."""
    known = np.sort(reply.words)
    shared = known.searchsorted(post.words, "right") > known.searchsorted(post.words)
    dots = np.bincount(post.owners, post.weights * shared, len(post.norms))
    return (dots / (post.norms * reply.norms)).astype(np.float32)
