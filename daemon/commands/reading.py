"""Reading summaries."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from iqe.core.errors import IqeError
from iqe.daemon.commands.base import ANY_PATH, Group, current_home, json_option
from iqe.daemon.terminal import notify, printable

commands = Group()


@commands.command()
@click.argument("message_id", metavar="MESSAGE-ID")
@click.option("--thread", is_flag=True, help="Summarize the message's whole conversation.")
@json_option
def show(message_id: str, thread: bool, as_json: bool) -> None:
    """Print the stored summary of a message."""
    from iqe.daemon import views
    from iqe.daemon.insight.stored import stored_summary
    from iqe.daemon.store import open_store

    home = current_home()
    name = printable(message_id.strip().removeprefix("<").removesuffix(">"))
    with open_store(home) as store:
        if not (found := store.conversations.named(name)):
            raise IqeError(f"No stored message has the ID <{name}>. Check it, or run `sync` first.")
        if thread:
            from iqe.daemon.insight.threads import thread_summary
            from iqe.daemon.insight.views import thread_json, thread_text

            rows = {store.conversations.thread_of(row): row for row, _ in found}.values()
            threads = [thread_summary(home, store, row) for row in rows]
            texts = [thread_json(name, t) if as_json else thread_text(t) for t in threads]
        else:
            view = views.summary_json if as_json else views.summary_text
            texts = [view(stored_summary(home, store, reading)) for _, reading in found]
    click.echo(("\n" if as_json else "\n\n").join(texts))


@commands.command()
@click.argument("files", nargs=-1, required=True, type=ANY_PATH, metavar="FILE...")
@json_option
@click.option(
    "-n",
    "count",
    type=click.IntRange(min=1),
    metavar="N",
    help="Choose N sentences, even of short mail. Default: as suits each message.",
)
@click.option(
    "--model", metavar="NAME", help="Default: the serving one. Or base, iqe, lead, textrank..."
)
def summarize(files: Sequence[Path], as_json: bool, count: int | None, model: str | None) -> None:
    """Summarize .eml or mbox files, and store nothing. `-` is standard input."""
    from iqe.daemon import jobs, views

    view = views.summary_json if as_json else views.summary_text
    _print_each(files, partial(jobs.summarize_each, current_home(), model, count, view))


@commands.command()
@click.argument("files", nargs=-1, required=True, type=ANY_PATH, metavar="FILE...")
@json_option
def inspect(files: Sequence[Path], as_json: bool) -> None:
    """Show how each line of a message was read."""
    from iqe.daemon import jobs, views

    _print_each(files, partial(jobs.inspect, views.reading_json if as_json else views.reading_text))


def _print_each(files: Sequence[Path], work: Callable[[list[bytes]], str]) -> None:
    """Print the work on each message in order, going on past a bad file."""
    from iqe.daemon.sources.files import raw_messages
    from iqe.daemon.workers import Workers

    failed = []

    def messages() -> Iterator[bytes]:
        for path in files:
            try:
                yield from raw_messages(path)
            except IqeError as error:
                failed.append(path)
                notify(f"Error: {error}")

    with Workers() as workers:
        for text in workers.map(work, messages(), len):
            click.echo(text)
    sys.exit(1 if failed else 0)
