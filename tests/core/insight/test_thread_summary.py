import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from iqe.core.insight import thread_pool
from iqe.core.insight.thread_summary import Turn, summarize_thread
from iqe.core.insight.weights import read_weights, write_weights
from iqe.core.mail.message import Kind, Message, Reading, Sentence
from iqe.core.models.baselines import BASELINES
from iqe.core.models.served import ServedModel
from iqe.core.training import threads
from support.planted import planted_pairs, shipped

MODEL = ServedModel(shipped())


def turn(author, *texts, quoted=None, kind=Kind.CONVERSATION):
    message = Message(sender=author, subject="Roof of the boat shed", kind=kind)
    return Turn(Reading(texts[0], message, sentences=tuple(map(Sentence, texts))), quoted or {})


LEAK = "The roof of the boat shed leaks, and the club has to replace it before the winter."
THREAD = [
    turn(
        "ann",
        "I hope you all had a good weekend.",
        LEAK,
        "Two builders have sent offers, one for tin and one for slate.",
        "Thanks in advance.",
    ),
    turn(
        "bob",
        "Slate would be too heavy for the old beams of the shed.",
        "My cousin put tin on his barn and has been happy with it.",
        "It does.",
    ),
    turn(
        "carl",
        "The treasurer says that we can spend four thousand euros this year.",
        "A grant from the town might cover new gutters as well.",
    ),
    turn(
        "ann",
        "Then we will order the tin roof on Friday and move the boats to the yard.",
        "Volunteers should bring gloves and ladders.",
    ),
]


def texts(picks):
    return [text for _, text in picks]


@pytest.mark.parametrize("model", [MODEL, BASELINES["lead"]])
def test_picks_are_verbatim_oldest_first_and_hold_the_matter(model):
    everything = [(n, s.text) for n, each in enumerate(THREAD) for s in each.reading.sentences]

    picks = summarize_thread(THREAD, model)

    assert len(picks) == 3
    assert picks == [pick for pick in everything if pick in picks]
    assert LEAK in texts(picks)


def test_even_a_long_summary_has_no_repeat_no_aside_and_no_robot():
    again = turn("dora", LEAK.upper(), LEAK.replace("has to", "really must"))
    robot = turn("eve", "I am out of the office until the first of May.", kind=Kind.AUTO_REPLY)

    picks = texts(summarize_thread([*THREAD, again, robot], MODEL, 50))

    assert len(picks) == 8
    assert sum("leaks" in text.lower() for text in picks) == 1
    assert not any(word in " ".join(picks) for word in ("It does.", "Thanks", "office"))


def test_what_replies_quoted_gets_in():
    cousin = THREAD[1].reading.sentences[1].text
    quoted = [THREAD[0], replace(THREAD[1], quoted={cousin: 3}), *THREAD[2:]]

    assert cousin not in texts(summarize_thread(THREAD, MODEL))
    assert cousin in texts(summarize_thread(quoted, MODEL))


def test_what_is_new_comes_from_unread_turns_and_repeats_nothing_that_was_read():
    echo = turn("dora", LEAK.replace("has to", "really must"), "I can lend us a trailer on Friday.")
    turns = [*THREAD, echo]

    assert {number for number, _ in summarize_thread(turns, MODEL, 4, among={2, 3})} == {2, 3}
    assert summarize_thread(turns, MODEL, 2, among={4}) == [(4, echo.reading.sentences[1].text)]
    assert summarize_thread(turns, MODEL, among=()) == []


def test_threads_with_little_or_no_text():
    empty = Turn(Reading("none", Message()), {})

    assert summarize_thread([], MODEL) == summarize_thread([empty], MODEL) == []
    assert summarize_thread(THREAD, MODEL, 0) == []
    assert summarize_thread([empty, turn("ann", "Yes.")], MODEL) == [(1, "Yes.")]
    assert summarize_thread([turn("ann", "🙂")], MODEL) == [(0, "🙂")]


def test_a_huge_thread_weighs_a_bounded_pool_that_keeps_the_quoted_and_the_unread():
    turns = [turn("ann", *(s.text for s in pair.post)) for pair in planted_pairs(600)]
    wanted = turns[300].reading.sentences[5].text
    turns[300] = replace(turns[300], quoted={wanted: 9})

    pool = thread_pool.pool_of(turns)

    assert len(pool) == thread_pool.MOST_SENTENCES
    assert wanted in [entry.text for entry in pool]
    assert {number for number, _ in summarize_thread(turns, MODEL, among={250})} == {250}


def test_the_coverage_network_has_no_say(monkeypatch):
    """It learned from the threads on which the benchmark scores."""
    before, weigh = summarize_thread(THREAD, MODEL), MODEL.weigh
    monkeypatch.setattr(MODEL, "weigh", lambda post: replace(weigh(post), terms=None, uses=None))

    assert summarize_thread(THREAD, MODEL) == before


def test_training_learns_what_people_pick_and_the_file_keeps_it(tmp_path, monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(threads, "STEPS", 150)
    labelled = []
    for pair in planted_pairs(60):
        said = [sentence.text for sentence in pair.post]
        draw = random.Random(pair.post_id).randrange(len(said))
        said[draw] = said[draw].replace(".", "?")
        turns = [turn("ann", *said[:3]), turn("bob", *said[3:])]
        labelled.append(threads.SummarizedThread(turns, [said[draw]], [frozenset([said[draw]])]))
    examples = [threads.encode_summarized(thread, MODEL.vocabulary) for thread in labelled[:40]]

    write_weights(tmp_path / "threads.npz", threads.train_thread_model(examples))

    weights = read_weights(tmp_path / "threads.npz")
    picks = [texts(summarize_thread(t.turns, MODEL, 1, weights=weights)) for t in labelled[40:]]
    assert np.mean([text.endswith("?") for (text,) in picks]) > 0.9
