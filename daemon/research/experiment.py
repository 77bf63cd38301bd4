"""An experiment from its files to its report. The training corpora tell which paper's it is."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from iqe.core.errors import IqeError
from iqe.core.mail.charsets import decode
from iqe.core.research.settings import Config, configure
from iqe.core.research.splits import Splits
from iqe.daemon.research import plots
from iqe.daemon.research.corpora import find_sources, read_corpus
from iqe.daemon.research.folder import FORMAT, Folder
from iqe.daemon.research.iqe_experiment import IqeExperiment
from iqe.daemon.research.scored_experiment import ScoredExperiment
from iqe.daemon.terminal import notify

# These say which runs there are and change none, so they may differ when a folder is resumed.
LISTS_OF_RUNS = ("ablations", "ablation_seeds", "models")


def read_config(preset: str, path: Path | None) -> Config:
    try:
        return configure(preset, tomllib.loads(decode(path.read_bytes())) if path else {})
    except tomllib.TOMLDecodeError as error:
        raise IqeError(f"{path} is no TOML: {error}. See docs/experiments.md.") from None


def run_experiment(
    training: Sequence[str],
    validation: Sequence[str],
    tests: Sequence[str],
    seeds: Sequence[int],
    config: Config,
    output: Path,
) -> str:
    """Do whatever the output folder still lacks, and return the tables as Markdown."""
    roles = {"train": training, "validation": validation, "test": tests}
    sources = {
        role: [source for path in paths for source in find_sources(path)]
        for role, paths in roles.items()
    }
    folder, seeds = Folder(output), list(dict.fromkeys(seeds))
    # A softmax at a low temperature is full of denormal numbers, which are slow.
    torch.set_flush_denormal(True)
    with folder.held():
        splits = Splits(*([read_corpus(s, output / "pairs") for s in sources[r]] for r in roles))
        experiment: IqeExperiment | ScoredExperiment
        if splits.has_replies:
            experiment = IqeExperiment(splits, config.iqe, folder)
        else:
            experiment = ScoredExperiment(splits, config.classify_or_select, folder)
        settings = asdict(experiment.settings)
        corpora = {role: [source.fingerprint() for source in sources[role]] for role in roles}
        folder.claim(corpora | {k: v for k, v in settings.items() if k not in LISTS_OF_RUNS})
        examples = sum(len(corpus.documents) for corpus in experiment.training)
        notify(f"Training on {examples} {'pairs' if splits.has_replies else 'documents'}")
        tables = [table for table in experiment.run(seeds) if table.rows]
        report = {
            "format": FORMAT,
            "paper": "iqe" if splits.has_replies else "classify-or-select",
            "corpora": corpora,
            "training_examples": examples,
            "settings": settings,
            "seeds": seeds,
            "tables": {table.name: table.to_json() for table in tables},
            "runs": folder.histories,
        }
        markdown = "\n".join(table.to_markdown() for table in tables)
        if folder.histories:
            folder.write("plots/learning.svg", plots.learning(folder.histories))
        folder.write("results.json", json.dumps(report, indent=1).encode())
        folder.write("tables.md", markdown.encode())
    return markdown
