"""An experiment's settings. The defaults suit one core; the preset "paper" has the published."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from iqe.core.errors import IqeError

IQE_ABLATIONS = ("no-masking", "no-pretraining")
SCORED_MODELS = ("classifier", "selector", "shallow-classifier", "shallow-selector")
SCORED_ABLATIONS = ("shuffled", "no-salience", "no-position", "no-content", "no-redundancy")


@dataclass(frozen=True)
class Settings:
    """What the two papers share. docs/experiments.md explains each."""

    vocabulary: int = 15_000
    embedding: int = 48
    width: int = 64  # Of a sentence's vector: both directions together.
    most_sentences: int = 30
    most_words: int = 24
    padding_step: int = 8
    tagger: str = "none"
    skipgram_epochs: int = 3
    tune_embeddings: bool = False
    most_examples: int = 0  # 0 for all.
    epochs: int = 4
    batch: int = 32
    optimizer: str = "adam"
    learning_rate: float = 0.005
    weight_decay: float = 0.0
    clipping: float = 5.0
    dropout: float = 0.0
    ablations: tuple[str, ...] = ()
    ablation_seeds: int = 1


@dataclass(frozen=True)
class IqeSettings(Settings):
    tagger: str = "capitals"
    tune_embeddings: bool = True
    epochs: int = 6
    batch: int = 64
    ablations: tuple[str, ...] = IQE_ABLATIONS
    predictor_epochs: int = 2
    fewest_post_words: int = 50
    fewest_reply_words: int = 25
    most_reply_sentences: int = 8
    most_picks: int = 4
    temperature: float = 1.0


@dataclass(frozen=True)
class ScoredSettings(Settings):
    """For the Classifier and the Selector, which share a score."""

    most_sentences: int = 20
    most_words: int = 32
    ablations: tuple[str, ...] = SCORED_ABLATIONS
    models: tuple[str, ...] = SCORED_MODELS
    labels: str = "recall"
    label_bytes: int = 275
    first_weight: float = 4.0
    patience: int = 2


@dataclass(frozen=True)
class Config:
    iqe: IqeSettings
    classify_or_select: ScoredSettings


PRESETS = {
    "small": Config(IqeSettings(), ScoredSettings()),
    "paper": Config(
        IqeSettings(
            vocabulary=30_000,
            embedding=100,
            width=200,
            most_words=200,
            padding_step=1,
            epochs=10,
            learning_rate=0.001,
            clipping=0.0,
            predictor_epochs=4,
            most_reply_sentences=30,
            temperature=0.1,
        ),
        ScoredSettings(
            vocabulary=150_000,
            embedding=100,
            width=400,
            most_sentences=100,
            most_words=50,
            padding_step=1,
            tune_embeddings=True,
            epochs=20,
            optimizer="adadelta",
            learning_rate=1.0,
            weight_decay=1e-5,
        ),
    ),
}

_CHOICES = {
    "tagger": ("capitals", "none"),
    "optimizer": ("adam", "adadelta"),
    "labels": ("recall", "f1"),
    "models": SCORED_MODELS,
}
_MAY_BE_ZERO = {
    *("skipgram_epochs", "most_examples", "weight_decay", "clipping", "dropout"),
    *("predictor_epochs", "fewest_post_words", "fewest_reply_words"),
}
S = TypeVar("S", bound=Settings)


def configure(preset: str, table: Mapping[str, Any]) -> Config:
    """Lay a config file's tables over a preset."""
    config = PRESETS[preset]
    for name, part in table.items():
        if name not in ("iqe", "classify-or-select") or not isinstance(part, dict):
            raise IqeError(
                f"The config has {name!r}. Put settings in [iqe] or [classify-or-select]."
            )
    return Config(
        change(config.iqe, table.get("iqe", {})),
        change(config.classify_or_select, table.get("classify-or-select", {})),
    )


def change(settings: S, changes: Mapping[str, Any]) -> S:
    """Return the settings with these changes, if each is of the right kind and all fit together."""
    names = [field.name for field in fields(settings)]
    ablations = IQE_ABLATIONS if isinstance(settings, IqeSettings) else SCORED_ABLATIONS
    for name, value in changes.items():
        if name not in names:
            raise IqeError(f"There is no setting {name!r}. Choose among: {', '.join(names)}.")
        choices = _CHOICES.get(name, ablations)
        if wanted := _objection(name, value, getattr(settings, name), choices):
            raise IqeError(f"The setting {name} is {value!r}. Make it {wanted}.")
        kind = type(getattr(settings, name))
        typed: Any = tuple(dict.fromkeys(value)) if kind is tuple else kind(value)
        settings = replace(settings, **{name: typed})
    if settings.width % 2:
        raise IqeError("The setting width is shared by two directions. Make it even.")
    if settings.dropout >= 1:
        raise IqeError("The setting dropout would drop everything. Make it less than 1.")
    if isinstance(settings, IqeSettings) and settings.predictor_epochs >= settings.epochs:
        raise IqeError("The extractor would never train. Make epochs more than predictor_epochs.")
    if isinstance(settings, IqeSettings) and settings.batch < 2:
        raise IqeError("False replies come from the same batch. Make batch at least 2.")
    return settings


def _objection(name: str, value: Any, default: Any, choices: tuple[str, ...]) -> str | None:
    """Return what the value should have been, unless it is."""
    if isinstance(default, bool):
        return None if isinstance(value, bool) else "true or false"
    if isinstance(default, str):
        return None if value in choices else f"one of: {', '.join(choices)}"
    if isinstance(default, tuple):
        fits = isinstance(value, list) and all(item in choices for item in value)
        return None if fits else f"a list of any of: {', '.join(choices)}"
    whole = isinstance(default, int)
    is_number = type(value) in ((int,) if whole else (int, float)) and math.isfinite(value)
    if is_number and (value > 0 or (value == 0 and name in _MAY_BE_ZERO)):
        return None
    return f"a {'whole ' * whole}number {'from 0 up' if name in _MAY_BE_ZERO else 'above 0'}"
