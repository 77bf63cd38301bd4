"""The experiments of "Classify or Select": every run, baseline and table."""

from collections.abc import Sequence
from functools import cached_property, partial

import torch

from iqe.core.errors import IqeError
from iqe.core.models.baselines import BASELINES
from iqe.core.models.logistic import LogisticRegression
from iqe.core.models.ranker import Pick, Post
from iqe.core.research import scored_tables as tables
from iqe.core.research.corpus import Corpus, Document
from iqe.core.research.ground import Ground
from iqe.core.research.labels import greedy_labels
from iqe.core.research.rankers import Scoring
from iqe.core.research.scored_lesson import Labelled, ScoredLesson
from iqe.core.research.settings import ScoredSettings
from iqe.core.research.splits import Splits
from iqe.core.research.tables import Results, Table
from iqe.core.research.training import Training
from iqe.daemon.research import plots
from iqe.daemon.research.folder import Folder, RankMany


class ScoredExperiment:
    def __init__(self, splits: Splits, settings: ScoredSettings, folder: Folder) -> None:
        if not splits.validation:
            raise IqeError("Nothing can tell training when to stop. Give --validation summaries.")
        for corpus in splits.tests:
            if corpus.has_replies:
                raise IqeError(f"{corpus.name} has replies. Give --test summaries alone.")
        self.settings = settings
        self.folder = folder
        self.training = splits.trainable(lambda _: True, settings.most_examples)
        self.documents = [d for corpus in self.training for d in corpus.documents]
        self.validation = [d for corpus in splits.validation for d in corpus.documents]
        self.tests = splits.tests
        self.results = Results()
        self.weights: dict[str, dict[str, float]] = {}
        self.stops: dict[str, list[int]] = {}

    def run(self, seeds: Sequence[int]) -> list[Table]:
        for corpus in self.tests:
            baselines: dict[str, RankMany] = {
                tables.LEAD_3: lambda posts: [BASELINES["lead"].rank(p)[:3] for p in posts],
                tables.LEAD: lambda posts: list(map(BASELINES["lead"].rank, posts)),
                "lreg": lambda posts: [self._regression.rank(self._cut(post)) for post in posts],
                "greedy-labels": partial(self._rank_by_labels, corpus),
            }
            for name, rank in baselines.items():
                self.results.add(corpus, name, self.folder.picks(corpus, name, rank))
        for seed in seeds:
            for kind in self.settings.models:
                self._train_and_pick(kind, seed, None)
        for ablation in self.settings.ablations:
            for seed in seeds[: self.settings.ablation_seeds]:
                for kind in self.settings.models:
                    # The paper removes terms from the deep models only.
                    if ablation == "shuffled" or not kind.startswith("shallow"):
                        self._train_and_pick(kind, seed, ablation)
        example = self.tests[0].documents[0]
        for kind in self.settings.models:
            picks = self.folder.model(f"{kind}-seed{seeds[0]}").rank(example.post)
            figure = plots.terms(example, picks[: self.settings.most_sentences])
            self.folder.write(f"plots/terms-{kind}.svg", figure)
        learned = [tables.weight_table(self.weights), tables.stop_table(self.stops)]
        return [*tables.scored_tables(self.results, self.tests), *learned]

    def _train_and_pick(self, kind: str, seed: int, ablation: str | None) -> None:
        row = f"{kind}-{ablation}" if ablation else kind
        run = f"{row}-seed{seed}"
        self.folder.train(run, partial(self._begin, kind, seed, ablation))
        model = self.folder.model(run)
        for corpus in self.tests[:1] if ablation else self.tests:
            self.results.add(corpus, row, self.folder.picks(corpus, run, model.rank_many))
        if isinstance(model, Scoring) and not model.without:
            self.weights[run] = model.term_weights()
            if not ablation:
                self.stops[run] = model.stops([d.sentences for d in self.tests[0].documents])

    def _begin(self, kind: str, seed: int, ablation: str | None) -> tuple[Scoring, Training]:
        settings, ground = self.settings, self._ground
        training, validation = self._labelled
        if ablation == "shuffled":
            training, validation = training.shuffled(seed), validation.shuffled(seed)
        without = (ablation[3:],) if ablation and ablation.startswith("no-") else ()
        torch.manual_seed(seed)
        model = Scoring.untrained(kind, ground.lexicon, settings, without)
        ground.plant(model.network.encoder.embedding, settings)
        lesson = ScoredLesson(model, training, validation)
        return model, Training(lesson, settings, seed, settings.patience)

    @cached_property
    def _ground(self) -> Ground:
        return self.folder.ground([d.sentences for d in self.documents], self.settings)

    @cached_property
    def _labelled(self) -> tuple[Labelled, Labelled]:
        held = self._ground.lexicon.encode([d.sentences for d in self.validation], self.settings)
        return (
            Labelled(self._ground.texts, self._labels("training", self.documents)),
            Labelled(held, self._labels("validation", self.validation)),
        )

    def _labels(self, role: str, documents: Sequence[Document]) -> list[list[int]]:
        labels: list[list[int]] = self.folder.remember(
            f"work/labels-{role}.json", lambda: [greedy_labels(d, self.settings) for d in documents]
        )
        return labels

    @cached_property
    def _regression(self) -> LogisticRegression:
        posts = [self._cut(document.post) for document in self.documents]
        ground, picks = self._ground, self._labelled[0].picks
        return LogisticRegression.fit(ground.lexicon.vocabulary, ground.vectors, posts, picks)

    def _cut(self, post: Post) -> Post:
        """Later sentences have no labels, and the networks do not read them either."""
        return Post("", post.sentences[: self.settings.most_sentences])

    def _rank_by_labels(self, corpus: Corpus, _: list[Post]) -> list[list[Pick]]:
        return [[Pick(i, {}) for i in greedy_labels(d, self.settings)] for d in corpus.documents]
