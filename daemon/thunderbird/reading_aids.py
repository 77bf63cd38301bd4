"""The requests that look beyond one message: its thread, a draft reply, a list of unread mail."""

from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime

from iqe.core.errors import IqeError
from iqe.core.insight.asks import find_asks
from iqe.core.insight.drafts import touched
from iqe.core.mail.message import Reading
from iqe.core.mail.reader import read_message
from iqe.daemon.home import Home
from iqe.daemon.insight.stored import stored_summary
from iqe.daemon.insight.threads import joined, row_in_thread, stored_turns, summarize_turns
from iqe.daemon.learning.shelf import serving_model
from iqe.daemon.store import Store, open_store
from iqe.daemon.thunderbird.panel import chosen_model
from iqe.daemon.thunderbird.protocol import Fields, RefusalError, Reply, Request, decode

MOST_RAWS = 100
MOST_UNREAD = 5000
MOST_LOOKED_UP = 250
MOST_ASKS_LISTED = 10
SHORT_MAIL_SENTENCES = 3


def thread(home: Home, request: Request) -> Reply:
    raws = [request.raw(), *map(decode, request.each("raws", str, MOST_RAWS))]
    unread = set(request.each("unread", str, MOST_UNREAD))
    readings = [read_message(raw) for raw in raws]
    turns = []
    if home.database.exists():
        # Without the store, the messages at hand still make a thread.
        with suppress(IqeError), open_store(home) as store:
            row = next(filter(None, (row_in_thread(store, r) for r in readings)), None)
            turns = stored_turns(store, row) if row else []
    turns = joined(turns, readings)
    model = serving_model(home)
    return {
        "messages": len(turns),
        "sentences": list(map(asdict, summarize_turns(turns, model))),
        "new": list(map(asdict, summarize_turns(turns, model, unread))),
    }


def asks(_home: Home, request: Request) -> Reply:
    reading = read_message(request.raw())
    texts = _asks_in(reading)
    done = touched(texts, request.required("draft", str))
    return {
        "asks": [{"text": t, "touched": d} for t, d in zip(texts, done, strict=True)],
        "reason": reading.reason,
    }


def lookup(home: Home, request: Request) -> Reply:
    wanted = [Fields(item) for item in request.each("messages", dict, MOST_LOOKED_UP)]
    if not home.database.exists():
        return {"found": [None] * len(wanted)}
    with open_store(home) as store:
        return {"found": [_found(home, store, item, chosen_model(request)) for item in wanted]}


def _found(home: Home, store: Store, wanted: Fields, model: str | None) -> Reply | None:
    date = _date(wanted.optional("date", str))
    claimants = [
        (row, reading)
        for row, reading in store.conversations.named(wanted.required("message_id", str))
        if not date or reading.message.date in (date, None)
    ]
    # A Message-ID is only a claim. In doubt, the add-on sends the message itself.
    if len(claimants) != 1:
        return None
    row, reading = claimants[0]
    summary = stored_summary(home, store, reading, model)
    shown = reading.sentences[:SHORT_MAIL_SENTENCES] if summary.reason else summary.sentences
    return {
        "thread": store.conversations.thread_of(row),
        "sentences": [sentence.text for sentence in shown],
        "forwarded": [sentence.text for sentence in shown if sentence.forwarded],
        "asks": _asks_in(reading)[:MOST_ASKS_LISTED],
        "reason": summary.reason,
    }


def _asks_in(reading: Reading) -> list[str]:
    texts = [sentence.text for sentence in reading.sentences if not sentence.forwarded]
    return list(dict.fromkeys(t for t, ask in zip(texts, find_asks(texts), strict=True) if ask))


def _date(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone(UTC) if text else None
    except (OverflowError, ValueError):
        raise RefusalError("malformed", 'A "date" must be in ISO 8601, or null.') from None
