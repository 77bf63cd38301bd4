"""Train the networks of a thread's summary.

    python recipes/thread_model.py core/insight/threads.npz SET.jsonl...

docs/insight.md names the sets.
"""

import argparse
from pathlib import Path

import torch

from iqe.core.insight.weights import write_weights
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from iqe.core.training.threads import encode_summarized, train_thread_model
from iqe.daemon.learning.thread_sets import read_threads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    options = parser.parse_args()

    torch.set_num_threads(1)
    vocabulary = ModelFile.read(SHIPPED).vocabulary()
    threads = [thread for path in options.sets for thread in read_threads(path)]
    examples = [encode_summarized(thread, vocabulary) for thread in threads]
    write_weights(options.output, train_thread_model(examples))
    print(f"learned from {len(threads)} threads")


if __name__ == "__main__":
    main()
