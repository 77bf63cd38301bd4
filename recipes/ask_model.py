"""Train the network of asks.

    pip install transformers
    python recipes/ask_model.py core/insight/asks.npz SENTENCES.jsonl --office MBOX --lists MBOX...

docs/insight.md names the corpora. The test split and the archives' newest 15% teach nothing.
"""

import argparse
import json
import math
from pathlib import Path

import torch
from ask_sets import is_held_out, people_labelled, teacher_labelled

from iqe.core.evaluation.measures import Difference
from iqe.core.insight.weights import write_weights
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from iqe.core.training.asks import train_ask_model

# People's labels are few, and they are what we aim at.
PEOPLE_REPEATS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--office", type=Path, required=True)
    parser.add_argument("--lists", type=Path, nargs="*", default=[])
    parser.add_argument("--hold-out", action="store_true", help="leave a fifth to choose settings on")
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
    chances = {text: 1 / (1 + math.exp(-x)) for text, x in odds.items() if text not in labels}
    known = [text for text in labels if not (options.hold_out and is_held_out(text))]
    print(f"{len(known)} sentences with people's labels, {len(chances)} model-labelled")
    chances |= {text: float(labels[text]) for text in known}
    counts = dict.fromkeys(known, PEOPLE_REPEATS)
    write_weights(options.output, train_ask_model(chances, counts, ModelFile.read(SHIPPED)))


if __name__ == "__main__":
    main()
