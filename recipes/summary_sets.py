"""The labelled mail that teaches the coverage network."""

import hashlib
import json
import lzma
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from iqe.core.mail.message import Reading, Sentence
from iqe.core.models.ranker import Post
from iqe.core.training.coverage import Summarized

EXTRACTS = Path(__file__).with_name("extracts.txt")
WORTH_BY_RANK = (1.0, 1.0, 0.9, 0.7, 0.6)
# People's extracts are few, and they are what we aim at.
PEOPLE_WEIGHT = 3.0
MOST_SENTENCES = 80


def model_labelled(readings: Iterable[Reading]) -> Iterator[Summarized]:
    """Yield each message of extracts.txt as it was written, and again as one paragraph."""
    rows = (line.split() for line in EXTRACTS.read_text().splitlines() if line[0] != "#")
    extracts = {row[0]: dict(zip(row[1:], WORTH_BY_RANK, strict=False)) for row in rows}
    for reading in readings:
        if not (worth := extracts.pop(_digest(reading.message.message_id, 12), None)):
            continue
        endings = ("".join(filter(str.isalnum, s.text))[-30:] for s in reading.sentences)
        picked = [worth.get(_digest(ending, 6), 0.0) for ending in endings]
        if sum(map(bool, picked)) >= 0.75 * len(worth):
            run_on = [Sentence(sentence.text) for sentence in reading.sentences]
            for sentences in (reading.sentences, run_on):
                yield Summarized(Post(reading.message.subject, sentences), picked, weight=0.5)


def people_labelled(path: Path) -> Iterator[Summarized]:
    """Yield each document of a JSON Lines file: subject, sentences, references and extracts."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as lines:
        documents = [json.loads(line) for line in lines]
    for document in documents:
        sentences = [Sentence(text) for text in document["sentences"]]
        if len(sentences) > MOST_SENTENCES:
            continue
        post = Summarized(Post(document["subject"], sentences), references=document["references"])
        if extracts := [extract for extract in document["extracts"] if extract]:
            votes = (sum(i in extract for extract in extracts) for i in range(len(sentences)))
            post = replace(post, picked=[n / len(extracts) for n in votes], weight=PEOPLE_WEIGHT)
        yield post


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
