"""Train a model to ship.

    python recipes/base_model.py OUTPUT.model --lists LIST.mbox... --summaries SET.jsonl...

docs/model.md names the corpora. The newest 15% of each list is never read.
"""

import argparse
import gc
import math
import pickle
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from summary_sets import model_labelled, people_labelled
from tqdm import trange

from iqe.core.mail.message import Pair, Reading
from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from iqe.core.models.iqe import EMBEDDING, ImplicitQuoteExtractor
from iqe.core.models.joined import Joined
from iqe.core.models.label import Label
from iqe.core.models.model_file import RARITY, WORD_VECTORS, ModelFile
from iqe.core.models.selection import Weights
from iqe.core.models.vocabulary import TOKENIZER, Vocabulary
from iqe.core.training.coverage import train_coverage
from iqe.core.training.examples import gather
from iqe.core.training.export import export, restore
from iqe.core.training.gate import Trial
from iqe.core.training.objectives import Teachers
from iqe.core.training.trainer import Settings, Trainer, best_device
from iqe.core.training.word_vectors import learn_word_vectors
from iqe.daemon.sources.files import raw_messages

OLDER_SHARE = 0.85
HELD_OUT_PERCENT = 15  # Of the older part's threads, to choose settings on.
WORDS = 16_000
EMBEDDING_NORM = 3.0
SETTINGS = Settings(
    rounds=6,
    predictor_rounds=2,
    learning_rate=2e-3,
    embedding_rate=3e-4,
    encoder_rate=2e-3,
    averaged_steps=250,
)
# A round has every quoted post and this share of the others, which teach less.
UNQUOTED_SHARE = 1 / 3


def read_list(path: Path, cache: Path | None) -> tuple[list[Reading], list[Pair]]:
    kept = cache / f"{path.name}.pickle" if cache else None
    if kept and kept.exists():
        readings, pairs = pickle.loads(kept.read_bytes())
        return readings, pairs
    raws = list(raw_messages(path))
    readings = [read_message(raw) for raw in raws[: int(len(raws) * OLDER_SHARE)]]
    pairs = mine_pairs(readings)
    mined = [replace(reading, lines=()) for reading in readings], pairs
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(mined))
    return mined


def lay_ground(readings: Sequence[Reading], summaries: Sequence[Path]) -> tuple[ModelFile, Joined]:
    """Learn all but IQE: the vocabulary, the word vectors and the coverage network."""
    texts = [[sentence.text for sentence in reading.sentences[:60]] for reading in readings]
    vocabulary = Vocabulary.learn(map(" ".join, texts), WORDS)
    vectors = learn_word_vectors((s for text in texts for s in text), vocabulary, EMBEDDING)
    stored = (vectors * EMBEDDING**0.5).astype(np.float16)
    labelled = [*model_labelled(readings)]
    print(f"{len(labelled) // 2} model-labelled messages")
    labelled += [post for path in summaries for post in people_labelled(path)]
    coverage = train_coverage(labelled, vocabulary, stored.astype(np.float32))
    label = Label("", TOKENIZER, weights=asdict(Weights()))
    file = ModelFile(
        label, vocabulary.tokens, b"", {RARITY: vocabulary.rarity, WORD_VECTORS: stored}
    )
    return file, Joined(ImplicitQuoteExtractor(len(vocabulary)), coverage)


def train_iqe(ground: ModelFile, pairs: list[Pair], settings: Settings) -> ImplicitQuoteExtractor:
    vocabulary = ground.vocabulary()
    gathered = [exchange for share in gather(pairs).values() for exchange in share]
    exchanges = [e for e in gathered if e.thread % 100 >= HELD_OUT_PERCENT]
    quoted = np.array([bool(exchange.quoted) for exchange in exchanges])
    replies = sum(len(exchange.pairs) for exchange in exchanges)
    print(f"{replies} pairs, {len(exchanges)} posts, {quoted.sum()} of them quoted")

    def curriculum(random: np.random.Generator) -> list[int]:
        return [*np.flatnonzero(quoted | (random.random(len(quoted)) < UNQUOTED_SHARE))]

    torch.manual_seed(settings.seed)
    network = ImplicitQuoteExtractor(len(vocabulary))
    vectors = torch.tensor(ground.arrays[WORD_VECTORS]).float()
    network.encoder.embedding.weight.data = vectors * (EMBEDDING_NORM / EMBEDDING**0.5)
    trainer = Trainer(network, exchanges, curriculum, vocabulary, settings, best_device())
    for _ in trange(trainer.planned_steps, disable=None):
        trainer.advance()
    if settings.teachers.quotes:  # The rounds made quoted posts seem commoner than they are.
        trainer.average.quoting.odds.bias.data += math.log(UNQUOTED_SHARE)
    trial = Trial([e for e in gathered if e.thread % 100 < HELD_OUT_PERCENT], vocabulary)
    print(f"{trial.measure} on held-out threads: {trainer.check(trial, trainer.average):.3f}")
    return trainer.average


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--lists", type=Path, nargs="+", required=True)
    parser.add_argument("--summaries", type=Path, nargs="*", default=[])
    parser.add_argument("--without", choices=["replies", "quotes"], help="leave out a teacher")
    parser.add_argument("--like", type=Path, help="take all but IQE from this model")
    parser.add_argument("--cache", type=Path, help="a folder for the lists, once they are read")
    options = parser.parse_args()

    gc.disable()  # The corpus is millions of objects, and none is garbage.
    torch.set_num_threads(1)
    torch.manual_seed(SETTINGS.seed)
    lists = [read_list(path, options.cache) for path in options.lists]
    if options.like:
        ground = ModelFile.read(options.like)
        network = restore(ground)
    else:
        ground, network = lay_ground([r for mail, _ in lists for r in mail], options.summaries)
    teachers = Teachers(**({options.without: 0.0} if options.without else {}))
    pairs = [pair for _, mined in lists for pair in mined]
    network.iqe = train_iqe(ground, pairs, replace(SETTINGS, teachers=teachers))
    model = export(network, ground, "base")
    options.output.write_bytes(model.to_bytes())
    print(f"wrote {model.label.name}")


if __name__ == "__main__":
    main()
