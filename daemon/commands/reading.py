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
@json_option
def show(message_id: str, as_json: bool) -> None:
    """Print the stored summary of a message."""
    from iqe.daemon import views
    from iqe.daemon.store import open_store

    name = printable(message_id.strip().removeprefix("<").removesuffix(">"))
    with open_store(current_home()) as store:
        summaries = store.summaries_named(name) if name else []
    if not summaries:
        raise IqeError(f"No stored message has the ID <{name}>. Check it, or run `sync` first.")
    view, gap = (views.summary_json, "\n") if as_json else (views.summary_text, "\n\n")
    click.echo(gap.join(map(view, summaries)))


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
