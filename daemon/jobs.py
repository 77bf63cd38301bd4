"""The work on batches of messages, in a form that any process can do."""

from collections.abc import Callable
from functools import cache

from iqe.core.mail.message import Reading, Reason
from iqe.core.mail.punkt import ends_sentence
from iqe.core.mail.reader import read_and_keep, read_message
from iqe.core.models.ranker import Ranker
from iqe.core.summary import Summary, summarize_all
from iqe.daemon.home import Home
from iqe.daemon.learning.shelf import serving_model
from iqe.daemon.sources.source import Arrival
from iqe.daemon.store.mail import Stale
from iqe.daemon.store.records import PackedSummary, Record, unpack_kept, unpack_reading
from iqe.daemon.terminal import notify


def record(home: Home, since: str, arrivals: list[Arrival]) -> list[tuple[str, Record | None]]:
    """Read and summarize the messages, but for those dated before the ISO date `since`."""
    wanted = {}
    for key, raw in arrivals:
        reading, kept = read_and_keep(raw)
        date = reading.message.date
        if not date or date.date().isoformat() >= since:
            wanted[key] = reading, kept
    summaries = _summarize([reading for reading, _ in wanted.values()], serving_model(home))
    records = {
        key: Record.of(*wanted[key], summary)
        for key, summary in zip(wanted, summaries, strict=True)
    }
    return [(key, records.get(key)) for key, _ in arrivals]


def warm_up(home: Home) -> None:
    """Load the model, and the libraries that only some mail needs, so that no message waits."""
    ends_sentence("Inc.", "The")
    text = "This garbled cafÃ© is here to be mended and ranked. It has no other use. " * 8
    record(home, "", [("", f"From: iqe@example.org\n\n{text}".encode())])


def renew(home: Home, messages: list[Stale]) -> list[tuple[int, Record | PackedSummary]]:
    kept = {message.row: unpack_kept(message.blob) for message in messages if message.reread}
    readings = [read_message(kept[m.row]) if m.reread else unpack_reading(m.blob) for m in messages]
    summaries = _summarize(readings, serving_model(home))
    return [
        (m.row, Record.of(reading, kept[m.row], summary) if m.reread else PackedSummary.of(summary))
        for m, reading, summary in zip(messages, readings, summaries, strict=True)
    ]


def inspect(view: Callable[[Reading], str], raws: list[bytes]) -> str:
    return "\n".join(view(read_message(raw)) for raw in raws)


def summarize_each(
    home: Home,
    model_name: str | None,
    count: int | None,
    view: Callable[[Summary, Reading], str],
    raws: list[bytes],
) -> str:
    model = serving_model(home, model_name)
    readings = [read_message(raw) for raw in raws]
    return "\n".join(map(view, _summarize(readings, model, count), readings))


def _summarize(readings: list[Reading], model: Ranker, count: int | None = None) -> list[Summary]:
    try:
        return summarize_all(readings, model, count)
    except Exception as error:  # noqa: BLE001 - one message must never stop the rest
        if len(readings) == 1:
            _warn_once(model.name, type(error).__name__)  # The error's text may quote mail.
            return [Summary(readings[0].message.message_id, (), Reason.UNREADABLE, model.name)]
        return [_summarize([reading], model, count)[0] for reading in readings]


@cache
def _warn_once(model: str, fault: str) -> None:
    notify(
        f"{model} failed on a message ({fault}), which now counts as unreadable. "
        "If many do, serve another model: iqe-daemon model list"
    )
