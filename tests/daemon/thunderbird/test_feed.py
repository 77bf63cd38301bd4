import json

import pytest

from iqe.daemon.store import open_store
from iqe.daemon.thunderbird import feed
from support.bridge import encoded
from support.letters import about, letter

ROOF, GATE = letter("Roof", about("the roof")), letter("Gate", about("the gate"))
KEYS = [ROOF["Message-ID"], GATE["Message-ID"]]


@pytest.fixture
def stored(cli):
    return lambda: json.loads(cli("status", "--json").stdout)["messages"]


def test_the_feed_resumes_and_only_then_offers_to_train(bridge, monkeypatch, home):
    offers = []
    monkeypatch.setattr(feed, "train_if_due", offers.append)
    assert bridge("feed-plan", folder="Inbox", keys=KEYS)["wanted"] == KEYS
    assert bridge.feed(ROOF)["stored"] == 1
    assert bridge("feed-plan", folder="Inbox", keys=KEYS)["wanted"] == KEYS[1:]
    assert not offers

    assert bridge.feed(ROOF, GATE)["stored"] == 1

    assert bridge("feed-plan", folder="Inbox", keys=KEYS)["wanted"] == []
    assert offers == [home]


def test_a_sent_reply_becomes_a_pair_of_the_users(bridge, home):
    answer = letter("Re: Roof", about("the tiles"), From="me@example.org", References=KEYS[0])
    bridge.feed(answer, folder="Sent", sent=True)
    bridge.feed(ROOF)

    with open_store(home) as store:
        assert [pair.by_user for pair in store.pairs()] == [True]


def test_a_move_loses_nothing_and_a_deletion_erases(bridge, stored):
    bridge("teach", raw=encoded(ROOF), text="settle", important=True, folder="Inbox", key=KEYS[0])
    bridge.feed(ROOF, folder="Archive")

    assert bridge("feed-remove", folder="Inbox", keys=KEYS)["erased"] == 0
    assert bridge("summarize", raw=encoded(ROOF))["sentences"][0]["important"]
    assert bridge("feed-remove", folder="Archive", keys=KEYS)["erased"] == 1
    assert stored() == 0


def test_keep_erases_what_went_while_the_add_on_was_off(bridge, stored):
    bridge.feed(ROOF, GATE)
    bridge.feed(letter("Left be"), folder="Sent")
    bridge.feed(letter("Gone"), folder="Old")

    assert bridge("feed-keep", folders={"Inbox": KEYS[:1], "Sent": None})["erased"] == 2
    assert stored() == 2


def test_the_feed_is_wanted_until_an_account_is_added(bridge, cli, tmp_path):
    bridge.feed(ROOF)
    assert bridge("status")["feed"]

    (tmp_path / "spool").write_bytes(b"From x\n" + bytes(GATE))
    cli("account", "add", "spool", "--path", tmp_path / "spool")

    assert not bridge("status")["feed"]
