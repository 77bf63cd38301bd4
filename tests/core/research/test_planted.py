"""Each model learns a signal that no baseline can see, and what its paper says of it holds."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from iqe.core.models.hierarchy import TERMS
from iqe.core.models.logistic import LogisticRegression
from iqe.core.research.checkpoint import Checkpoint
from iqe.core.research.corpus import Corpus, Document, parse_record
from iqe.core.research.ground import Ground
from iqe.core.research.iqe_lesson import IqeLesson, texts_of
from iqe.core.research.labels import greedy_labels
from iqe.core.research.rankers import Extracting, Scoring, load_ranker
from iqe.core.research.scored_lesson import Labelled, ScoredLesson
from iqe.core.research.settings import SCORED_MODELS, IqeSettings, ScoredSettings
from iqe.core.research.training import Training, weights_of
from support.corpora import TINY, replied, summarized

IQE = IqeSettings(**TINY, epochs=8, predictor_epochs=2, batch=32, learning_rate=0.01)
SCORED = ScoredSettings(**TINY, epochs=4, batch=16, learning_rate=0.02)


@pytest.fixture(autouse=True)
def _one_thread():
    torch.set_num_threads(1)


def documents(records):
    return [parse_record(record, 0) for record in records]


UNSEEN = documents(summarized(60, seed=1))


def share_found(model):
    rankings = map(model.rank, (document.post for document in UNSEEN))
    return np.mean([r[0].index in d.extracted for d, r in zip(UNSEEN, rankings, strict=True)])


def finish(training):
    while not training.finished:
        training.advance()
    return training.lesson.model


def iqe_training(pairs, settings=IQE):
    ground = Ground.lay(texts_of([Corpus("", pairs, True)]), settings)
    torch.manual_seed(1)
    model = Extracting.untrained(ground.lexicon, settings)
    ground.plant(model.network.encoder.embedding, settings)
    return Training(IqeLesson(model, ground, {}), settings, 1)


def scored_training(kind, without=(), settings=SCORED):
    texts = documents(summarized(200))
    ground = Ground.lay([document.sentences for document in texts], settings)
    labelled = Labelled(ground.texts, [greedy_labels(document, settings) for document in texts])
    torch.manual_seed(1)
    model = Scoring.untrained(kind, ground.lexicon, settings, without)
    ground.plant(model.network.encoder.embedding, settings)
    return Training(ScoredLesson(model, labelled, labelled), settings, 1)


@cache
def trained(kind):
    return finish(scored_training(kind))


def test_iqe_finds_the_sentence_that_replies_answer_without_seeing_a_quote():
    pairs = [replace(pair, quoted=()) for pair in documents(replied(1500))]

    assert share_found(finish(iqe_training(pairs))) > 0.9


def test_the_extractor_rests_while_the_predictor_is_pre_trained():
    training = iqe_training(documents(replied(64)), replace(IQE, predictor_epochs=1))
    attention = training.lesson.network.extractor.attention.weight
    first = attention.clone()

    training.advance()
    assert torch.equal(attention, first)
    training.advance()
    assert not torch.equal(attention, first)


@pytest.mark.parametrize("kind", SCORED_MODELS)
def test_a_classifier_or_selector_learns_the_planted_sentence_from_abstracts(kind):
    assert share_found(trained(kind)) > 0.9


@pytest.mark.parametrize("kind", ["selector", "shallow-selector"])
def test_a_selector_learns_to_stop_after_as_many_sentences_as_the_labels_have(kind):
    assert np.mean(np.equal(trained(kind).stops([d.sentences for d in UNSEEN]), 1)) > 0.9


@pytest.mark.parametrize("kind", SCORED_MODELS)
def test_a_ranking_is_the_same_alone_in_a_batch_and_from_a_checkpoint(kind):
    model = trained(kind)
    posts = [replace(d, sentences=d.sentences[: n + 1]).post for n, d in enumerate(UNSEEN[:5])]
    loaded = load_ranker(model.checkpoint().to_bytes(), "memory")

    for post, together in zip(posts, model.rank_many(posts), strict=True):
        alone = loaded.rank(post)
        assert [pick.index for pick in alone] == [pick.index for pick in together]
        assert alone[-1].terms == pytest.approx(together[-1].terms, abs=1e-4)


@pytest.mark.parametrize("term", TERMS)
def test_a_term_that_is_left_out_adds_nothing_and_the_others_do(term):
    model = scored_training("classifier", without=(term,)).lesson.model

    for pick in model.rank(UNSEEN[0].post):
        assert [name for name in TERMS if not pick.terms[name]] == [term]


def test_the_logistic_regression_learns_a_planted_place_and_length():
    def document(number):
        sentences = ["Short one."] * 6
        sentences[number % 6] = "This one is a good deal longer."
        return Document("", tuple(sentences))

    ground = Ground.lay([document(n).sentences for n in range(60)], SCORED)
    posts = [document(number).post for number in range(60)]
    picks = [[0, number % 6] for number in range(60)]

    model = LogisticRegression.fit(ground.lexicon.vocabulary, ground.vectors, posts, picks)

    assert {pick.index for pick in model.rank(posts[4])[:2]} == {0, 4}


@pytest.mark.parametrize("optimizer", ["adam", "adadelta"])
def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(optimizer):
    settings = replace(SCORED, epochs=2, optimizer=optimizer, dropout=0.2)
    unbroken, broken, resumed = (scored_training("selector", settings=settings) for _ in range(3))
    broken.advance()

    resumed.restore(Checkpoint.from_bytes(broken.save().to_bytes(), "memory"))

    wanted = weights_of(finish(unbroken).network)
    np.testing.assert_equal(weights_of(finish(resumed).network), wanted)
