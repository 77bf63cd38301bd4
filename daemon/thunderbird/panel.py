"""The requests behind the panel: a message's ranked sentences, and the user's labels."""

import logging
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict, replace

from iqe.core.errors import IqeError
from iqe.core.insight.answers import answered_lines
from iqe.core.insight.asks import find_asks
from iqe.core.mail.alignment import words
from iqe.core.mail.message import Reading, Reason
from iqe.core.mail.reader import read_message
from iqe.core.summary import rank_message
from iqe.daemon.home import Home
from iqe.daemon.insight.stored import quoted_by
from iqe.daemon.learning.shelf import QUOTABILITY, serving_model
from iqe.daemon.store import open_store
from iqe.daemon.thunderbird import feed
from iqe.daemon.thunderbird.protocol import Reply, Request, fits

# The panel does without labels and quoters sooner than wait for a locked store.
PATIENCE_SECONDS = 0.2
# Of a selection that runs over several sentences, this many words must lie in one to label it.
OVERLAP_WORDS = 3

log = logging.getLogger(__name__)


def summarize(home: Home, request: Request) -> Reply:
    return _describe(home, request, read_message(request.raw()))


def teach(home: Home, request: Request) -> Reply:
    reading = read_message(request.raw())
    if reading.reason is Reason.ENCRYPTED or request.optional("private", bool):
        raise IqeError("Nothing of encrypted mail is stored, so it cannot be taught.")
    if not (texts := _selected(reading, request.required("text", str))):
        raise IqeError("That text is not the author's own prose. Select part of a sentence.")
    important = request.optional("important", bool)
    with open_store(home) as store:
        if not store.conversations.row_of(reading.identity):
            feed.store_taught(home, store, request, reading.identity)
        store.labels.save(reading.identity, texts, important)
    return _describe(home, request, reading)


def chosen_model(request: Request) -> str | None:
    return QUOTABILITY if request.optional("model", str) == "iqe" else None


def _describe(home: Home, request: Request, reading: Reading) -> Reply:
    labels, quoters = ({}, {}) if request.optional("private", bool) else _marks(home, reading)
    ranking = rank_message(reading, serving_model(home, chosen_model(request)), labels)
    answers = answered_lines(reading)
    asks = find_asks([sentence.text for sentence in ranking.sentences])
    sentences: list[Reply] = [
        asdict(sentence)
        | {
            "ask": ask and not sentence.forwarded,
            "answers": answers.get(sentence.text),
            "quoted_by": quoters.get(sentence.text, []),
            "important": labels.get(sentence.text),
        }
        for sentence, ask in zip(ranking.sentences, asks, strict=True)
    ]
    summary = ranking.summary
    length = len(summary.sentences)
    # Of a message with thousands of sentences, the summary's own still fit.
    for most in (len(sentences), 500, length):
        shown = [sentence for sentence in sentences if sentence["rank"] <= max(most, length)]
        if fits(reply := {"summary": summary.to_json(), "sentences": shown, "length": length}):
            return reply
    too_large = replace(summary, message_id="", sentences=(), reason=Reason.TOO_LARGE)
    return {"summary": too_large.to_json(), "sentences": [], "length": 0}


def _marks(home: Home, reading: Reading) -> tuple[Mapping[str, bool], Mapping[str, list[str]]]:
    """Return the user's labels and the quoters, by sentence text."""
    if not home.database.exists():
        return {}, {}
    try:
        with open_store(home, patience=PATIENCE_SECONDS) as store:
            row = store.conversations.row_of(reading.identity)
            if not row or not (stored := store.conversations.reading(row)):
                return {}, {}
            return store.labels.of(reading.identity), quoted_by(store, row, stored)
    except (IqeError, sqlite3.Error) as error:
        log.warning("The store cannot be read, so labels and quoters are left out: %s", error)
        return {}, {}


def _selected(reading: Reading, selection: str) -> list[str]:
    """Return the sentence that is selected, or else those that the selection reaches into."""
    texts = [sentence.text for sentence in (*reading.sentences, *reading.forwarded)]
    if selection in texts:
        return [selection]
    chosen = " ".join(words(selection))
    spelled = [" ".join(words(text)) for text in texts]
    whole = " ".join(spelled)
    # A selection may start or end inside a word, or run on into a quote or a signature.
    start = whole.find(f" {chosen} ") + 1 or whole.find(chosen)
    if not chosen or start < 0:
        return [
            t for t, own in zip(texts, spelled, strict=True) if own and f" {own} " in f" {chosen} "
        ]
    found, at = [], 0
    for text, own in zip(texts, spelled, strict=True):
        shared = whole[max(at, start) : min(at + len(own), start + len(chosen))]
        if shared and (shared in (own, chosen) or len(shared.split()) >= OVERLAP_WORDS):
            found.append(text)
        at += len(own) + 1
    return found
