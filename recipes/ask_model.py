"""Train the network of asks.

    pip install transformers
    python recipes/ask_model.py core/insight/asks.npz SENTENCES.jsonl --office MBOX --lists MBOX...

docs/insight.md names the corpora. The test split and the archives' newest 15% teach nothing.
"""

import argparse
import json
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from ask_sets import is_held_out, people_labelled, teacher_labelled

from iqe.core.insight.ask_model import AskModel
from iqe.core.insight.asks import is_plain_ask
from iqe.core.insight.weights import read_weights, write_weights
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from iqe.core.training.asks import train_ask_model

# People's labels are few, and they are what we aim at.
PEOPLE_REPEATS = 2
THRESHOLDS = (-1.0, -0.5, 0.0, 0.5, 1.0)


def report(model: AskModel, teacher: Mapping[str, float], labels: Mapping[str, bool]) -> None:
    texts, truth = list(labels), np.array(list(labels.values()))
    plain = np.array(list(map(is_plain_ask, texts)))
    rows = {"teacher": np.array([teacher[text] for text in texts]), "network": model.odds(texts)}
    rows["served"] = np.where(plain, np.inf, rows["network"])
    print(f"F1 on {len(texts)} held-out sentences at the thresholds {THRESHOLDS}")
    for name, odds in rows.items():
        marks = (odds > threshold for threshold in THRESHOLDS)
        scores = (2 * (found & truth).sum() / (found.sum() + truth.sum()) for found in marks)
        print(f"  {name:8}", *(f"{score:.3f}" for score in scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--office", type=Path, required=True)
    parser.add_argument("--lists", type=Path, nargs="*", default=[])
    parser.add_argument("--hold-out", action="store_true", help="score on a fifth that is left out")
    parser.add_argument("--cache", type=Path, help="a file for the teacher's labels")
    options = parser.parse_args()

    torch.set_num_threads(1)
    if options.cache and options.cache.exists():
        odds = json.loads(options.cache.read_bytes())
    else:
        odds = teacher_labelled(options.sentences, options.office, options.lists)
        if options.cache:
            options.cache.write_text(json.dumps(odds))
    labels = people_labelled(options.sentences, "train")
    taught = {text: 1 / (1 + math.exp(-x)) for text, x in odds.items()}
    chances = {text: chance for text, chance in taught.items() if text not in labels}
    known = [text for text in labels if not (options.hold_out and is_held_out(text))]
    print(f"{len(known)} sentences with people's labels, {len(chances)} model-labelled")
    # People disagree, so the teacher has half a say in their sentences too.
    chances |= {text: (labels[text] + taught[text]) / 2 for text in known}
    counts = dict.fromkeys(known, PEOPLE_REPEATS)
    write_weights(options.output, train_ask_model(chances, counts, ModelFile.read(SHIPPED)))
    if options.hold_out:
        held = {text: label for text, label in labels.items() if is_held_out(text)}
        report(AskModel(read_weights(options.output)), odds, held)


if __name__ == "__main__":
    main()
