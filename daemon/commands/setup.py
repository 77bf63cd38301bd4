"""Getting started."""

from __future__ import annotations

import click

from iqe.daemon.commands.base import Group, current_home

commands = Group()


@commands.command()
def demo() -> None:
    """Summarize a sample mailbox, in a temporary home."""
    from iqe.daemon.demo import run_demo

    for text in run_demo():
        click.echo(text)


@commands.command()
def setup() -> None:
    """Install Thunderbird's bridge and build the extension."""
    from iqe.daemon.thunderbird.install import install

    for line in install(current_home()):
        click.echo(line)
