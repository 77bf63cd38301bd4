"""Score our TextRank, LexRank and KLSum beside sumy's, on the same sentences.

    pip install sumy
    python benchmarks/baselines.py SET.jsonl...

The score is ROUGE-1 F1 of three sentences cut at 60 words. sumy returns them in reading order, so
ours are put in that order too.
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.summarizers.kl import KLSummarizer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer

from iqe.core.models.baselines import BASELINES
from iqe.core.research.corpus import Document
from iqe.core.research.iqe_lesson import LIMITS, SUMMARY_SENTENCES
from iqe.core.research.tables import Table, lead, mean
from iqe.daemon.research.corpora import Source, read_corpus

PEERS = {"textrank": TextRankSummarizer(), "lexrank": LexRankSummarizer(), "klsum": KLSummarizer()}


class Tokenizer:
    """sumy's own needs downloaded data."""

    to_words = staticmethod(re.compile(r"\w+").findall)


def ours(name: str, document: Document) -> list[str]:
    picks = BASELINES[name].rank(document.post)[:SUMMARY_SENTENCES]
    return [document.sentences[index] for index in sorted(pick.index for pick in picks)]


def theirs(name: str, document: Document) -> list[str]:
    paragraph = Paragraph([Sentence(text, Tokenizer()) for text in document.sentences])
    return list(map(str, PEERS[name](ObjectDocumentModel([paragraph]), SUMMARY_SENTENCES)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    table = Table("baselines", "ROUGE-1 F1 at 60 words", ["ours", "sumy", "difference"])
    for path in parser.parse_args().sets:
        with TemporaryDirectory() as cache:
            corpus = read_corpus(Source(path), Path(cache))
        for name in PEERS:
            own, peer = (
                np.array([LIMITS[-1](pick(name, d), d.references)[0] for d in corpus.documents])
                for pick in (ours, theirs)
            )
            table.rows[f"{corpus.name}, {name}"] = [mean(own), mean(peer), lead(own, peer)]
    print(table.to_markdown())


if __name__ == "__main__":
    main()
