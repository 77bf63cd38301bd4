"""The requests that look beyond one message: its thread, a draft reply, a list of unread mail."""

from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import compress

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
    (texts,) = _asks_in([reading])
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
        stored = [_claimant(store, item) for item in wanted]
        all_asks = iter(_asks_in([reading for _, reading in filter(None, stored)]))
        model = chosen_model(request)
        return {
            "found": [
                one
                and _gist(home, store, *one, model) | {"asks": next(all_asks)[:MOST_ASKS_LISTED]}
                for one in stored
            ]
        }


def _claimant(store: Store, wanted: Fields) -> tuple[int, Reading] | None:
    date = _date(wanted.optional("date", str))
    claimants = [
        (row, reading)
        for row, reading in store.conversations.named(wanted.required("message_id", str))
        if not date or reading.message.date in (date, None)
    ]
    # A Message-ID is only a claim. In doubt, the add-on sends the message itself.
    return claimants[0] if len(claimants) == 1 else None


def _gist(home: Home, store: Store, row: int, reading: Reading, model: str | None) -> Reply:
    summary = stored_summary(home, store, reading, model)
    shown = reading.sentences[:SHORT_MAIL_SENTENCES] if summary.reason else summary.sentences
    return {
        "thread": store.conversations.thread_of(row),
        "sentences": [sentence.text for sentence in shown],
        "forwarded": [sentence.text for sentence in shown if sentence.forwarded],
        "reason": summary.reason,
    }


def _asks_in(readings: list[Reading]) -> list[list[str]]:
    """Return each message's asks. One run of the network is quicker than many."""
    own = [dict.fromkeys(s.text for s in one.sentences if not s.forwarded) for one in readings]
    texts = [text for some in own for text in some]
    asking = set(compress(texts, find_asks(texts)))
    return [[text for text in some if text in asking] for some in own]


def _date(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone(UTC) if text else None
    except (OverflowError, ValueError):
        raise RefusalError("malformed", 'A "date" must be in ISO 8601, or null.') from None
