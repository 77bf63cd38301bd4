"""The papers' experiments."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from iqe.daemon.commands.base import Group

commands = Group()


@commands.command()
@click.option(
    "--train",
    "training",
    multiple=True,
    required=True,
    metavar="CORPUS",
    help="Mail or post-reply lines train IQE; summaries train the Classifier and the Selector.",
)
@click.option(
    "--validation", multiple=True, metavar="CORPUS", help="Summaries that choose an epoch."
)
@click.option(
    "--test", "tests", multiple=True, required=True, metavar="CORPUS", help="What is scored."
)
@click.option(
    "--seed",
    "seeds",
    multiple=True,
    type=click.IntRange(0, 2**32 - 1),
    default=[1],
    metavar="N",
    help="Train once for each. Default: 1.",
)
@click.option(
    "--preset",
    type=click.Choice(["small", "paper"], case_sensitive=False),
    default="small",
    help="Settings for one core (the default), or the published ones.",
)
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A TOML file whose settings replace the preset's.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="For checkpoints, picks, tables and plots. The same command resumes in it.",
)
def experiment(
    training: Sequence[str],
    validation: Sequence[str],
    tests: Sequence[str],
    seeds: Sequence[int],
    preset: str,
    config: Path | None,
    output: Path,
) -> None:
    """Run a paper's experiments on any corpus, and print its tables.

    A CORPUS is an mbox or JSON Lines. It may have wildcards and name a part in percent, as
    'lists/*.mbox.xz@0-85' does. Corpora and seeds may be repeated.
    """
    from iqe.daemon.research.libraries import research_libraries

    with research_libraries():
        from iqe.daemon.research.experiment import read_config, run_experiment

    settings = read_config(preset, config)
    click.echo(run_experiment(training, validation, tests, seeds, settings, output), nl=False)
