"""Readings and summaries in the form in which they are stored."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import repeat
from operator import attrgetter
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
from iqe.core.summary import Summary, SummarySentence
from iqe.daemon.store import primers

_ZONES = {zone.value: zone for zone in Zone}
_sentence_row = attrgetter(*Sentence.__slots__)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class DamagedRecordError(sqlite3.DatabaseError):
    """Damage inside a value, which SQLite does not see but the value's checksum does."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


@dataclass(frozen=True, slots=True)
class PackedSummary:
    model: str
    reason: str | None
    sentences: bytes

    @classmethod
    def of(cls, summary: Summary) -> Self:
        return cls(summary.model, summary.reason, pack_summary(summary))


@dataclass(frozen=True, slots=True)
class Record:
    """A message ready to be written, so that a transaction holds no other work."""

    identity: str
    message_id: str
    sender: str
    moment: int
    offered: set[int]
    sought: set[int]
    reading: bytes
    summary: PackedSummary
    reader: int = READER_VERSION

    @classmethod
    def of(cls, reading: Reading, kept: bytes, summary: Summary) -> Self:
        from iqe.core.mail import threads  # Slow to import, and only writing needs it.

        return cls(
            reading.identity,
            _storable(reading.message.message_id),
            _storable(reading.message.sender),
            threads.moment(reading),
            threads.offered_keys(reading),
            threads.sought_keys(reading),
            pack_reading(reading, kept),
            PackedSummary.of(summary),
        )


def pack_reading(reading: Reading, kept: bytes) -> bytes:
    """Return a line of JSON and the kept message in one stream, so that their text is held once."""
    message = reading.message
    fields = [
        reading.identity,
        message.message_id,
        message.ancestors,
        message.sender,
        message.sender_name,
        message.subject,
        message.date and message.date.isoformat(),
        message.kind,
        reading.reason,
        list(map(_sentence_row, reading.sentences)),
        list(map(_sentence_row, reading.forwarded)),
        list(zip(*reading.lines, strict=True)),
    ]
    return _deflate(b"%b\n%b" % (_json(fields), kept), primers.READING)


def unpack_reading(blob: bytes) -> Reading:
    fields = json.loads(_inflate(blob, primers.READING).partition(b"\n")[0])
    identity, message_id, ancestors, sender, name, subject, date, kind, reason = fields[:9]
    sentences, forwarded, columns = fields[9:]
    texts, zones, depths = columns or ((), (), ())
    date = date and datetime.fromisoformat(date)
    rows = zip(texts, map(_ZONES.__getitem__, zones), depths, strict=True)
    return Reading(
        identity,
        Message(message_id, tuple(ancestors), sender, name, subject, date, Kind(kind)),
        tuple(map(tuple.__new__, repeat(Line), rows)),  # Twice as fast as calling Line.
        _sentences(sentences),
        _sentences(forwarded),
        reason and Reason(reason),
    )


def unpack_kept(blob: bytes) -> bytes:
    return _inflate(blob, primers.READING).partition(b"\n")[2]


def pack_sentences(sentences: Iterable[Sentence]) -> bytes:
    return _deflate(_json(list(map(_sentence_row, sentences))), primers.READING)


def unpack_sentences(blob: bytes) -> tuple[Sentence, ...]:
    return _sentences(json.loads(_inflate(blob, primers.READING)))


def pack_summary(summary: Summary) -> bytes:
    rows = summary.to_json()["sentences"]
    return _deflate(_json(rows), primers.SUMMARY) if rows else b""


def unpack_summary(message_id: str, sentences: bytes, reason: str | None, model: str) -> Summary:
    rows = json.loads(_inflate(sentences, primers.SUMMARY)) if sentences else []
    chosen = tuple(SummarySentence(**fields) for fields in rows)
    return Summary(message_id, chosen, Reason(reason) if reason else None, model)


def _sentences(rows: Iterable[list[Any]]) -> tuple[Sentence, ...]:
    return tuple([Sentence(*row) for row in rows])


def _storable(text: str) -> str:
    """SQLite refuses half a surrogate pair, which some charsets can decode to."""
    return text.encode(errors="replace").decode()


def _json(value: object) -> bytes:
    return _ENCODER.encode(value).encode(errors="surrogatepass")


def _deflate(data: bytes, primer: bytes) -> bytes:
    packer = zlib.compressobj(zdict=primer)
    return packer.compress(data) + packer.flush()


def _inflate(blob: bytes, primer: bytes) -> bytes:
    unpacker = zlib.decompressobj(zdict=primer)
    try:
        data = unpacker.decompress(blob)
    except (zlib.error, TypeError):
        data = b""
    if not unpacker.eof:
        raise DamagedRecordError("a stored message fails its checksum")
    return data
