import json

import pytest

from support.bridge import encoded
from support.letters import about, letter, message_id

START = letter("Roof", about("the roof"))


def reply_to(references, author, hour, text):
    return letter(
        "Re: Roof",
        text,
        From=f"{author} <{author.lower()}@example.org>",
        Message_ID=f"<{author}@example.org>",
        References=" ".join(message["Message-ID"] for message in references),
        Date=f"Mon, 03 Mar 2025 {hour}:00:00 +0000",
    )


KIM = reply_to([START], "Kim", 11, "The gutter above the workshop has leaked since November.")
LEE = reply_to([START, KIM], "Lee", 12, "Our insurer will pay for half of any storm damage.")
SAM = reply_to([START], "Sam", 13, "I can put up the scaffolding on the first Saturday of April.")
NAMESAKE = letter("Roof", about("the garage"), Message_ID="<namesake@example.org>")


def wanted(message):
    date = message["Date"].datetime.isoformat()
    return {"message_id": message["Message-ID"].strip("<>"), "date": date}


@pytest.mark.parametrize(
    "stored",
    [[START, KIM, LEE, SAM], [START, LEE, SAM], [KIM, LEE, SAM]],
    ids=["whole", "a gap", "no start"],
)
def test_a_thread_holds_together_whatever_is_missing(bridge, stored):
    bridge.feed(*stored, NAMESAKE)

    found = bridge("lookup", messages=[*map(wanted, stored), wanted(NAMESAKE)])["found"]

    assert [entry["thread"] for entry in found[:-1]] == [message_id("Roof")] * len(stored)
    assert found[-1]["thread"] != message_id("Roof")
    assert {bridge("thread", raw=encoded(m))["messages"] for m in stored} == {len(stored)}


def test_a_thread_needs_no_store_and_tells_what_is_new(bridge, home):
    raws = [encoded(message) for message in (LEE, START, KIM, SAM)]

    reply = bridge("thread", raw=raws[0], raws=raws, unread=["Sam@example.org"])

    assert reply["messages"] == 4
    assert reply["sentences"] == sorted(reply["sentences"], key=lambda sentence: sentence["date"])
    assert reply["new"] == [
        {
            "text": SAM.get_content().strip(),
            "author": "Sam",
            "date": "2025-03-03T13:00:00+00:00",
            "message_id": "Sam@example.org",
            "forwarded": False,
        }
    ]
    assert not home.path.exists()


def test_a_new_message_joins_its_stored_thread(bridge):
    bridge.feed(START, KIM)

    assert bridge("thread", raw=encoded(LEE))["messages"] == 3


def test_show_thread_prints_what_the_bridge_sends(bridge, cli):
    bridge.feed(START, KIM, LEE, SAM)
    sentences = bridge("thread", raw=encoded(LEE))["sentences"]

    assert json.loads(cli("show", "--thread", "--json", "Lee@example.org").stdout) == {
        "message_id": "Lee@example.org",
        "sentences": sentences,
    }
    text = " ".join(cli("show", "--thread", "Lee@example.org").stdout.split())
    assert sentences
    assert all(s["author"] in text and s["text"] in text for s in sentences)


def test_lookup_gives_asks_and_short_mail_but_nothing_in_doubt(bridge):
    bridge.feed(START, KIM)
    other_date = wanted(START) | {"date": "2020-01-01T00:00:00.000Z"}

    start, kim, *unknown = bridge(
        "lookup", messages=[wanted(START), wanted(KIM), wanted(SAM), other_date]
    )["found"]

    assert start["asks"] == [
        "Could you tell me by Friday whether the roof can wait for another year?"
    ]
    assert len(start["sentences"]) == 2
    assert (kim["sentences"], kim["reason"]) == ([KIM.get_content().strip()], "too short")
    assert unknown == [None, None]


def test_lookup_tells_which_sentences_are_forwarded(bridge):
    forward = letter("Fwd: Office move", "")
    forward.add_attachment(letter("Office move"))
    bridge.feed(forward, START)

    passed_on, own = bridge("lookup", messages=[wanted(forward), wanted(START)])["found"]

    assert passed_on["forwarded"] == passed_on["sentences"] != []
    assert own["forwarded"] == []


def test_the_asks_of_encrypted_mail_are_unknown_rather_than_none(bridge):
    sealed = letter("Sealed", "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----\n")

    assert bridge("asks", raw=encoded(sealed), draft="Yes.")["reason"] == "encrypted"


@pytest.mark.parametrize(
    ("draft", "touched"), [("Thanks!", False), ("The roof can wait another year.", True)]
)
def test_a_draft_is_held_against_the_asks(bridge, draft, touched):
    [ask] = bridge("asks", raw=encoded(START), draft=draft)["asks"]

    assert ask["touched"] is touched
