import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iqe.core.mail import limits
from iqe.core.mail.message import Reason
from iqe.core.mail.reader import looks_like_mail, read_and_keep, read_message, recover_post
from support.reading import html, mail, multipart, prose

BODY = "Søren’s café opens at nine.\nFrom then on we can meet there.\n"
PLAIN = mail(BODY)
TEXT_PART = f"Content-Type: text/plain; charset=utf-8\n\n{BODY}"
SAVED = {
    "crlf": PLAIN.replace(b"\n", b"\r\n"),
    "cr": PLAIN.replace(b"\n", b"\r"),
    "bom": b"\xef\xbb\xbf" + PLAIN,
    "utf-16": PLAIN.decode().replace("\n", "\r\n").encode("utf-16"),
    "mbox": b"From - Tue Feb  3 2026\n" + PLAIN.replace(b"\nFrom then", b"\n>From then") + b"\n\n",
    "header case": PLAIN.replace(b"Subject:", b"SUBJECT:").replace(b"Message-ID", b"message-id"),
    "base64": mail(base64.encodebytes(BODY.encode()), "Content-Transfer-Encoding: base64"),
    "cp1252 as latin-1": mail(BODY.encode("cp1252"), content_type="text/plain; charset=latin1"),
    "cp1252 as utf-8": mail(BODY.encode("cp1252")),
    "utf-8 as latin-1": mail(BODY, content_type="text/plain; charset=iso-8859-1"),
    "unknown label": mail(BODY, content_type="text/plain; charset=x-what"),
    "attachment": multipart("mixed", TEXT_PART, "Content-Disposition: attachment\n\nA file."),
}
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def nested(depth):
    levels = (f"--{n}\nContent-Type: multipart/mixed; boundary={n + 1}\n\n" for n in range(depth))
    body = f"{''.join(levels)}--{depth}\n\nWe sail at nine."
    return mail(body, content_type="multipart/mixed; boundary=0")


@pytest.mark.parametrize("way", SAVED)
def test_a_message_saved_another_way_is_the_same_message(way):
    clean, reading = read_message(PLAIN), read_message(SAVED[way])

    assert looks_like_mail(SAVED[way][:101])
    assert len(clean.sentences) == 2
    assert (reading.identity, reading.sentences) == (clean.identity, clean.sentences)


def test_a_reused_message_id_is_another_message():
    others = [mail("Other words."), mail(BODY, subject="Cars"), mail(BODY, "From: b@example.org")]
    assert len({read_message(raw).identity for raw in [PLAIN, *others]}) == 4


def test_identity_never_changes_within_its_version():
    assert read_message(PLAIN).identity == "1:9931c331988a6d6e7dd8d68600617d42"


def test_what_is_kept_has_the_recipients_and_no_attachment_or_route():
    payload = "QUJD" * 19 + "\n"
    attachment = f"Content-Type: application/pdf\n\n{payload * (25 * 2**20 // 57)}"
    raw = b"Received: by relay\nTo: bo@example.org\n" + multipart("mixed", TEXT_PART, attachment)
    reading, kept = read_and_keep(raw)

    assert len(reading.sentences) == 2
    assert read_message(kept) == reading
    assert b"bo@example.org" in kept
    assert b"relay" not in kept
    assert len(kept) < 1000


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        (b"", Reason.UNREADABLE),
        (b"%PDF-1.7\n\x00\xff", Reason.UNREADABLE),
        (b"Note: this is no mail.\n\nIt is a note.", Reason.UNREADABLE),
        (mail(""), Reason.NO_TEXT),
        (mail("QUJD", content_type="image/png"), Reason.NO_TEXT),
        (multipart("mixed", "Content-Type: multipart/mixed; boundary=lost\n"), Reason.NO_TEXT),
        (mail("Thanks!\nAnn"), Reason.TOO_SHORT),
        (multipart("encrypted", "\nVersion: 1", "\nQUJD"), Reason.ENCRYPTED),
        (mail("QUJD", content_type="application/pkcs7-mime"), Reason.ENCRYPTED),
        (mail("-----BEGIN PGP MESSAGE-----\n\nQUJD\n-----END PGP MESSAGE-----"), Reason.ENCRYPTED),
    ],
)
def test_mail_without_prose_says_why(raw, reason):
    reading, kept = read_and_keep(raw)

    assert (reading.sentences, reading.reason) == ((), reason)
    assert read_message(kept) == reading


