"""From pairs to training examples, and which threads are kept out of training."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from iqe.core.mail.message import Pair, Reading, Sentence
from iqe.core.models.features import Floats, Integers, encode_post, encode_tokens
from iqe.core.models.ranker import Post
from iqe.core.models.vocabulary import Vocabulary, count_words, tokenize
from iqe.core.training.overlap import Bags, bags_of

FEWEST_POST_SENTENCES = 3
MOST_POST_SENTENCES = 80
FEWEST_POST_WORDS = 30
FEWEST_REPLY_WORDS = 8
MOST_REPLY_SENTENCES = 8
# A reply that quotes more of a post than this has chosen nothing.
MOST_QUOTED_SHARE = 0.6
USER_WEIGHT = 4.0

# Any change to these or to `thread_of` would let threads that models trained on reach the gate.
RESERVED_PERCENT = 25
VALIDATION_PERCENT = 5
_PREFIX = re.compile(r"\s*(?:\[[^\]]*\]|\w{1,4}(?:\[\d+\])? ?[:：])")


class Share(Enum):
    """What a thread is used for, for good."""

    TRAINING = auto()
    VALIDATION = auto()  # Tells a run when to stop, so that the gate's threads choose nothing.
    RESERVED = auto()  # Seen by the gate and the report card alone.


def thread_of(subject: str, identity: str) -> int:
    """Number a thread by its subject, which no late or missing message can change."""
    topic = subject[:200].casefold()
    while prefix := _PREFIX.match(topic):
        topic = topic[prefix.end() :]
    return digest("".join(filter(str.isalnum, topic))[:40] or identity)


def share_of(thread: int) -> Share:
    lot = thread % 100
    if lot < RESERVED_PERCENT:
        return Share.RESERVED
    return Share.VALIDATION if lot < RESERVED_PERCENT + VALIDATION_PERCENT else Share.TRAINING


def digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:7])


@dataclass
class Exchange:
    """A post, the user's labels on it, and its direct replies, cut to what training reads."""

    post: Post
    thread: int
    pairs: list[Pair] = field(default_factory=list)
    labels: dict[int, bool] = field(default_factory=dict)  # Whether a sentence is important.

    @property
    def quoted(self) -> frozenset[int]:
        """Return what the user quoted or else what anyone did, unless that is most of the post."""
        choosy = [pair for pair in self.pairs if pair.quoted and self._is_choice(pair.quoted)]
        quoted = {i for pair in [p for p in choosy if p.by_user] or choosy for i in pair.quoted}
        return (
            frozenset(i for i in quoted if self.labels.get(i, True))
            if self._is_choice(quoted)
            else frozenset()
        )

    def _is_choice(self, quoted: Iterable[int]) -> bool:
        sizes = [len(sentence.text) for sentence in self.post.sentences]
        return sum(sizes[i] for i in quoted) <= MOST_QUOTED_SHARE * sum(sizes)


def is_usable(pair: Pair) -> bool:
    """Tell whether a post leaves a choice, and its reply says or quotes something."""
    return (
        FEWEST_POST_SENTENCES <= len(pair.post) <= MOST_POST_SENTENCES
        and _has_words(pair.post, FEWEST_POST_WORDS)
        and _has_words(pair.reply, 1 if pair.quoted else FEWEST_REPLY_WORDS)
    )


