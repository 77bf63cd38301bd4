"""What experiments learn from and are scored on, and its form as JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from iqe.core.mail.alignment import quoted_sentences
from iqe.core.mail.message import Reading, Sentence
from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from iqe.core.mail.sentences import split_sentences
from iqe.core.mail.threads import is_reply
from iqe.core.models.ranker import Post

_PLAIN_TEXT = b"Content-Type: text/plain; charset=utf-8\n\n"
_NO_LETTERS = re.compile(r"\W+")
_LIST_TAG = re.compile(r"^\s*\[[^\]]*\]")


@dataclass(frozen=True, slots=True)
class Document:
    """A text, with whatever people wrote or chose about it."""

    id: str
    sentences: tuple[str, ...]
    references: tuple[str, ...] = ()  # People's own summaries.
    extracted: tuple[int, ...] = ()  # The sentences that every annotator chose.
    reply: tuple[str, ...] = ()
    quoted: tuple[int, ...] = ()  # The sentences that the reply quoted.

    @property
    def post(self) -> Post:
        return Post("", [Sentence(text) for text in self.sentences])


@dataclass(frozen=True)
class Corpus:
    """Summarized documents, or posts with one document for each reply."""

    name: str
    documents: Sequence[Document]
    has_replies: bool


def gist(sentences: Sequence[str]) -> str:
    """Return the same for two copies of a text, however they were split and cased."""
    return _NO_LETTERS.sub("", "".join(sentences)).lower()


def parse_record(record: Any, number: int) -> Document:
    """Read a line of either kind. A ValueError says what is wrong with it."""
    if not isinstance(record, dict):
        raise ValueError("is no JSON object")
    field = next((name for name in ("post", "sentences", "text") if record.get(name)), None)
    if field is None and not {"post", "sentences", "text"} & set(record):
        raise ValueError('has none of "post", "sentences" and "text"')
    sentences = _texts(record, field) if field else ()
    if field and isinstance(record[field], str):
        paragraphs = re.split(r"\n\s*\n", record[field])
        sentences = tuple(s for text in paragraphs for s in split_sentences(" ".join(text.split())))
    reply, quoted = _texts(record, "reply"), _indexes(record.get("quoted"), "quoted", sentences)
    if isinstance(record.get("reply"), str):
        reading = read_message(_PLAIN_TEXT + record["reply"].encode(errors="replace"))
        reply = tuple(sentence.text for sentence in reading.sentences)
        quoted = quoted or quoted_sentences([Sentence(text) for text in sentences], reading)
    if not isinstance(extracts := record.get("extracts") or [], list):
        raise ValueError('has "extracts" that are no list')
    chosen = [set(_indexes(extract, "extracts", sentences)) for extract in extracts if extract]
    return Document(
        str(record.get("id", number)),
        sentences,
        tuple(filter(str.strip, _texts(record, "references"))),
        tuple(sorted(set.intersection(*chosen))) if chosen else (),
        reply,
        quoted,
    )


def pair_records(readings: Sequence[Reading]) -> Iterator[dict[str, Any]]:
    """Yield mail as post-reply lines. The subject that opens a thread is its author's summary."""
    posts = {reading.identity: reading for reading in readings}
    for pair in mine_pairs(readings):
        post = posts.get(pair.post_id)
        opens = post and not post.message.ancestors and not is_reply(post)
        yield {
            "id": (post and post.message.message_id) or pair.post_id,
            "post": [sentence.text for sentence in pair.post],
            "reply": [sentence.text for sentence in pair.reply],
            "quoted": list(pair.quoted),
            "references": [_LIST_TAG.sub("", pair.post_subject).strip()] if opens else [],
        }


def _texts(record: dict[str, Any], field: str) -> tuple[str, ...]:
    value = record.get(field) or []
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'has a "{field}" that is neither a text nor a list of texts')
    return tuple(texts)


def _indexes(value: Any, field: str, sentences: Sequence[str]) -> tuple[int, ...]:
    indexes = value or []
    if not isinstance(indexes, list) or not all(
        type(index) is int and 0 <= index < len(sentences) for index in indexes
    ):
        raise ValueError(f'has "{field}" that are not sentence numbers, counted from 0')
    return tuple(indexes)
