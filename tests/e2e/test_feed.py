"""With no account and no password given to the daemon, Thunderbird hands the mail over."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from iqe.daemon.store import open_store
from support.letters import about, letter, message_id

COUNT = 45


def post(number):
    sent = datetime(2025, 2, 1, tzinfo=UTC) + timedelta(hours=number)
    return bytes(letter(f"Fed {number:02}", about(f"plot {number}"), Date=format_datetime(sent)))


@pytest.fixture
def imap_account(thunderbird, dovecot):
    dovecot.deliver(map(post, range(COUNT)))
    quote = about("plot 7").splitlines()[3]
    reply = letter(
        "Re: Fed 07",
        f"> {quote}\n\nI walked over it this morning, and it can wait a year.\n",
        From="you@example.org",
        In_Reply_To=f"<{message_id('Fed 07')}>",
    )
    dovecot.append(bytes(reply), folder="Sent")
    dovecot.append(bytes(letter("Fed by mistake")), folder="Other")
    thunderbird.call("addImapAccount", dovecot.port, dovecot.user, dovecot.password)
    thunderbird.call("useAsSent", "Sent")
    yield
    thunderbird.call("removeImapAccount")


@pytest.mark.usefixtures("imap_account")
def test_inbox_and_sent_are_fed_and_followed(thunderbird, user, dovecot):
    def fed():
        return {subject for subject in user.stored_subjects() if "Fed " in subject}

    def wait_for(subjects):
        thunderbird.wait_for(lambda: fed() == subjects, "the store as it should be")

    everything = {f"Fed {number:02}" for number in range(COUNT)} | {"Re: Fed 07"}

    first = thunderbird.wait_for(lambda: sorted(fed() - {"Re: Fed 07"}), "a first batch")
    thunderbird.call("restartAddOn")
    assert first == sorted(everything - {"Re: Fed 07"})[-len(first) :]
    wait_for(everything)
    with open_store(user.home) as store:
        assert [p.by_user for p in store.pairs() if p.post_subject == "Fed 07"] == [True]
    assert not any(b"\\Seen" in flags for flags in dovecot.flags().values())

    thunderbird.call("moveMessage", "Fed 01", "Filed")
    thunderbird.call("moveMessage", "Fed 02", "Trash")
    thunderbird.call("moveMessage", "Fed 03", None)
    wait_for(everything := everything - {"Fed 02", "Fed 03"})

    dovecot.append(post(99))
    dovecot.delete(5)
    thunderbird.call("getNewMail")
    wait_for(everything - {"Fed 04"} | {"Fed 99"})

    with thunderbird.options() as page:
        page.click("label", "you@example.org")
    wait_for({"Fed 01"})
