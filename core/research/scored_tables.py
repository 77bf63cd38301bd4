"""Tables 1 to 5 of "Classify or Select", from each model's picks. Recall is in percent."""

from collections.abc import Iterator, Mapping, Sequence

from iqe.core.evaluation.rouge import VARIANTS, Limited
from iqe.core.models.hierarchy import TERMS
from iqe.core.research.corpus import Corpus
from iqe.core.research.settings import SCORED_ABLATIONS, SCORED_MODELS
from iqe.core.research.tables import Cell, Results, Scores, Table, lead, mean

LEAD_3, LEAD = "lead-3", "lead"
SHORT, LONG = Limited("recall", 75, "bytes"), Limited("recall", 275, "bytes")
OUT_OF_DOMAIN = Limited("recall", 75, "words")


def scored_tables(results: Results, tests: Sequence[Corpus]) -> Iterator[Table]:
    """The first test corpus is taken for the training domain, and the others for foreign ones."""
    yield _recall_table(results, tests[0], [SHORT, LONG], LEAD_3)
    for corpus in tests[1:]:
        # Three sentences of mail seldom fill the limit, so any longer summary would beat them.
        yield _recall_table(results, corpus, [OUT_OF_DOMAIN], LEAD)
    yield _architecture_table(results, tests[0])
    yield _ablation_table(results, tests[0])


def weight_table(weights: Mapping[str, Mapping[str, float]]) -> Table:
    table = Table("weights", "The learned weight of each term", TERMS, digits=2)
    table.rows |= {run: [Cell(terms[term]) for term in TERMS] for run, terms in weights.items()}
    return table


def stop_table(stops: Mapping[str, Sequence[int]]) -> Table:
    table = Table("stops", "Sentences emitted before the stop symbol", ["mean"], digits=2)
    table.rows |= {run: [mean(lengths)] for run, lengths in stops.items() if lengths}
    return table


def _recall(
    results: Results, corpus: Corpus, row: str, limit: Limited, seeds: int | None = None
) -> Scores:
    """Return (variants, documents), averaged over the first `seeds` seeds."""
    scores: Scores = 100 * results.rouge(corpus, row, limit)[:seeds].mean(0).T
    return scores


def _recall_table(results: Results, corpus: Corpus, limits: Sequence[Limited], peer: str) -> Table:
    columns = [f"R-{variant[-1]}, {limit}" for limit in limits for variant in VARIANTS]
    columns += [f"R-1 over {peer}, {limit}" for limit in limits]
    title = f"ROUGE recall: {corpus.name}, {len(corpus.documents)} documents"
    table = Table(f"recall/{corpus.name}", title, columns, digits=1)
    for row in results.picks[corpus.name]:
        if not row.endswith(SCORED_ABLATIONS):
            recalls = [_recall(results, corpus, row, limit) for limit in limits]
            leads = [
                None if row == peer else lead(recall[0], _recall(results, corpus, peer, n)[0])
                for recall, n in zip(recalls, limits, strict=True)
            ]
            table.rows[row] = [*(mean(scores) for recall in recalls for scores in recall), *leads]
    return table


def _architecture_table(results: Results, corpus: Corpus) -> Table:
    title = f"Differences in ROUGE-1 recall at {LONG}"
    table = Table("architectures", title, ["original", "shuffled"], digits=1)
    picks = results.picks[corpus.name]
    for first, second in (
        ("classifier", "selector"),
        ("shallow-classifier", "shallow-selector"),
        ("classifier", "shallow-classifier"),
        ("selector", "shallow-selector"),
    ):
        if first in picks and second in picks:
            table.rows[f"{first} over {second}"] = [
                lead(*(_recall(results, corpus, row + end, LONG)[0] for row in (first, second)))
                if first + end in picks
                else None
                for end in ("", "-shuffled")
            ]
    return table


def _ablation_table(results: Results, corpus: Corpus) -> Table:
    title = f"Ablations: recall at {LONG}, beside the whole model with the same seeds"
    table = Table("ablations", title, [*VARIANTS, "change in ROUGE-1"], digits=1)
    picks = results.picks[corpus.name]
    for model in SCORED_MODELS:
        for row in filter(picks.__contains__, (f"{model}-{name}" for name in SCORED_ABLATIONS)):
            whole = _recall(results, corpus, model, LONG, len(picks[row]))
            ablated = _recall(results, corpus, row, LONG)
            table.rows[model] = [*map(mean, whole), None]
            table.rows[row] = [*map(mean, ablated), lead(ablated[0], whole[0])]
    return table
