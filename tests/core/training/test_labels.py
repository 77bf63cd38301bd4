from dataclasses import replace

import numpy as np
import pytest
import torch

from iqe.core.mail.message import Message, Reading, Sentence
from iqe.core.models.features import encode_post
from iqe.core.models.ranker import Post
from iqe.core.models.served import ServedModel
from iqe.core.training.examples import MOST_POST_SENTENCES, Share, gather
from iqe.core.training.gate import Measure
from iqe.core.training.personal import PersonalRun
from support.planted import planted_pairs, shipped


def reading_of(pair):
    return Reading(pair.post_id, Message(subject=pair.post_subject), sentences=pair.post)


def labelled(pairs, word, important):
    return [
        (reading_of(pair), {s.text: important for s in pair.post if word in s.text})
        for pair in pairs
    ]


def trained_pair():
    return next(pair for pair in planted_pairs(9) if gather([pair])[Share.TRAINING])


def lead_over(model, word, other):
    """How much more quotable one word makes a sentence, in mail that nothing trained on."""
    odds = {word: [], other: []}
    for pair in planted_pairs(60, seed=2):
        found = model.weigh(encode_post(Post("", pair.post), model.vocabulary)).quotability
        for key, values in odds.items():
            values += [x for x, s in zip(found, pair.post, strict=True) if key in s.text]
    return np.mean(odds[word]) - np.mean(odds[other])


def test_labels_move_the_served_model_on_other_mail_in_their_direction():
    torch.set_num_threads(1)
    unanswered = [replace(p, post_id=f"own {p.post_id}") for p in planted_pairs(40, seed=1)]

    def trained(liked, disliked):
        labels = labelled(unanswered[:20], liked, True) + labelled(unanswered[20:], disliked, False)
        shares = gather(planted_pairs(100), labels)
        run = PersonalRun(shipped(), shares, Measure.QUOTES, torch.device("cpu"))
        for _ in range(50):
            run.advance()
        return ServedModel(run.candidate())

    models = trained("school", "garden"), ServedModel(shipped()), trained("garden", "school")

    against, before, towards = (lead_over(model, "garden", "school") for model in models)
    assert against + 0.05 < before < towards - 0.05


def test_labels_change_nothing_in_the_threads_that_judge():
    pairs = planted_pairs(100)
    unanswered = [replace(p, post_id=f"own {p.post_id}") for p in pairs]

    plain = gather(pairs)
    taught = gather(pairs, labelled(pairs + unanswered, "harbour", False))

    for share in (Share.RESERVED, Share.VALIDATION):
        assert taught[share] == plain[share] != []
    assert {e.thread for e in taught[Share.TRAINING]} == {e.thread for e in plain[Share.TRAINING]}
    assert all(exchange.labels for exchange in taught[Share.TRAINING])


def test_not_important_overrules_a_quote():
    pair = trained_pair()

    (exchange,) = gather([pair], labelled([pair], "harbour", False))[Share.TRAINING]

    assert exchange.labels == {pair.quoted[0]: False}
    assert not exchange.quoted


@pytest.mark.parametrize("field", ["sentences", "forwarded"])
def test_a_label_counts_deep_in_a_long_message_or_a_forward(field):
    many = tuple(Sentence(f"This is sentence {number}.") for number in range(300))
    reading = replace(reading_of(trained_pair()), **{field: many})

    (exchange,) = gather([], [(reading, {many[250].text: True})])[Share.TRAINING]

    assert len(exchange.post.sentences) == MOST_POST_SENTENCES
    assert [exchange.post.sentences[i] for i in exchange.labels] == [many[250]]


def test_a_label_on_text_that_the_message_no_longer_has_is_passed_over():
    assert not any(gather([], [(reading_of(trained_pair()), {"Gone.": True})]).values())
