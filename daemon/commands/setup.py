"""Getting started."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from iqe.daemon.commands.base import Group, current_home, json_option
from iqe.daemon.terminal import printable

commands = Group()

profile_option = click.option(
    "--profile",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Thunderbird's profile. Default: look in its usual places.",
)


@commands.command()
def demo() -> None:
    """Summarize a sample mailbox, in a temporary home."""
    from iqe.daemon.demo import run_demo

    for text in run_demo():
        click.echo(text)


@commands.command()
@profile_option
@click.option("--sandboxed", is_flag=True, help="Pair, as is done anyway for Flatpak and Snap.")
@click.option("--ask", is_flag=True, help="Ask the questions even if the input is no terminal.")
def setup(profile: Path | None, sandboxed: bool, ask: bool) -> None:
    """Link Thunderbird to iqe-daemon, and choose among its accounts."""
    from iqe.daemon.setup.guide import set_up

    ask = ask or all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    set_up(current_home(), profile, ask=ask, sandboxed=sandboxed)


@commands.command()
@profile_option
@json_option
def doctor(profile: Path | None, as_json: bool) -> None:
    """Try each link from the mailbox to the panel, and name the fix."""
    from iqe.daemon.setup.doctor import Verdict, examine

    colours = {Verdict.OK: "green", Verdict.NOTE: "yellow", Verdict.BROKEN: "red"}
    verdicts = set()
    for finding in examine(current_home(), profile):
        verdicts.add(finding.verdict)
        mark = click.style(f"{finding.verdict:<6}", fg=colours[finding.verdict])
        line = f"{mark} {printable(f'{finding.link}: {finding.text}')}"
        click.echo(json.dumps(asdict(finding)) if as_json else line)
    sys.exit(1 if Verdict.BROKEN in verdicts else 0)


@commands.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the script that makes a shell complete these commands."""
    from click.shell_completion import get_completion_class

    writer = get_completion_class(shell)
    assert writer
    program = click.get_current_context().find_root().command
    click.echo(writer(program, {}, "iqe-daemon", "_IQE_DAEMON_COMPLETE").source())
