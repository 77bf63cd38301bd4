"""An experiment's corpora, checked and kept apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from iqe.core.errors import IqeError
from iqe.core.research.corpus import Corpus, Document, gist


@dataclass(frozen=True)
class Splits:
    training: Sequence[Corpus]
    validation: Sequence[Corpus]
    tests: Sequence[Corpus]

    def __post_init__(self) -> None:
        if len({corpus.has_replies for corpus in self.training}) > 1:
            raise IqeError(
                "--train has both replies, which train IQE, and summaries, which train the "
                "Classifier and the Selector. Run an experiment for each."
            )
        for corpus in self.validation:
            if corpus.has_replies:
                raise IqeError(f"{corpus.name} has replies. Give --validation summaries alone.")
        for corpora in (self.validation, self.tests):
            names = [corpus.name.casefold() for corpus in corpora]
            if twice := [name for name in names if names.count(name) > 1]:
                raise IqeError(f"Two corpora of one role are named {twice[0]}. Rename one file.")

    @property
    def has_replies(self) -> bool:
        return self.training[0].has_replies

    def trainable(self, keep: Callable[[Document], bool], most: int) -> list[Corpus]:
        """Leave out what is also in a validation or test corpus, then draw `most` (0 for all)."""
        held = {gist(d.sentences) for c in (*self.validation, *self.tests) for d in c.documents}
        held.discard("")
        kept = [
            [
                d
                for d in c.documents
                if keep(d) and held.isdisjoint(map(gist, (d.sentences, d.reply)))
            ]
            for c in self.training
        ]
        if (total := sum(map(len, kept))) < 2:
            raise IqeError(
                "Too little is left to train on, without what is too short or is also in "
                "--validation or --test. Give more, or split a file: PATH@0-80 and PATH@80-100."
            )
        drawn = iter(np.random.default_rng(0).permutation(total) < (most or total))
        return [
            replace(corpus, documents=[document for document in documents if next(drawn)])
            for corpus, documents in zip(self.training, kept, strict=True)
        ]
