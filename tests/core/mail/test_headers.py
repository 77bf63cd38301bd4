from datetime import UTC, datetime

import pytest

from iqe.core.mail.message import Kind
from iqe.core.mail.reader import read_message
from support.reading import mail


def headers(*lines):
    return read_message(mail("The ferry is late.", *lines)).message


@pytest.mark.parametrize(
    "origin",
    [
        '"Åse Ek" <ASE@Example.org>',
        "=?iso-8859-1?q?=C5se_Ek?= <ase@example.org>",
        "ase at example.org (=?utf-8?q?=C3=85se?= =?utf-8?q?_Ek?=)",
        "ase en example.org (Åse Ek)",
        "ase@example.org (Åse Ek)",
    ],
)
def test_a_sender_is_read_in_any_spelling(origin):
    message = headers(f"From: {origin}")
    assert (message.sender, message.sender_name) == ("ase@example.org", "Åse Ek")


def test_ancestors_end_with_the_parent_and_leave_out_the_message_itself():
    message = headers("References: <a@x> <c@x>\n\t<b@x> <one@example.org>", "In-Reply-To: <c@x>")
    assert message.ancestors == ("a@x", "b@x", "c@x")


def test_a_date_is_in_utc_or_absent():
    assert headers().date == datetime(2026, 2, 3, 9, tzinfo=UTC)
    assert headers("Date: some day").date is None


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["Auto-Submitted: no"], Kind.CONVERSATION),
        (["Subject: Re: Automatic reply: Boats"], Kind.CONVERSATION),
        (["Precedence: bulk", "List-Post: <mailto:boats@example.org>"], Kind.CONVERSATION),
        (["Auto-Submitted: auto-replied"], Kind.AUTO_REPLY),
        (["Subject: Automatische Antwort: Boote"], Kind.AUTO_REPLY),
        (["From: MAILER-DAEMON@example.org"], Kind.BOUNCE),
        (["Content-Type: multipart/report; report-type=delivery-status"], Kind.BOUNCE),
        (["List-Unsubscribe: <mailto:out@example.org>"], Kind.NEWSLETTER),
        (["From: no-reply@example.org"], Kind.NEWSLETTER),
    ],
)
def test_people_are_told_from_machines(lines, kind):
    assert headers(*lines).kind is kind
