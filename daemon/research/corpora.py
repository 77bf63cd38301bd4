"""Corpora from files: mbox, summary JSON Lines or post-reply JSON Lines, plain or compressed."""

import glob
import gzip
import hashlib
import json
import lzma
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from iqe.core.errors import IqeError
from iqe.core.mail.charsets import decode
from iqe.core.mail.message import READER_VERSION
from iqe.core.mail.reader import read_message
from iqe.core.research.corpus import Corpus, Document, pair_records, parse_record
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.sources.files import is_mbox, raw_messages
from iqe.daemon.terminal import notify

T = TypeVar("T")
_PART = re.compile(r"(.+)@(\d+(?:\.\d+)?)%?-(\d+(?:\.\d+)?)%?")
_FORMATS = "A corpus is an mbox, or JSON Lines of summaries or replies: see docs/experiments.md."


@dataclass(frozen=True)
class Source:
    """A file, or the part of it between two percentages of its messages or lines."""

    path: Path
    start: float = 0
    stop: float = 100

    @property
    def name(self) -> str:
        name = re.sub(r"(\.(jsonl?|ndjson|mbox|gz|xz))+$", "", self.path.name, flags=re.IGNORECASE)
        return re.sub(r"[^\w.-]", "_", name)

    def fingerprint(self) -> str:
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        return f"{self.name}-{digest}@{self.start:g}-{self.stop:g}"

    def part_of(self, items: list[T]) -> list[T]:
        return items[int(len(items) * self.start / 100) : int(len(items) * self.stop / 100)]


def find_sources(typed: str) -> list[Source]:
    """Resolve PATH or PATH@FROM-TO, where the path may have wildcards."""
    pattern, start, stop = typed, 0.0, 100.0
    if not Path(typed).exists() and (part := _PART.fullmatch(typed)):
        pattern, start, stop = part[1], float(part[2]), float(part[3])
    if not start < stop <= 100:
        raise IqeError(f"{typed} names no part of a file. Give rising percentages, such as @0-85.")
    path = Path(pattern).expanduser()
    found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    if not found:
        raise IqeError(f"{pattern} does not exist. Check the path.")
    if odd := [path for path in found if not path.is_file()]:
        raise IqeError(f"{odd[0]} is no plain file. Name the files, such as '{odd[0]}/*.mbox'.")
    return [Source(path, start, stop) for path in found]


def read_corpus(source: Source, cache: Path) -> Corpus:
    """Mail is mined once, and kept in `cache` as post-reply lines."""
    if is_mbox(source.path):
        mined = cache / f"{source.fingerprint()}-reader{READER_VERSION}.jsonl"
        if not mined.exists():
            notify(f"Mining the pairs of {source.path}")
            readings = list(map(read_message, source.part_of(list(raw_messages(source.path)))))
            lines = (json.dumps(record) + "\n" for record in pair_records(readings))
            write_atomically(mined, "".join(lines).encode())
        documents = _documents(Source(mined))
    else:
        documents = _documents(source)
    has_replies = any(document.reply for document in documents)
    usable = [
        document
        for document in documents
        if any(map(str.strip, document.sentences))
        and (document.reply if has_replies else document.references)
    ]
    if not usable:
        raise IqeError(f'{source.path} has no text with a "reply" or "references". {_FORMATS}')
    if len(usable) < len(documents):
        lacking = "a reply" if has_replies else "references"
        notify(f"{source.path}: left out {len(documents) - len(usable)} without text or {lacking}")
    return Corpus(source.name, usable, has_replies)


def _documents(source: Source) -> list[Document]:
    # Not splitlines: JSON strings may hold other line separators.
    lines = enumerate(re.split(r"\r\n?|\n", _text(source.path)), 1)
    documents = []
    for number, line in source.part_of([(n, line) for n, line in lines if line.strip()]):
        try:
            documents.append(parse_record(json.loads(line), number))
        except (json.JSONDecodeError, RecursionError):
            raise IqeError(f"Line {number} of {source.path} is no JSON. {_FORMATS}") from None
        except ValueError as error:
            raise IqeError(f"Line {number} of {source.path} {error}. {_FORMATS}") from None
    return documents


def _text(path: Path) -> str:
    data = path.read_bytes()
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        elif data.startswith(b"\xfd7zXZ"):
            data = lzma.decompress(data)
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error):
        raise IqeError(f"{path} is damaged or cut short. Copy or compress it again.") from None
    return decode(data)
