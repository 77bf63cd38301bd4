"""The sentences that teach the model of asks: people's labels, and a teacher's on list mail."""

import json
import lzma
import random
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from iqe.core.insight.ask_model import AskModel
from iqe.core.mail.alignment import words
from iqe.core.mail.reader import read_message
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from iqe.core.training.asks import train_ask_model
from iqe.daemon.sources.files import raw_messages

OLDER_SHARE = 0.85
SENTENCE_WORDS = range(2, 36)
# Adverts and notices repeat, so sentences that open alike count as one.
OPENING_WORDS = 5
FOLDS = 5
ENDS = 10
OFFICE_SENTENCES = 28_000
LIST_SENTENCES = 1_600
DRAWN_FOR_EACH = 3


def people_labelled(path: Path, split: str) -> dict[str, bool]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as lines:
        rows = [json.loads(line) for line in lines]
    return {row["text"]: row["label"] == "yes" for row in rows if row["split"] == split}


def is_held_out(text: str) -> bool:
    """A fifth of the training split, on which settings and the threshold are chosen."""
    return zlib.crc32(opening_of(text).encode()) % FOLDS == 0


def opening_of(text: str) -> str:
    return " ".join(words(text)[:OPENING_WORDS])


def mail_sentences(path: Path, count: int, avoided: Iterable[str]) -> list[str]:
    """Draw sentences of an archive's older part, none of which opens like an avoided one."""
    raws = list(raw_messages(path))
    older = raws[: int(len(raws) * OLDER_SHARE)]
    random.Random(0).shuffle(older)
    seen = set(map(opening_of, avoided))

    def fresh(texts: Sequence[str]) -> Iterable[str]:
        # A message's start and end, or a few newsletters would fill the set.
        for text in [*texts[:ENDS], *texts[ENDS:][-ENDS:]]:
            if len(text.split()) in SENTENCE_WORDS and opening_of(text) not in seen:
                seen.add(opening_of(text))
                yield text

    messages = ([sentence.text for sentence in read_message(raw).sentences] for raw in older)
    return list(islice((text for texts in messages for text in fresh(texts)), count))


def teacher_labelled(sentences: Path, office: Path, lists: Sequence[Path]) -> dict[str, float]:
    """Return a teacher's log-odds for sentences of the mail and of the training split."""
    labels = people_labelled(sentences, "train")
    known = {text: float(label) for text, label in labels.items() if not is_held_out(text)}
    # The labelled sentences come from the same office, and the test split must stay unseen.
    avoided = [*labels, *people_labelled(sentences, "test")]
    sieve = AskModel(train_ask_model(known, {}, ModelFile.read(SHIPPED)))
    texts = list(labels)
    for path, count in [(office, OFFICE_SENTENCES), *((path, LIST_SENTENCES) for path in lists)]:
        drawn = mail_sentences(path, DRAWN_FOR_EACH * count, avoided)
        # Most sentences plainly ask nothing, and the teacher's time is better spent on the others.
        promise = sieve.odds(drawn) + np.random.default_rng(0).gumbel(0, 2, len(drawn))
        texts += [drawn[i] for i in np.argsort(-promise)[:count]]

    from ask_teacher import Teacher  # Only this step needs transformers.

    torch.manual_seed(0)
    teacher = Teacher()
    teacher.fit(list(known), list(map(bool, known.values())))
    return dict(zip(texts, teacher.label(texts), strict=True))
