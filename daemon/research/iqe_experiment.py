"""The experiments of "Identifying Implicit Quotes": every run, baseline and table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import torch

from iqe.core.errors import IqeError
from iqe.core.models.ranker import Pick, Post, Ranker
from iqe.core.research import iqe_tables as tables
from iqe.core.research.corpus import Corpus
from iqe.core.research.ground import Ground
from iqe.core.research.iqe_lesson import IqeLesson, is_long_enough, texts_of
from iqe.core.research.rankers import Extracting
from iqe.core.research.settings import IqeSettings
from iqe.core.research.splits import Splits
from iqe.core.research.tables import Orders, Results, Table
from iqe.core.research.training import OVERALL, Training
from iqe.core.research.tuned_baselines import NAMES, tuned_baselines
from iqe.daemon.research import plots
from iqe.daemon.research.folder import Folder
from iqe.daemon.terminal import notify

ABLATED = {"no-masking": {"tagger": "none"}, "no-pretraining": {"predictor_epochs": 0}}


class IqeExperiment:
    def __init__(self, splits: Splits, settings: IqeSettings, folder: Folder) -> None:
        self.settings = settings
        self.folder = folder
        self.choosers = _choosers(splits)
        tests = [tables.quoted_posts(c, settings) if c.has_replies else c for c in splits.tests]
        if not any(corpus.documents for corpus in tests):
            raise IqeError(
                "Nothing can be scored: no reply in --test quotes a part of a long enough post. "
                "Give --test a summary set, or mail with such quotes."
            )
        for corpus in tests:
            if not corpus.documents:
                notify(f"{corpus.name} is left out of the tables: no reply quotes a part of a post")
        self.tests = [corpus for corpus in tests if corpus.documents]
        self.training = splits.trainable(
            partial(is_long_enough, settings=settings), settings.most_examples
        )
        self.results = Results()
        self._ground = cache(self._lay_ground)
        self._baselines = cache(self._tune_baselines)

    def run(self, seeds: Sequence[int]) -> list[Table]:
        for corpus in self.tests:
            for name in NAMES:
                rank = partial(self._rank_by_baseline, name, self._chooser(corpus))
                self.results.add(corpus, name, self.folder.picks(corpus, name, rank))
        for seed in seeds:
            self._train_and_pick(tables.IQE, seed, self.settings)
        for ablation in self.settings.ablations:
            for seed in seeds[: self.settings.ablation_seeds]:
                settings = replace(self.settings, **ABLATED[ablation])  # type: ignore[arg-type]
                self._train_and_pick(f"{tables.IQE}-{ablation}", seed, settings)
        curves = {
            c.name: tables.by_pagerank(self.results, c) for c in self.tests if not c.has_replies
        }
        if curves:
            self.folder.write("plots/pagerank.svg", plots.pagerank(curves))
        return list(tables.iqe_tables(self.results, self.tests, seeds))

    def _train_and_pick(self, row: str, seed: int, settings: IqeSettings) -> None:
        run = f"{row}-seed{seed}"
        self.folder.train(run, partial(self._begin, seed, settings))
        for corpus in self.tests:
            model = self.folder.model(run, self._chooser(corpus))
            orders = self.folder.picks(corpus, run, model.rank_many)
            if row == tables.IQE and isinstance(model, Extracting):
                rank = model.as_textrank().rank_many
                graphed = self.folder.picks(corpus, f"iqe-textrank-seed{seed}", rank)
                self.results.add(corpus, "iqe-textrank", graphed)
            self.results.add(corpus, row, orders)
            if row == tables.IQE:
                rank_again = partial(self._rerank, corpus, orders)
                reranked = self.folder.picks(corpus, f"{tables.RERANKED}-seed{seed}", rank_again)
                self.results.add(corpus, tables.RERANKED, reranked)

    def _begin(self, seed: int, settings: IqeSettings) -> tuple[Extracting, Training]:
        ground = self._ground(settings.tagger)
        torch.manual_seed(seed)
        model = Extracting.untrained(ground.lexicon, settings)
        ground.plant(model.network.encoder.embedding, settings)
        return model, Training(IqeLesson(model, ground, self.choosers), settings, seed)

    def _lay_ground(self, tagger: str) -> Ground:
        return self.folder.ground(texts_of(self.training), replace(self.settings, tagger=tagger))

    def _chooser(self, corpus: Corpus) -> str:
        return f"for-{corpus.name}" if f"for-{corpus.name}" in self.choosers else OVERALL

    def _tune_baselines(self, chooser: str) -> dict[str, Ranker]:
        return tuned_baselines([d for corpus in self.choosers[chooser] for d in corpus.documents])

    def _rank_by_baseline(self, name: str, chooser: str, posts: list[Post]) -> list[list[Pick]]:
        return list(map(self._baselines(chooser)[name].rank, posts))

    def _rerank(self, corpus: Corpus, orders: Orders, _: list[Post]) -> list[list[Pick]]:
        reranked = map(tables.rerank, orders, self.results.picks[corpus.name][tables.TEXTRANK][0])
        return [[Pick(index, {}) for index in order] for order in reranked]


def _choosers(splits: Splits) -> dict[str, Sequence[Corpus]]:
    """Without validation data, the other summary sets choose each one's epoch, as in the paper."""
    if splits.validation:
        return {OVERALL: splits.validation}
    summarized = [corpus for corpus in splits.tests if not corpus.has_replies]
    if len(summarized) < 2:
        raise IqeError(
            "Nothing can choose IQE's best epoch. Give --validation a summary set, "
            "or give --test two, and each chooses for the other."
        )
    others = {
        f"for-{c.name}": [other for other in summarized if other is not c] for c in summarized
    }
    return {OVERALL: summarized, **others}
