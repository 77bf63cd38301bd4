"""The sentences that teach the model of asks: people's labels, and a teacher's on list mail."""

import json
import lzma
import random
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from iqe.core.mail.alignment import words
from iqe.core.mail.reader import read_message
from iqe.daemon.sources.files import raw_messages

OLDER_SHARE = 0.85
SENTENCE_WORDS = range(2, 36)
# Adverts and notices repeat, so sentences that open alike count as one.
OPENING_WORDS = 5
FOLDS = 5
OFFICE_SENTENCES = 24_000
LIST_SENTENCES = 3_000


def people_labelled(path: Path, split: str) -> dict[str, bool]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as lines:
        rows = [json.loads(line) for line in lines]
    return {row["text"]: row["label"] == "yes" for row in rows if row["split"] == split}


def is_held_out(text: str) -> bool:
    """A fifth of the training split, on which settings and the threshold are chosen."""
    return zlib.crc32(_opening(text).encode()) % FOLDS == 0


def list_sentences(path: Path, count: int, avoided: Iterable[str]) -> list[str]:
    """Draw sentences of an archive's older part, none of which opens like an avoided one."""
    raws = list(raw_messages(path))
    draw = random.Random(0)
    older = raws[: int(len(raws) * OLDER_SHARE)]
    draw.shuffle(older)
    seen = set(map(_opening, avoided))

    def fresh(texts: Sequence[str]) -> Iterable[str]:
        # A message's start and end, or a few newsletters would fill the set.
        for text in [*texts[:4], *texts[4:][-4:]]:
            if len(text.split()) in SENTENCE_WORDS and _opening(text) not in seen:
                seen.add(_opening(text))
                yield text

    messages = ([sentence.text for sentence in read_message(raw).sentences] for raw in older)
    return list(islice((text for texts in messages for text in fresh(texts)), count))


def teacher_labelled(sentences: Path, office: Path, lists: Sequence[Path]) -> dict[str, float]:
    """Return a teacher's log-odds for sentences of the mail, and for the held-out fifth."""
    import torch
    from ask_teacher import Teacher

    labels = people_labelled(sentences, "train")
    # The labelled sentences come from the same office, and the test split must stay unseen.
    avoided = [*labels, *people_labelled(sentences, "test")]
    texts = list_sentences(office, OFFICE_SENTENCES, avoided)
    texts += [t for path in lists for t in list_sentences(path, LIST_SENTENCES, avoided)]
    texts += filter(is_held_out, labels)
    known = [text for text in labels if not is_held_out(text)]
    torch.manual_seed(0)
    teacher = Teacher()
    teacher.fit(known, [labels[text] for text in known])
    return dict(zip(texts, teacher.label(texts), strict=True))


def _opening(text: str) -> str:
    return " ".join(words(text)[:OPENING_WORDS])
