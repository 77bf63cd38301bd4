"""The default model as it serves: ONNX Runtime and numpy, no torch."""

from collections.abc import Sequence

import numpy as np

from iqe.core.models.features import EncodedPost, encode_post
from iqe.core.models.model_file import EMBEDDING, WORD_VECTORS, ModelFile
from iqe.core.models.ranker import Pick, Post
from iqe.core.models.runtime import open_session
from iqe.core.models.selection import Evidence, Weights, rank_sentences

# The work grows with the square of the sentences weighed. Of a longer message, its opening and
# its end are weighed, and the middle ranks last.
OPENING_SENTENCES = 160
CLOSING_SENTENCES = 40


class ServedModel:
    """Ranks by quotability and coverage together."""

    def __init__(self, file: ModelFile) -> None:
        self.name = file.label.name
        self.vocabulary = file.vocabulary()
        self.weights = Weights(**file.label.weights)
        self._embedding = file.arrays[EMBEDDING].astype(np.float32)
        self._word_vectors = file.arrays[WORD_VECTORS].astype(np.float32)
        self._session = open_session(file.graph)

    def rank(self, post: Post) -> list[Pick]:
        return self.rank_all([post])[0]

    def rank_all(self, posts: Sequence[Post]) -> list[list[Pick]]:
        # Each stage runs over all the posts, and so stays in the processor's cache.
        encoded = [encode_post(_weighed(post), self.vocabulary) for post in posts if post.sentences]
        evidence = [self.weigh(post) for post in encoded]
        rankings = map(self._order, encoded, evidence)
        return [_with_middle(next(rankings), post) if post.sentences else [] for post in posts]

    def weigh(self, post: EncodedPost) -> Evidence:
        return Evidence(*self._session.run(None, dict(zip(INPUTS, self.inputs(post), strict=True))))

    def inputs(self, post: EncodedPost) -> Sequence[np.typing.NDArray[np.generic]]:
        """Return the graph's inputs in the order of `INPUTS`."""
        tokens, words = self._embedding.take(post.tokens, 0), self._word_vectors.take(post.rows, 0)
        return tokens, post.lengths, post.features, post.counts, words, post.word_features

    def _order(self, post: EncodedPost, evidence: Evidence) -> list[Pick]:
        return rank_sentences(post, evidence, self.weights)


class Quotability(ServedModel):
    """Ranks by IQE alone."""

    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        self.name = f"iqe of {self.name}"

    def _order(self, post: EncodedPost, evidence: Evidence) -> list[Pick]:
        odds = evidence.quotability.tolist()
        order = sorted(range(len(odds)), key=lambda i: -odds[i])
        return [Pick(i, {"quotability": odds[i]}) for i in order]


def _middle(post: Post) -> range:
    return range(OPENING_SENTENCES, len(post.sentences) - CLOSING_SENTENCES)


def _weighed(post: Post) -> Post:
    if not (middle := _middle(post)):
        return post
    return Post(post.subject, [*post.sentences[: middle.start], *post.sentences[middle.stop :]])


def _with_middle(picks: list[Pick], post: Post) -> list[Pick]:
    if not (middle := _middle(post)):
        return picks
    last = {"position": sum(picks[-1].terms.values())}
    ends = [Pick(p.index + len(middle) * (p.index >= middle.start), p.terms) for p in picks]
    return ends + [Pick(i, last) for i in middle]


# Each input of the graph, with the names of its axes that vary.
INPUTS = {
    "tokens": {0: "sentences", 1: "length"},
    "lengths": {0: "sentences"},
    "features": {0: "sentences"},
    "counts": {0: "sentences", 1: "words"},
    "words": {0: "words"},
    "word_features": {0: "words"},
}
