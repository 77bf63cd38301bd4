"""The IQE paper's Tables 2 to 7 and its Figure 3, from each model's picks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from iqe.core.evaluation.measures import reciprocal_rank
from iqe.core.evaluation.rouge import VARIANTS
from iqe.core.models.baselines import MOST_SENTENCES, textrank
from iqe.core.research.corpus import Corpus, Document
from iqe.core.research.iqe_lesson import LIMITS, SUMMARY_SENTENCES, has_words
from iqe.core.research.settings import IQE_ABLATIONS, IqeSettings
from iqe.core.research.tables import Cell, Results, Scores, Table, gap, lead, mean, ratio

IQE, RERANKED, TEXTRANK = "iqe", "iqe-reranked", "textrank"
ABLATIONS = tuple(f"{IQE}-{ablation}" for ablation in IQE_ABLATIONS)
COLUMNS = [f"R-{variant[-1]} {limit.length}" for variant in VARIANTS for limit in LIMITS]
HEADLINE = COLUMNS.index("R-1 60")
PAGERANK_STEP = 0.05


def quoted_posts(pairs: Corpus, settings: IqeSettings) -> Corpus:
    """Keep each post whose replies chose: together they quoted at most half of its sentences."""
    posts: dict[str, Document] = {}
    for pair in pairs.documents:
        if 0 < len(pair.quoted) <= len(pair.sentences) / 2:
            post = posts.setdefault("\n".join(pair.sentences), pair)
            quoted = tuple(sorted({*post.quoted, *pair.quoted}))
            posts["\n".join(pair.sentences)] = replace(post, quoted=quoted)
    kept = [
        post
        for post in posts.values()
        if len(post.quoted) <= len(post.sentences) / 2
        and has_words(post.sentences, settings.fewest_post_words)
    ]
    return replace(pairs, documents=kept)


def rerank(order: Sequence[int], by_textrank: Sequence[int]) -> list[int]:
    """Put a summary's sentences in TextRank's order."""
    return [*sorted(order[:SUMMARY_SENTENCES], key=by_textrank.index), *order[SUMMARY_SENTENCES:]]


def iqe_tables(results: Results, tests: Sequence[Corpus], seeds: Sequence[int]) -> Iterator[Table]:
    summarized = [corpus for corpus in tests if not corpus.has_replies]
    quoted = [corpus for corpus in tests if corpus.has_replies]
    for corpus in summarized:
        yield _rouge_table(results, corpus)
    if quoted:
        yield _quote_table(results, quoted)
    yield _seed_table(results, summarized, quoted, seeds)
    yield _quoted_against_unquoted(results, summarized, quoted)
    yield _pagerank_table(results, summarized)
    for corpus in summarized:
        yield _ablation_table(results, corpus)


def by_pagerank(results: Results, corpus: Corpus) -> dict[str, dict[float, Cell]]:
    """Figure 3: each model's ROUGE-1 at 60 words, by a post's greatest PageRank, rounded."""
    places = defaultdict(list)
    for place, rank in enumerate(_greatest_pageranks(corpus)):
        places[round(round(rank / PAGERANK_STEP) * PAGERANK_STEP, 2)].append(place)
    return {
        row: {rank: mean(_headline(results, corpus, row)[places[rank]]) for rank in sorted(places)}
        for row in (IQE, TEXTRANK)
    }


def _scores(results: Results, corpus: Corpus, row: str) -> Scores:
    """Return (seeds, documents, COLUMNS)."""
    scores = np.stack([results.rouge(corpus, row, n, SUMMARY_SENTENCES) for n in LIMITS], 3)
    return scores.reshape(*scores.shape[:2], len(COLUMNS))


def _headline(results: Results, corpus: Corpus, row: str) -> Scores:
    scores: Scores = _scores(results, corpus, row).mean(0)[:, HEADLINE]
    return scores


def _ranks(results: Results, corpora: Sequence[Corpus], row: str) -> Scores:
    """Return the reciprocal ranks, (seeds, posts)."""
    parts = [
        [
            [reciprocal_rank(o, d.quoted) for d, o in zip(corpus.documents, orders, strict=True)]
            for orders in results.picks[corpus.name][row]
        ]
        for corpus in corpora
    ]
    return np.concatenate(parts, 1)


def _rouge_table(results: Results, corpus: Corpus) -> Table:
    title = f"ROUGE F1 at 20, 40 and 60 words: {corpus.name}, {len(corpus.documents)} documents"
    table = Table(f"rouge/{corpus.name}", title, [*COLUMNS, "IQE's lead in R-1 60"])
    ours = _headline(results, corpus, IQE)
    for row in results.picks[corpus.name]:
        if row not in ABLATIONS:
            scores = _scores(results, corpus, row).mean(0)
            margin = None if row == IQE else lead(ours, scores[:, HEADLINE])
            table.rows[row] = [*map(mean, scores.T), margin]
    return table


def _quote_table(results: Results, corpora: Sequence[Corpus]) -> Table:
    columns = [*(corpus.name for corpus in corpora), "all", "IQE's lead", "IQE's ratio"]
    table = Table("quotes", "Mean reciprocal rank of the first quoted sentence", columns)
    sizes = [len(corpus.documents) for corpus in corpora]
    table.rows["posts"] = [*sizes, sum(sizes), None, None]
    for row in results.picks[corpora[0].name]:
        ranks = _ranks(results, corpora, row)
        # An ablation is set against the runs of its own seeds.
        ours = _ranks(results, corpora, IQE)[: len(ranks) if row in ABLATIONS else None].mean(0)
        theirs = ranks.mean(0)
        table.rows[row] = [
            *map(mean, np.split(theirs, np.cumsum(sizes)[:-1])),
            mean(theirs),
            *([None, None] if row == IQE else [lead(ours, theirs), ratio(ours, theirs)]),
        ]
    return table


def _seed_table(
    results: Results, summarized: Sequence[Corpus], quoted: Sequence[Corpus], seeds: Sequence[int]
) -> Table:
    columns = {f"{c.name}, R-1 60": _scores(results, c, IQE)[..., HEADLINE] for c in summarized}
    if quoted:
        columns["quote MRR"] = _ranks(results, quoted, IQE)
    table = Table("seeds", "IQE, seed by seed", list(columns))
    for number, seed in enumerate(seeds):
        table.rows[f"seed {seed}"] = [mean(scores[number]) for scores in columns.values()]
    return table


def _quoted_against_unquoted(
    results: Results, summarized: Sequence[Corpus], quoted: Sequence[Corpus]
) -> Table:
    """Table 6. A summary set has no replies, so what all its annotators chose stands for quotes."""
    title = "ROUGE F1 of the first seed's first pick, when it is a quoted one and when it is not"
    table = Table("quoted-picks", title, ["posts", *VARIANTS])
    groups = {"quotes": quoted} | {f"{corpus.name} extracts": [corpus] for corpus in summarized}
    for name, corpora in groups.items():
        scores: dict[bool, list[Scores]] = {True: [], False: []}
        for corpus in corpora:
            for d, order in zip(corpus.documents, results.picks[corpus.name][IQE][0], strict=True):
                if d.references and (chosen := d.quoted or d.extracted):
                    score = LIMITS[-1]([d.sentences[order[0]]], d.references)
                    scores[order[0] in chosen].append(score)
        if all(scores.values()):
            hits, misses = ([*map(mean, np.transpose(scores[hit]))] for hit in (True, False))
            table.rows[f"{name}: hit"] = [len(scores[True]), *hits]
            table.rows[f"{name}: missed"] = [len(scores[False]), *misses]
            table.rows[f"{name}: difference"] = [None, *map(gap, hits, misses)]
    return table


def _greatest_pageranks(corpus: Corpus) -> Scores:
    return np.array([max(textrank([*d.sentences[:MOST_SENTENCES]])) for d in corpus.documents])


def _pagerank_table(results: Results, corpora: Sequence[Corpus]) -> Table:
    title = "IQE's lead over TextRank in ROUGE-1 at 60 words, by a post's greatest PageRank"
    table = Table("pagerank", title, ["lower half", "upper half", "difference"])
    for corpus in (corpus for corpus in corpora if len(corpus.documents) > 1):
        halves = np.array_split(_greatest_pageranks(corpus).argsort(kind="stable"), 2)
        ours, theirs = (_headline(results, corpus, row) for row in (IQE, TEXTRANK))
        lower, upper = (lead(ours[half], theirs[half]) for half in halves)
        table.rows[corpus.name] = [lower, upper, gap(lower, upper)]
    return table


def _ablation_table(results: Results, corpus: Corpus) -> Table:
    title = f"Ablations, beside IQE with the same seeds: {corpus.name}"
    table = Table(f"ablations/{corpus.name}", title, [*COLUMNS, "IQE's lead in R-1 60"])
    for row in filter(results.picks[corpus.name].__contains__, ABLATIONS):
        scores = _scores(results, corpus, row)
        ours, theirs = _scores(results, corpus, IQE)[: len(scores)].mean(0), scores.mean(0)
        table.rows[IQE] = [*map(mean, ours.T), None]
        table.rows[row] = [*map(mean, theirs.T), lead(ours[:, HEADLINE], theirs[:, HEADLINE])]
    return table
