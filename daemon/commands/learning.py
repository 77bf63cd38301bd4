"""Personal training and its models."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from iqe.daemon.commands.base import ANY_PATH, Group, current_home, json_option
from iqe.daemon.terminal import printable

commands = Group()


@commands.command()
@click.option(
    "--minutes",
    type=click.FloatRange(min=0, min_open=True),
    default=10,
    metavar="M",
    help="The time budget. Default: 10.",
)
@json_option
def train(minutes: float, as_json: bool) -> None:
    """Learn from your mail, and serve the result if it is better."""
    from iqe.daemon.learning.train import lower_priority, train
    from iqe.daemon.learning.views import outcome_text
    from iqe.daemon.pipeline import refresh_in_background

    lower_priority()
    outcome = train(current_home(), minutes)
    click.echo(json.dumps(asdict(outcome)) if as_json else outcome_text(outcome))
    refresh_in_background(current_home())


@commands.command()
@json_option
def evaluate(as_json: bool) -> None:
    """Compare your model with the shipped one and the baselines."""
    from iqe.daemon.learning.report_card import report_card
    from iqe.daemon.learning.views import report_card_text

    card = report_card(current_home())
    click.echo(json.dumps(asdict(card)) if as_json else report_card_text(card))


@commands.group()
def model() -> None:
    """Choose the model that serves."""


@model.command("list")
@json_option
def model_list(as_json: bool) -> None:
    """List the shipped model and yours, oldest first. `*` marks the serving one."""
    from iqe.daemon.learning import shelf
    from iqe.daemon.research.added import added_names

    home = current_home()
    serving = shelf.active_name(home)
    names = [shelf.base_name(), *(path.stem for path in shelf.personal_paths(home))]
    notes = {name: shelf.objection_to(home, name) for name in names}
    notes |= dict.fromkeys(added_names(home), "for `summarize --model` alone")
    for name, note in notes.items():
        row = json.dumps({"name": name, "active": name == serving, "objection": note})
        line = f"{'*' if name == serving else ' '} {name}{f'  ({note})' if note else ''}"
        click.echo(row if as_json else printable(line))


@model.command("add")
@click.argument("checkpoints", nargs=-1, required=True, type=ANY_PATH, metavar="CHECKPOINT...")
def model_add(checkpoints: Sequence[Path]) -> None:
    """Make checkpoints from `experiment` usable with `summarize --model NAME`."""
    from iqe.daemon.research.added import add_checkpoint

    for path in checkpoints:
        click.echo(f"Added {add_checkpoint(current_home(), path)}.")


@model.command("use")
@click.argument("name")
def model_use(name: str) -> None:
    """Serve a listed model, or `base`, without asking the gate."""
    from iqe.daemon.learning import shelf

    shelf.use(current_home(), name)
    _announce_model()


@model.command("rollback")
def model_rollback() -> None:
    """Undo the last promotion or `model use`."""
    from iqe.daemon.learning import shelf
    from iqe.daemon.learning.upgrade import gate_again

    shelf.roll_back(current_home())
    gate_again(current_home())
    _announce_model()


def _announce_model() -> None:
    from iqe.daemon.learning.shelf import active_name
    from iqe.daemon.pipeline import refresh_in_background

    click.echo(f"{active_name(current_home())} serves. Summaries are renewed in the background.")
    refresh_in_background(current_home())
