import random
from email.message import EmailMessage

import pytest

from iqe.core.mail.reader import read_message
from iqe.daemon.sources import imap_download
from iqe.daemon.store import open_store
from support.letters import about, letter
from support.proxy import Proxy

NOISE = random.Random(0).randbytes(300_000)


def attached(message, **options):
    message.add_attachment(NOISE, "application", "pdf", **options)
    return message


def with_html(message):
    message.add_alternative(f"<p>{about('the markup')}</p>", subtype="html")
    return message


def forward(subject, inner):
    message = letter(subject, "Have a look.")
    message.add_attachment(inner)
    return message


def shapes():
    pictured = with_html(letter("picture"))
    pictured.get_payload(1).add_related(NOISE, "image", "png", cid="<picture>")
    around = attached(letter("text around"), disposition="inline")
    around.add_attachment(about("the rest"), disposition="inline")
    log = letter("log")
    log.add_attachment(NOISE.hex(), filename="größe.log", cte="base64")
    scan = letter("scan")
    scan.set_content(NOISE, "image", "png")
    encoded = letter("encoded")
    encoded.set_content(about("Köln"), charset="latin-1", cte="base64")
    bare = attached(letter("bare part"))
    bare.attach(part := EmailMessage())
    part.set_payload("A part without any header is plain text.\n")
    return [
        attached(letter("plain")),
        attached(with_html(letter("alternative"))),
        *(pictured, around, log, scan, attached(encoded), bare),
        forward("forward", attached(with_html(letter("inner", about("the inner"))))),
        attached(forward("forward of one part", letter("inner", about("the inner")))),
        forward("twice", forward("middle", attached(letter("inner", about("the core"))))),
    ]


def stored_readings(home):
    with open_store(home) as store:
        return set(store.recent_readings(99))


def test_attachments_stay_on_the_server_and_the_mail_reads_the_same(cli, home, dovecot):
    raws = [message.as_bytes() for message in shapes()]
    assert min(map(len, raws)) > imap_download.LARGE_MESSAGE_BYTES
    dovecot.append(*raws)
    flags = dovecot.flags()
    with Proxy(dovecot) as proxy:
        cli("account", "add", "work", *proxy.account_options())
        cli("sync")

    assert stored_readings(home) == set(map(read_message, raws))
    assert proxy.downloaded < len(NOISE) / 4
    assert dovecot.flags() == flags


@pytest.mark.parametrize("damage", [(b"boundary=", b"nothing="), (b"\r\n--==", b"\r\n==")])
def test_a_large_message_with_broken_mime_reads_the_same(cli, home, dovecot, damage):
    raw = attached(letter("broken")).as_bytes().replace(*damage)
    dovecot.append(raw)
    cli("account", "add", "work", *dovecot.account_options())
    cli("sync")
    assert stored_readings(home) == {read_message(raw)}
