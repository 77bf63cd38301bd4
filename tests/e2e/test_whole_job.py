"""Mail in Dovecot is synced and trained on, and its summary is read in Thunderbird's panel."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import product

from support.letters import about, letter, message_id
from support.thunderbird import User, running_thunderbird

PLACES = ["library", "dock", "clinic", "school", "depot", "museum", "mill", "hall", "gym", "inn"]
SIDES = ["north", "south", "east", "west", "upper"]
THINGS = ["roof", "boiler", "lift", "alarm", "lighting", "flooring", "drains"]


def threads():
    """Yield 350 invented posts, each followed by a reply that quotes one sentence of it."""
    for number, (side, place, thing) in enumerate(product(SIDES, PLACES, THINGS)):
        subject = f"{side.title()} {place}: {thing}"
        text = about(f"the {side} {place} {thing}")
        sent = datetime(2025, 2, 1, tzinfo=UTC) + timedelta(hours=2 * number)
        yield letter(subject, text, Date=format_datetime(sent))
        yield letter(
            f"Re: {subject}",
            f"> {text.splitlines()[3]}\n\nI went to the {place}; the {thing} can wait a year.\n",
            From="Sam Example <sam@example.org>",
            Date=format_datetime(sent + timedelta(hours=1)),
            In_Reply_To=f"<{message_id(subject)}>",
        )


def without_recent(flags):
    """Any mail client clears \\Recent by opening a folder, Thunderbird too."""
    return {place: names - {b"\\Recent"} for place, names in flags.items()}


def test_from_imap_through_training_to_the_panel(dovecot, tmp_path):
    user = User(tmp_path)
    dovecot.deliver(map(bytes, threads()))
    dovecot.append(bytes(letter("We move on 14 March")), flags=[b"\\Flagged"])
    flags = dovecot.flags()

    user.run("account", "add", "work", *dovecot.account_options())
    user.run("sync")
    status = json.loads(user.run("status", "--json"))
    assert (status["messages"], status["pairs"]) == (701, 350)

    training = json.loads(user.run("train", "--minutes", "0.2", "--json"))
    assert training["outcome"] in {"promoted", "refused"}
    assert training["steps"] > 0
    assert dovecot.flags() == flags

    stored = json.loads(user.run("show", message_id("We move on 14 March"), "--json"))
    with running_thunderbird(user) as thunderbird:
        thunderbird.install_first(user.setup())
        thunderbird.call("closeOthers")
        thunderbird.call("addImapAccount", dovecot.port, dovecot.user, dovecot.password)

        panel = thunderbird.panel_of("We move on 14 March")
        assert panel["sentences"] == [sentence["text"] for sentence in stored["sentences"]] != []
        assert without_recent(dovecot.flags()) == without_recent(flags)

        dovecot.append(bytes(letter("Never synced", about("the car park"))))
        thunderbird.call("getNewMail")
        assert "the car park" in thunderbird.panel_of("Never synced")["sentences"][0]

    assert json.loads(user.run("status", "--json"))["messages"] == 701
