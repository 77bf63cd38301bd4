"""What came lately."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime

import click

from iqe.daemon.commands.base import Group, current_home, json_option
from iqe.daemon.terminal import notify

commands = Group()


@commands.command()
@click.argument("words", nargs=-1, metavar="[TIME]")
@click.option("--since", metavar="TIME", help="The same as TIME. Default: 24h.")
@json_option
def digest(words: Sequence[str], since: str | None, as_json: bool) -> None:
    """Summarize what came since a given time, thread by thread.

    \b
    iqe-daemon digest 3 days
    iqe-daemon digest yesterday 14:00
    iqe-daemon digest --since 2025-03-03 --json
    """
    from iqe.daemon.digest.moments import past_moment
    from iqe.daemon.digest.threads import threads_since
    from iqe.daemon.digest.views import thread_text

    typed = [*([] if since is None else [since]), *words]
    moment = past_moment(" ".join(typed or ["24h"]), datetime.now())
    threads = threads_since(current_home(), moment)
    for thread in threads:
        click.echo(json.dumps(thread.to_json()) if as_json else thread_text(thread))
    if not as_json:
        messages = sum(len(thread.messages) for thread in threads)
        notify(
            f"Since {moment:%a %Y-%m-%d %H:%M}. Messages: {messages:,}. Threads: {len(threads):,}."
        )
