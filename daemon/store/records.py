"""Readings and summaries in the form in which they are stored."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self

from iqe.core.mail.message import (
    READER_VERSION,
    Kind,
    Line,
    Message,
    Reading,
    Reason,
    Sentence,
    Zone,
)
from iqe.core.mail.threads import moment, offered_keys, sought_keys
from iqe.core.summary import Summary, SummarySentence


@dataclass(frozen=True, slots=True)
class Record:
    """A message ready to be written, so that a transaction holds no other work."""

    identity: str
    message: Message
    moment: int
    offered: set[int]
    sought: set[int]
    kept: bytes
    reading: bytes
    summary: Summary
    reader: int = READER_VERSION

    @classmethod
    def of(cls, reading: Reading, kept: bytes, summary: Summary) -> Self:
        return cls(
            reading.identity,
            reading.message,
            moment(reading),
            offered_keys(reading),
            sought_keys(reading),
            zlib.compress(kept),
            pack_reading(reading),
            summary,
        )


def unpack_kept(blob: bytes) -> bytes:
    return zlib.decompress(blob)


def pack_reading(reading: Reading) -> bytes:
    message = reading.message
    return _pack(
        {
            "identity": reading.identity,
            "message": asdict(message) | {"date": message.date and message.date.isoformat()},
            "lines": [(line.text, line.zone, line.depth) for line in reading.lines],
            "sentences": _sentence_rows(reading.sentences),
            "forwarded": _sentence_rows(reading.forwarded),
            "reason": reading.reason,
        }
    )


def unpack_reading(blob: bytes) -> Reading:
    fields = _unpack(blob)
    headers = fields["message"]
    headers["ancestors"] = tuple(headers["ancestors"])
    headers["date"] = headers["date"] and datetime.fromisoformat(headers["date"])
    headers["kind"] = Kind(headers["kind"])
    return Reading(
        fields["identity"],
        Message(**headers),
        tuple(Line(text, Zone(zone), depth) for text, zone, depth in fields["lines"]),
        _sentences(fields["sentences"]),
        _sentences(fields["forwarded"]),
        fields["reason"] and Reason(fields["reason"]),
    )


def pack_sentences(sentences: Iterable[Sentence]) -> bytes:
    return _pack(_sentence_rows(sentences))


def unpack_sentences(blob: bytes) -> tuple[Sentence, ...]:
    return _sentences(_unpack(blob))


def pack_summary(summary: Summary) -> str:
    return _json(summary.to_json()["sentences"])


def unpack_summary(message_id: str, sentences: str, reason: str | None, model: str) -> Summary:
    chosen = tuple(SummarySentence(**fields) for fields in json.loads(sentences))
    return Summary(message_id, chosen, Reason(reason) if reason else None, model)


def _sentence_rows(sentences: Iterable[Sentence]) -> list[list[Any]]:
    return [[getattr(sentence, name) for name in Sentence.__slots__] for sentence in sentences]


def _sentences(rows: Iterable[list[Any]]) -> tuple[Sentence, ...]:
    return tuple(Sentence(*row) for row in rows)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _pack(value: object) -> bytes:
    return zlib.compress(_json(value).encode())


def _unpack(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
