"""Score thread summaries against people's, in five folds, and time them on a long thread.

    python benchmarks/thread_summaries.py ECT.jsonl EPT.jsonl --also CONVOSUMM.jsonl [--selector]

Whatever learns is trained anew in each fold, on the other folds and the `--also` sets. Only those
parts of the shipped model take part that learned from no summary: its words and its quotability.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache, partial
from pathlib import Path

import torch

from iqe.core.evaluation.measures import TWO_SIDED_95, Difference
from iqe.core.evaluation.rouge import Limited, words
from iqe.core.insight.thread_summary import Turn, summarize_thread
from iqe.core.insight.weights import Weights
from iqe.core.models.baselines import BASELINES
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import WORD_VECTORS, ModelFile
from iqe.core.models.ranker import Post, Ranker
from iqe.core.models.served import ServedModel
from iqe.core.research.corpus import Document
from iqe.core.research.labels import greedy_labels
from iqe.core.research.rankers import Scoring
from iqe.core.research.scored_lesson import Labelled, ScoredLesson
from iqe.core.research.settings import ScoredSettings
from iqe.core.research.texts import Lexicon
from iqe.core.research.training import OVERALL, Training, tensors_of
from iqe.core.training.threads import SummarizedThread, encode_summarized, train_thread_model
from iqe.daemon.learning.thread_sets import read_threads

FOLDS = 5
SHARED_RUN = 12  # Threads that share so many words in a row stay in one fold.
RIVALS = ("lead", "longest", "textrank")
GLANCE, WHOLE = Limited("f1", 60, "words"), Limited("f1", 10_000, "words")
MEASURES = ("3 sentences, 60 words", "3 sentences, whole", "our length, whole")
SELECTORS = ("selector", "shallow-selector")
SELECTOR = ScoredSettings(
    most_sentences=80, epochs=10, batch=16, dropout=0.2, labels="f1", label_bytes=450
)

Summarizer = Callable[[SummarizedThread, int | None], list[str]]


def post_of(turns: Sequence[Turn]) -> Post:
    sentences = [sentence for turn in turns for sentence in turn.reading.sentences]
    return Post(turns[0].reading.message.subject, sentences)


def ranked(model: Ranker, thread: SummarizedThread, count: int | None) -> list[str]:
    """Best first, which favours a rival where the summary is cut."""
    post = post_of(thread.turns)
    return [post.sentences[pick.index].text for pick in model.rank(post)[:count]]


def ours(model: Ranker, weights: Weights, thread: SummarizedThread, count: int | None) -> list[str]:
    return [text for _, text in summarize_thread(thread.turns, model, count, weights=weights)]


def folds_of(threads: Sequence[SummarizedThread]) -> list[int]:
    groups = list(range(len(threads)))
    owners: dict[tuple[str, ...], int] = {}
    for number, thread in enumerate(threads):
        tokens = words(" ".join(sentence.text for sentence in post_of(thread.turns).sentences))
        runs = zip(*(tokens[start:] for start in range(SHARED_RUN)), strict=False)
        joined = {groups[owners.setdefault(run, number)] for run in runs}
        groups = [min(joined) if group in joined else group for group in groups]
    return [group % FOLDS for group in groups]


def untrained_selector(kind: str, file: ModelFile) -> Scoring:
    torch.manual_seed(0)
    model = Scoring.untrained(kind, Lexicon(file.vocabulary(), None), SELECTOR)
    embedding = model.network.encoder.embedding.weight.requires_grad_(False)
    embedding.data = torch.tensor(file.arrays[WORD_VECTORS]).float()
    return model


def taught(start: Scoring, threads: Sequence[SummarizedThread]) -> Scoring:
    """Return a copy of a Selector that went on learning. Every sixth thread chooses its epoch."""
    model = deepcopy(start)

    def labelled(part: Sequence[SummarizedThread]) -> Labelled:
        texts = [tuple(s.text for s in post_of(thread.turns).sentences) for thread in part]
        documents = (Document("", s, tuple(t.references)) for s, t in zip(texts, part, strict=True))
        return Labelled(model.lexicon.encode(texts, SELECTOR), list(map(labels_of, documents)))

    parts = labelled([t for i, t in enumerate(threads) if i % 6]), labelled(threads[::6])
    training = Training(ScoredLesson(model, *parts), SELECTOR, 0, SELECTOR.patience)
    while not training.finished:
        training.advance()
    model.network.load_state_dict(tensors_of(training.best[OVERALL]))
    print(f"{model.name}, {len(threads)} threads: epoch {training.best_epoch(OVERALL)}", flush=True)
    return model


@cache
def labels_of(document: Document) -> list[int]:
    return greedy_labels(document, SELECTOR)


def score(summarizer: Summarizer, thread: SummarizedThread, length: int) -> list[float]:
    three, usual = summarizer(thread, 3), summarizer(thread, length)
    cases = (GLANCE, three), (WHOLE, three), (WHOLE, usual)
    return [limit(sentences, thread.references)[0] for limit, sentences in cases]


def report(name: str, table: dict[str, list[list[float]]]) -> None:
    for column, measure in enumerate(MEASURES):
        marks = {row: [each[column] for each in scores] for row, scores in table.items()}
        best = max(RIVALS, key=lambda row: sum(marks[row]))
        print(f"\n{name}, {len(marks[best])} threads: ROUGE-1 F1 of {measure}, and over {best}")
        for row, values in marks.items():
            gain = Difference.of(marks[best], values, range(len(values)))
            print(f"  {row:18}{gain.after:.3f}  {gain.gain:+.3f} ± {TWO_SIDED_95 * gain.error:.3f}")


def time_long_threads(model: Ranker, threads: Sequence[SummarizedThread]) -> None:
    turns = [turn for thread in threads for turn in thread.turns]
    summarize_thread(turns[:2], model)
    for count in (5, 50, 500):
        start = time.process_time()
        summarize_thread(turns[:count], model)
        middle = time.process_time()
        BASELINES["textrank"].rank(post_of(turns[:count]))
        own, peer = 1000 * (middle - start), 1000 * (time.process_time() - middle)
        print(f"{len(turns[:count])} messages: {own:.0f} ms, TextRank {peer:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="sets for training only")
    parser.add_argument("--selector", action="store_true", help="also train the Selector")
    options = parser.parse_args()

    torch.set_num_threads(1)
    file = ModelFile.read(SHIPPED)
    model = ServedModel(file)
    scored = [(path.name, thread) for path in options.sets for thread in read_threads(path)]
    folds = folds_of([thread for _, thread in scored])
    others = [thread for path in options.also for thread in read_threads(path)]
    threads = [thread for _, thread in scored] + others
    # The Selectors learn from the other sets once, and each fold goes on from there.
    selectors = [untrained_selector(kind, file) for kind in SELECTORS if options.selector]
    selectors = [taught(selector, others) if others else selector for selector in selectors]
    examples = [encode_summarized(thread, model.vocabulary) for thread in threads]
    tables: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for fold in range(FOLDS):
        held = {i for i, each in enumerate(folds) if each == fold}
        known = [i for i in range(len(threads)) if i not in held]
        rows: dict[str, Summarizer] = {name: partial(ranked, BASELINES[name]) for name in RIVALS}
        rows["ours"] = partial(ours, model, train_thread_model([examples[i] for i in known]))
        own = [threads[i] for i in known if i < len(scored)]
        rows |= {selector.name: partial(ranked, taught(selector, own)) for selector in selectors}
        for name, thread in (scored[i] for i in sorted(held)):
            length = len(rows["ours"](thread, None))
            for row, summarizer in rows.items():
                marks = score(summarizer, thread, length)
                tables[name][row].append(marks)
                tables["All"][row].append(marks)
    for name in sorted(tables):
        report(name, tables[name])
    time_long_threads(model, threads)


if __name__ == "__main__":
    main()