PAST_LIMITS = {
    "bytes": lambda: mail(b"a" * limits.MAX_MESSAGE_BYTES),
    "raw lines": lambda: mail(b"\n" * limits.MAX_MESSAGE_LINES),
    "headers": lambda: PLAIN.replace(b"\n\n", b"\nX: " + b"y" * limits.MAX_HEADER_BYTES + b"\n\n"),
    "parts": lambda: multipart("mixed", *["\nHello."] * (limits.MAX_MIME_PARTS + 1)),
    "mime depth": lambda: nested(5000),
    "text": lambda: mail("word " * (limits.MAX_TEXT_BYTES // 4)),
    "tags": lambda: html("<br>" * (limits.MAX_HTML_TAGS + 1)),
    "html depth": lambda: html("<div>" * (limits.MAX_HTML_DEPTH + 1)),
    "attributes": lambda: html(f"<p {' '.join(f'a{n}=1' for n in range(5000))}>"),
    "reopenings": lambda: html("<p>" + "".join(f"<b id={n}>" for n in range(900)) + "<p>x" * 900),
    "copied attributes": lambda: html(f"<p><a style='{'color:red;' * 2000}'>" + "<p>x" * 9000),
    "walled end tags": lambda: html("<p>" + "<b><table></b></table>" * 900 + "<p>x" * 900),
    "tags of all parts": lambda: multipart(
        "mixed", *["Content-Type: text/html\n\n" + "<wbr>" * 900] * 90
    ),
    "style rules": lambda: html(f"<style>{'a{}' * (limits.MAX_STYLE_RULES + 1)}</style>"),
    "lines": lambda: mail("a\n" * (limits.MAX_TEXT_LINES + 2)),
    "line length": lambda: mail("a" * (limits.MAX_LINE_CHARS + 1)),
    "sentences": lambda: mail("We sail soon. " * (limits.MAX_SENTENCES + 1)),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_past_a_limit_a_message_keeps_its_headers_and_gets_a_reason(limit):
    reading, kept = read_and_keep(PAST_LIMITS[limit]())

    assert (reading.reason, reading.message.subject) == (Reason.TOO_LARGE, "Boats")
    assert read_message(kept) == reading


def test_nesting_within_the_limits_is_read():
    assert prose(nested(limits.MAX_MIME_DEPTH - 1)) == ["We sail at nine."]
    assert prose(html("<div>" * (limits.MAX_HTML_DEPTH - 5) + "We sail.")) == ["We sail."]


PIECES = [
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "> ",
    ">>> ",
    "-- \n",
    "--cut\n",
    "--cut--\n",
    "From: Bo <bo@example.org>\n",
    "To: Ann\n",
    "Subject: x\n",
    "Content-Type: text/html\n",
    "Content-Type: message/rfc822\n",
    "Content-Transfer-Encoding: base64\n",
    "Content-Type: multipart/alternative; boundary=cut\n",
    "Bo wrote:\n",
    "-----Original Message-----\n",
    "We sail at nine. ",
    "Why? ",
    "Dr. ",
    ". ",
    "好。",
    "Thanks,\n",
    "* ",
    "x = f(1);\n",
    "<blockquote>",
    "```\n",
    "Hi ",
]
pieces = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@seeded
@given(st.binary(max_size=200), st.sampled_from([b"", b"From: ", b"Subject: =?", mail("")]))
def test_any_bytes_give_sentences_or_a_reason(data, opening):
    reading, kept = read_and_keep(opening + data)

    assert bool(reading.sentences) != bool(reading.reason)
    assert read_message(kept) == reading


@seeded
@given(pieces, st.sampled_from(["text/plain", "text/html", "multipart/mixed; boundary=cut"]))
def test_any_structure_is_readable_and_kept_faithfully(body, content_type):
    reading, kept = read_and_keep(mail(body, content_type=content_type))

    assert reading.reason is not Reason.UNREADABLE
    assert read_message(kept) == reading


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_sentence_is_in_the_message(body):
    reading = read_message(mail(body))
    letters = "".join(body.replace(">", "").split())

    for sentence in (*reading.sentences, *reading.forwarded, *recover_post(reading)):
        assert "".join(sentence.text.replace(">", "").split()) in letters
