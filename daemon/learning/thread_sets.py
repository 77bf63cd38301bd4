"""Public sets of threads with people's summaries, for the recipe and its benchmark."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path

from iqe.core.insight.thread_pool import Turn
from iqe.core.mail.message import Message, Reading, Sentence
from iqe.core.training.threads import SummarizedThread

# Threads with extracts are few, and they are the only office mail.
EXTRACTED_WEIGHT = 3.0


def read_threads(path: Path) -> Iterator[SummarizedThread]:
    """Read JSON Lines of subject, messages (from, sentences), sentences, references, extracts."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as lines:
        documents = [json.loads(line) for line in lines]
    for document in documents:
        readings = (
            Reading(
                f"{document['id']} {number}",
                Message(sender=message["from"].lower(), subject=document["subject"]),
                sentences=tuple(map(Sentence, message["sentences"])),
            )
            for number, message in enumerate(document["messages"])
        )
        texts = document["sentences"]
        extracts = [frozenset(texts[i] for i in each) for each in document["extracts"] if each]
        turns = [Turn(reading, {}) for reading in readings]
        weight = EXTRACTED_WEIGHT if extracts else 1.0
        yield SummarizedThread(turns, document["references"], extracts, weight)
