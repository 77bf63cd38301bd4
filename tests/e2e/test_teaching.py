"""The user's labels, and encrypted mail, of which nothing may be kept."""

from email import message_from_string
from email.policy import SMTP

from iqe.core.mail.reader import read_message
from iqe.daemon.store import open_store
from support.letters import about, letter

PLANTS = "Last time a few plants went missing, and I would rather not relive that."
ENCRYPTED = """\
From: Robin Example <robin@example.org>
Subject: Sealed
Date: Mon, 03 Mar 2025 09:30:00 +0000
Message-ID: <sealed@example.org>
MIME-Version: 1.0
Content-Type: multipart/encrypted; protocol="application/pgp-encrypted"; boundary="part"

--part
Content-Type: application/pgp-encrypted

Version: 1

--part
Content-Type: application/octet-stream

{}
--part--
"""


def labels_of(user, message):
    with open_store(user.home) as store:
        return dict(store.labels.of(read_message(bytes(message)).identity))


def test_not_important_takes_a_sentence_out_and_can_be_undone(thunderbird, panel, user):
    message = letter("Not important")
    usual = thunderbird.show(message)["sentences"]

    panel.click(".reject")

    panel.wait_for(".notice", "not important")
    assert usual[0] not in thunderbird.panel()["sentences"] + panel.highlighted("summary")
    assert labels_of(user, message) == {usual[0]: False}

    panel.click("button", "Undo")

    thunderbird.wait_for(lambda: thunderbird.panel()["sentences"] == usual, "the first summary")
    assert labels_of(user, message) == {}


def test_a_selection_joins_the_summary_and_stays_there(thunderbird, panel, user):
    message = letter("Should be in")
    assert PLANTS not in thunderbird.show(message)["sentences"]

    panel.call("selectText", "plants went missing")
    thunderbird.call("chooseMenuItem", "Should Be in the Summary")

    panel.wait_for(".chosen .sentence", f"Your pick {PLANTS}")
    thunderbird.save_screenshot("taught.png")
    assert labels_of(user, message) == {PLANTS: True}
    thunderbird.show(letter("In between"))
    assert PLANTS in thunderbird.panel_of("Should be in")["sentences"]


def test_encrypted_mail_is_summarized_on_request_and_leaves_no_trace(thunderbird, panel, user):
    armoured = thunderbird.call("encrypt", f"Content-Type: text/plain\n\n{about('the zeppelin')}")
    message = message_from_string(ENCRYPTED.format(armoured), policy=SMTP)

    shown = thunderbird.show(message)
    assert "encrypted" in shown["text"]
    assert shown["sentences"] == []
    thunderbird.save_screenshot("encrypted.png")

    panel.click("button", "Summarize")
    panel.wait_for(".chosen", "the zeppelin")
    assert panel.texts(".reject") == []
    panel.call("selectText", "Nobody has looked closely")
    thunderbird.call("chooseMenuItem", "Should Be in the Summary")
    panel.wait_for(".notice", "nothing of it is stored")

    assert "Sealed" not in user.stored_subjects()
    files = [path for path in user.folder.rglob("*") if path.is_file()]
    assert [path for path in files if b"zeppelin" in path.read_bytes()] == []
    thunderbird.show(letter("After the sealed one"))
    assert thunderbird.panel_of("Sealed")["sentences"] == []