def gather(
    pairs: Iterable[Pair], labelled: Iterable[tuple[Reading, Mapping[str, bool]]] = ()
) -> dict[Share, list[Exchange]]:
    """Group the usable pairs and the user's labels by post, and the posts by their share."""
    posts: dict[str, Exchange] = {}
    for pair in filter(is_usable, pairs):
        thread = thread_of(pair.post_subject, pair.post_id)
        branch = thread_of(pair.reply_subject, pair.post_id)
        # A reply under a new subject opens another thread, which may be a reserved one.
        if share_of(branch) is not Share.RESERVED or share_of(thread) is Share.RESERVED:
            exchange = Exchange(Post(pair.post_subject, pair.post), thread)
            exchange = posts.setdefault(pair.post_id, exchange)
            # Copies of a post that were recovered from two replies may be split differently.
            same = len(pair.post) == len(exchange.post.sentences)
            quoted, reply = pair.quoted if same else (), pair.reply[:MOST_REPLY_SENTENCES]
            exchange.pairs.append(replace(pair, post=(), reply=reply, quoted=quoted))
    for reading, labels in labelled:
        _add_labels(posts, reading, labels)
    shares: dict[Share, list[Exchange]] = {share: [] for share in Share}
    for exchange in posts.values():
        shares[share_of(exchange.thread)].append(exchange)
    return shares


def _add_labels(posts: dict[str, Exchange], reading: Reading, labels: Mapping[str, bool]) -> None:
    """Labels on held-out threads stay out: they may neither teach a model nor sway its judge."""
    thread = thread_of(reading.message.subject, reading.identity)
    if share_of(thread) is not Share.TRAINING:
        return
    key = reading.identity
    sentences = reading.sentences
    if any(sentence.text in labels for sentence in reading.forwarded):
        key, sentences = f"{key} with its forward", sentences + reading.forwarded
    # Of a long message, the labelled sentences and its opening.
    kept = sorted(range(len(sentences)), key=lambda i: sentences[i].text not in labels)
    post = Post(reading.message.subject, [sentences[i] for i in sorted(kept[:MOST_POST_SENTENCES])])
    exchange = posts.get(key) or Exchange(post, thread)
    texts = [sentence.text for sentence in exchange.post.sentences]
    exchange.labels = {i: labels[text] for i, text in enumerate(texts) if text in labels}
    if exchange.labels:
        posts[key] = exchange


@dataclass(frozen=True, slots=True)
class Text:
    """Sentences as the encoder takes them, and their words for the overlap."""

    tokens: NDArray[np.int32]
    lengths: Integers
    bags: Bags


@dataclass(frozen=True, slots=True)
class Example:
    """An exchange as arrays."""

    post: Text
    features: Floats
    quoted: Floats  # 1 for each quoted sentence; all 0 if no reply chose.
    labels: Floats  # 1 where the user said "important", -1 for "not important", else 0.
    replies: tuple[Text, ...]
    reply_weights: tuple[float, ...]
    thread: int


def encode_exchange(exchange: Exchange, vocabulary: Vocabulary) -> Example:
    encoded = encode_post(exchange.post, vocabulary)
    quoted = np.zeros(len(encoded.lengths), np.float32)
    quoted[list(exchange.quoted)] = 1
    labels = np.zeros_like(quoted)
    labels[list(exchange.labels)] = [1 if wanted else -1 for wanted in exchange.labels.values()]
    post = [tokenize(sentence.text) for sentence in exchange.post.sentences]
    return Example(
        Text(encoded.tokens.astype(np.int32), encoded.lengths, bags_of(post, vocabulary)),
        encoded.features,
        quoted,
        labels,
        tuple(_encode_reply(pair.reply, vocabulary) for pair in exchange.pairs),
        tuple(USER_WEIGHT if pair.by_user else 1.0 for pair in exchange.pairs),
        exchange.thread,
    )


def _encode_reply(reply: Sequence[Sentence], vocabulary: Vocabulary) -> Text:
    sentences = [tokenize(sentence.text) for sentence in reply[:MOST_REPLY_SENTENCES]]
    tokens, lengths = encode_tokens(sentences, vocabulary)
    whole = [token for sentence in sentences for token in sentence]
    return Text(tokens.astype(np.int32), lengths, bags_of([whole], vocabulary))


def _has_words(sentences: Iterable[Sentence], wanted: int) -> bool:
    for sentence in sentences:
        wanted -= count_words(sentence.text)
        if wanted <= 0:
            return True
    return False
