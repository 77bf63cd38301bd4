import random

import numpy as np
import pytest

from iqe.core.errors import IqeError
from iqe.core.research.corpus import Corpus, Document, parse_record
from iqe.core.research.entities import common_words, mask_entities
from iqe.core.research.ground import Ground
from iqe.core.research.iqe_lesson import is_long_enough
from iqe.core.research.labels import greedy_labels
from iqe.core.research.scored_lesson import Labelled
from iqe.core.research.settings import IqeSettings, ScoredSettings, configure
from iqe.core.research.skipgram import skipgram
from iqe.core.research.splits import Splits


def test_names_are_masked_by_kind_and_ordinary_capitals_stay():
    common = common_words(["We will ask the bank to meet us.", "So ask Robin, and tell Robin so."])

    assert mask_entities("Ask Robin Vale to meet NASA in Oslo, at Acme Bank.", common) == (
        "Ask _person_ to meet _organization_ in _location_, at _organization_."
    )
    assert (
        mask_entities("Robin will. The end, I think.", common) == "_person_ will. The end, I think."
    )


@pytest.mark.parametrize(("post", "reply", "kept"), [(50, 25, 1), (49, 25, 0), (50, 24, 0)])
def test_a_pair_needs_fifty_words_of_post_and_twenty_five_of_reply(post, reply, kept):
    pair = Document("", ("word",) * post, reply=("word " * reply,))

    assert is_long_enough(pair, IqeSettings()) == kept


def test_skipgram_brings_together_the_words_that_share_their_neighbours():
    draw = random.Random(0)
    topics = [range(1, 21), range(21, 41)]
    tokens = [word for _ in range(200) for word in draw.choices(draw.choice(topics), k=300)]

    vectors = skipgram(np.int32(tokens), 41, 8, epochs=3)

    likeness = vectors @ vectors.T
    assert likeness[1:21, 1:21].min() > likeness[1:21, 21:].max()


@pytest.mark.parametrize("measure", ["recall", "f1"])
def test_greedy_labels_come_best_first_and_pass_over_a_repeat(measure):
    sentences = ("Cake is here.", "Piers need paint.", "Storms delay all ferries.", "Storms delay.")
    document = Document("", sentences, ("Storms delay all ferries. Piers need paint.",))

    assert greedy_labels(document, ScoredSettings(labels=measure)) == [2, 1]
    assert greedy_labels(document, ScoredSettings(labels=measure, label_bytes=20)) == [2]


def test_labels_follow_their_sentences_through_a_shuffle():
    texts = Ground.lay([[f"Sentence {n}." for n in range(9)]], ScoredSettings()).texts

    shuffled = Labelled(texts, [[7, 2]]).shuffled(seed=1)

    assert shuffled.picks != [[7, 2]]
    assert shuffled.texts.numbers[0][shuffled.picks[0]].tolist() == [7, 2]


def test_a_test_text_is_never_trained_on_as_a_post_or_as_a_reply():
    test = Corpus("test", [Document("t", ("The pier is shut.", "Go home."), ("Shut.",))], False)
    copy = ("the pier is shut . go home .",)
    pairs = [Document(name, (name,), reply=("Yes.",)) for name in ("a", "b")]
    pairs += [Document("c", copy, reply=("Yes.",)), Document("d", ("Well?",), reply=copy)]

    [kept] = Splits([Corpus("", pairs, True)], [], [test]).trainable(lambda _: True, 0)

    assert [pair.id for pair in kept.documents] == ["a", "b"]


def test_a_reply_given_as_text_has_its_quote_found_and_removed():
    post = "The pier is shut until May.\n\nWe could take the long way round. It is quite pretty."
    reply = "> We could take the long way round.\n\nThat would add an hour to the trip."

    pair = parse_record({"post": post, "reply": reply}, 1)

    assert len(pair.sentences) == 3
    assert (pair.quoted, pair.reply) == ((1,), ("That would add an hour to the trip.",))


def test_a_config_changes_its_preset_only_where_it_speaks():
    config = configure("paper", {"iqe": {"epochs": 5, "dropout": 0}})

    assert (config.iqe.epochs, config.iqe.vocabulary, config.iqe.temperature) == (5, 30_000, 0.1)
    assert config.classify_or_select.optimizer == "adadelta"


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ({"epochs": 3}, r"Put settings in \[iqe\]"),
        ({"iqe": {"epoch": 3}}, "no setting 'epoch'"),
        ({"iqe": {"epochs": 3.5}}, "whole number"),
        ({"iqe": {"batch": True}}, "whole number"),
        ({"iqe": {"learning_rate": float("inf")}}, "number above 0"),
        ({"iqe": {"width": 15}}, "even"),
        ({"iqe": {"epochs": 2, "predictor_epochs": 2}}, "never train"),
        ({"iqe": {"ablations": ["shuffled"]}}, "no-masking"),
        ({"classify-or-select": {"optimizer": ["adam"]}}, "adam, adadelta"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(table, complaint):
    with pytest.raises(IqeError, match=complaint):
        configure("small", table)
