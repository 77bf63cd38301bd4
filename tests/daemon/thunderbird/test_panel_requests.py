import json
import sqlite3
from contextlib import closing

import pytest

from support.bridge import encoded
from support.letters import letter, message_id

MOVE = letter("Office move")
ASK = "Could each team tell me by Wednesday how many desks it needs?"
CRATES = "Crates and labels are stacked by the kitchen."
PLANTS = "Last time a few plants went missing, and I would rather not relive that."
ANSWER = letter(
    "Re: Office move",
    f"> {ASK}\n\nWe need nine desks, and two of them by a window.\n",
    From="Kim Sample <kim@example.org>",
    In_Reply_To=MOVE["Message-ID"],
    Date="Mon, 03 Mar 2025 11:00:00 +0000",
)


def by_text(reply):
    return {sentence["text"]: sentence for sentence in reply["sentences"]}


def chosen(reply):
    return [sentence["text"] for sentence in reply["summary"]["sentences"]]


def teach(bridge, text, important, message=MOVE, **fields):
    place = {"folder": "Inbox", "key": message["Message-ID"]}
    return bridge("teach", raw=encoded(message), text=text, important=important, **place, **fields)


def test_the_summary_is_the_commands_and_the_best_of_all_sentences(bridge, cli, home):
    reply = bridge("summarize", raw=encoded(MOVE))

    printed = cli("summarize", "--json", "-", input=bytes(MOVE)).stdout
    assert reply["summary"] == json.loads(printed)
    assert chosen(reply) == [s["text"] for s in reply["sentences"] if s["rank"] <= reply["length"]]
    assert sorted(s["rank"] for s in reply["sentences"]) == list(range(1, 11))
    assert [text for text, sentence in by_text(reply).items() if sentence["ask"]] == [ASK]
    assert not home.path.exists()


def test_pure_iqe_ranks_by_quotability_alone(bridge):
    reply = bridge("summarize", raw=encoded(MOVE), model="iqe")

    assert {name for s in reply["sentences"] for name in s["terms"]} == {"quotability"}


def test_short_mail_has_sentences_but_no_summary_and_names_the_line_it_answers(bridge):
    reply = bridge("summarize", raw=encoded(ANSWER))

    assert (reply["length"], reply["summary"]["reason"]) == (0, "too short")
    assert [sentence["answers"] for sentence in reply["sentences"]] == [ASK]


def test_those_who_quoted_a_sentence_are_named_unless_the_request_is_private(bridge):
    bridge.feed(MOVE, ANSWER)

    def quoters(**fields):
        sentences = bridge("summarize", raw=encoded(MOVE), **fields)["sentences"]
        return {s["text"]: s["quoted_by"] for s in sentences if s["quoted_by"]}

    assert quoters() == {ASK: ["Kim Sample"]}
    assert quoters(private=True) == {}


def test_not_important_gives_way_to_the_next_sentence_until_it_is_taken_back(bridge, cli):
    before = chosen(bridge("summarize", raw=encoded(MOVE)))

    after = chosen(teach(bridge, before[0], False))

    assert len(after) == len(before)
    assert set(before) - set(after) == {before[0]}
    assert chosen(bridge("summarize", raw=encoded(MOVE))) == after
    shown = json.loads(cli("show", "--json", message_id("Office move")).stdout)
    assert [sentence["text"] for sentence in shown["sentences"]] == after
    assert chosen(teach(bridge, before[0], None)) == before


@pytest.mark.parametrize(
    ("selection", "labelled"),
    [
        ("ates and labels\nare sta", [CRATES]),
        ("label. Crates and labels are stacked by the kitchen. Last time a few", [CRATES, PLANTS]),
        (f"> Not in the message. {CRATES}", [CRATES]),
    ],
)
def test_a_selection_adds_the_sentences_that_it_reaches_into(bridge, selection, labelled):
    before = chosen(bridge("summarize", raw=encoded(MOVE)))

    reply = teach(bridge, selection, True)

    assert [text for text, sentence in by_text(reply).items() if sentence["important"]] == labelled
    assert set(chosen(reply)) == {*before, *labelled}


def test_short_mail_gains_a_summary_by_teaching(bridge):
    assert teach(bridge, "nine desks", True, ANSWER)["length"] == 1


@pytest.mark.parametrize(
    ("text", "fields", "cause"),
    [("Hi all", {}, "own prose"), ("", {}, "own prose"), (ASK, {"private": True}, "encrypted")],
)
def test_what_cannot_be_taught_is_told_why_and_not_stored(bridge, home, text, fields, cause):
    assert cause in teach(bridge, text, True, **fields)["detail"]
    assert not home.database.exists()


def test_a_borrowed_message_id_does_not_get_the_labels(bridge):
    teach(bridge, CRATES, True)
    other = bytes(MOVE).replace(b"Friday", b"Sunday")

    assert by_text(bridge("summarize", raw=encoded(other)))[CRATES]["important"] is None


def test_a_locked_store_does_not_stop_a_summary(bridge, home, caplog):
    bridge.feed(MOVE)
    with closing(sqlite3.connect(home.database)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")

        assert bridge("summarize", raw=encoded(MOVE))["length"] == 3
    assert "The store cannot be read" in caplog.text


def test_a_message_too_long_for_one_reply_keeps_its_summary(bridge):
    text = "\n\n".join(f"Le café numéro {n} a été très apprécié cet été." for n in range(4500))

    reply = bridge("summarize", raw=encoded(letter("Cafés", text)))

    assert (reply["length"], len(reply["sentences"])) == (5, 500)
