"""A post as arrays: its words, and what can be counted about each sentence and word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iqe.core.mail.message import Sentence
from iqe.core.models.asides import is_aside
from iqe.core.models.cues import CUE_OF, CUES
from iqe.core.models.ranker import Post
from iqe.core.models.vocabulary import PADDING, Vocabulary, is_word, tokenize

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

# The encoder reads a sentence padded to a multiple of this, in training and serving alike, so
# that training can run each length as one dense batch.
LENGTH_STEP = 6
MOST_TOKENS = 42

PLACE_FEATURES = 16
FORM_FEATURES = 10 + 2 * len(CUES)
TOPIC_FEATURES = 11
SENTENCE_FEATURES = PLACE_FEATURES + FORM_FEATURES + TOPIC_FEATURES
WORD_FEATURES = 7

# Some BLAS kernels raise this flag from unused lanes, on finite input and with a right result.
without_false_alarms = np.errstate(invalid="ignore")


@dataclass(frozen=True, slots=True)
class EncodedPost:
    """A post of N sentences with W distinct tokens."""

    tokens: Integers  # (N, K): vocabulary rows, padded.
    lengths: Integers  # (N,): the padded length of each.
    features: Floats  # (N, SENTENCE_FEATURES): place, then form, then topic.
    paragraphs: Integers  # (N,)
    counts: Floats  # (N, W): how often each sentence uses each word; 0 for marks.
    words: list[str]  # (W,)
    rows: Integers  # (W,): their vocabulary rows.
    word_features: Floats  # (W, WORD_FEATURES)
    asides: Floats  # (N,): 1 for a sentence that cannot stand in a summary.


@without_false_alarms
def encode_post(post: Post, vocabulary: Vocabulary) -> EncodedPost:
    """Encode a post that has at least one sentence."""
    sentences = [tokenize(sentence.text) or ["."] for sentence in post.sentences]
    columns: dict[str, int] = {}
    flat = np.array([columns.setdefault(t, len(columns)) for s in sentences for t in s])
    sizes = np.array([len(sentence) for sentence in sentences])
    count, width = len(sentences), len(columns)
    owner = np.arange(count).repeat(sizes)
    starts = sizes.cumsum() - sizes

    subject = set(tokenize(post.subject))
    rows = np.array(vocabulary.rows(columns))
    cue = np.array([CUE_OF.get(token, 0) for token in columns])[flat]
    wordlike = np.array([is_word(token) for token in columns], np.float32)
    in_subject = np.array([token in subject for token in columns], np.float32)
    rarity = vocabulary.rarity[rows]
    counts = np.bincount(owner * width + flat, minlength=count * width).astype(np.float32)
    counts = counts.reshape(count, width) * wordlike
    present = np.minimum(counts, 1)
    spread = present.sum(0)
    first_use = present.argmax(0)
    words = counts.sum(1)

    cues = np.bincount(owner * (len(CUES) + 1) + cue, minlength=count * (len(CUES) + 1))
    paragraphs = np.array([sentence.paragraph for sentence in post.sentences])
    features = np.concatenate(
        [
            _place_and_form(post.sentences, words.tolist()),
            np.sqrt(np.minimum(cues.reshape(count, -1)[:, 1:], 4)),
            _OPENERS[cue[starts]],
            _topic(present, rarity, in_subject, spread, first_use),
        ],
        axis=1,
        dtype=np.float32,
    )
    word_features = np.empty((width, WORD_FEATURES), np.float32)
    word_features[:, :5] = np.transpose(
        [np.log1p(counts.sum(0)), np.log1p(spread), rarity, in_subject, first_use / count]
    )
    word_features[:, 5:] = math.log1p(words.sum()) / 5, math.log(count) / 3
    tokens, lengths = _pad(rows[flat], sizes)
    texts = (sentence.text for sentence in post.sentences)
    asides = np.array(list(map(is_aside, texts, words.tolist())), np.float32)
    return EncodedPost(
        tokens, lengths, features, paragraphs, counts, list(columns), rows, word_features, asides
    )


def encode_tokens(
    sentences: Sequence[list[str]], vocabulary: Vocabulary
) -> tuple[Integers, Integers]:
    """Return what the encoder alone needs: padded rows and their lengths."""
    rows = vocabulary.rows(token for sentence in sentences for token in sentence)
    return _pad(np.array(rows, np.int64), np.array([len(sentence) for sentence in sentences]))


_OPENERS = np.eye(len(CUES) + 1, dtype=np.float32)[:, 1:]


def _pad(rows: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    lengths = (sizes.clip(1, MOST_TOKENS) + LENGTH_STEP - 1) // LENGTH_STEP * LENGTH_STEP
    places = np.arange(lengths.max())
    padded = np.append(rows, PADDING)
    starts = sizes.cumsum() - sizes
    return padded[np.where(places < sizes[:, None], starts[:, None] + places, -1)], lengths


def _place_and_form(sentences: Sequence[Sentence], words: list[float]) -> Floats:
    count, total, longest = len(sentences), sum(words) + 1, max(words) + 1
    paragraph_words: dict[int, float] = {}
    for sentence, size in zip(sentences, words, strict=True):
        paragraph_words[sentence.paragraph] = paragraph_words.get(sentence.paragraph, 0) + size
    answers = sum(sentence.after_quote for sentence in sentences)
    table = []
    before, within, answer_age = 0.0, 0, math.inf
    for i, (sentence, size) in enumerate(zip(sentences, words, strict=True)):
        text, paragraph = sentence.text, sentence.paragraph
        following = sentences[i + 1] if i + 1 < count else None
        within = within + 1 if i and paragraph == sentences[i - 1].paragraph else 0
        answer_age = 1 if sentence.after_quote else answer_age + 1
        capitals = sum(map(str.istitle, text.split()[1:]))
        table.append(
            (
                1 / (i + 1),
                1 / (count - i),
                i / count,
                before / total,
                math.log1p(before) / 5,
                math.log(count) / 3,
                1 / (within + 1),
                not following or following.paragraph != paragraph,
                paragraph == sentences[0].paragraph,
                paragraph == sentences[-1].paragraph,
                paragraph_words[paragraph] / total,
                math.log1p(paragraph_words[paragraph]) / 4,
                1 / answer_age,
                bool(following and following.after_quote),
                math.log1p(answers),
                sentence.listed,
                # Form, from here on.
                math.log1p(size) / 2,
                size / longest,
                size < 4,
                size < 7,
                text.endswith((".", "。")),
                text.endswith(("?", "？")),
                text.endswith((":", "：")),
                text[-1:].isalnum(),
                capitals / (size + 1),
                sum(map(text.count, "0123456789")) ** 0.5 / 3,
            )
        )
        before += size
    return np.array(table, np.float32)


def _topic(
    present: Floats, rarity: Floats, in_subject: Floats, spread: Floats, first_use: Integers
) -> Floats:
    """Measure what each sentence shares with the subject and with the other sentences."""
    count = len(present)
    weighted = present * rarity
    mass = weighted.sum(1)
    unit = weighted / np.sqrt((weighted * weighted).sum(1, keepdims=True) + 0.1)
    similar = unit @ unit.T
    similar.flat[:: count + 1] = 0
    centrality = similar.sum(1)
    shared = weighted @ np.log(np.maximum(spread, 1))
    subject = weighted @ in_subject
    new = np.bincount(first_use, rarity * (spread > 0), count)
    introduced = np.bincount(first_use, rarity * (spread > 1), count)
    return np.transpose(
        [
            centrality / (centrality.max() + 0.01),
            centrality * (10 / (count + 2)),
            similar.max(1),
            shared / (shared.max() + 0.01),
            np.log1p(shared),
            np.log1p(subject),
            subject / (subject.max() + 0.01),
            np.log1p(mass),
            mass / (present.sum(1) + 1),
            new / (mass + 0.01),
            np.log1p(introduced),
        ]
    )
