"""Invented threads and mailboxes."""

import json
import re
import sqlite3
import textwrap
import zlib
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

from iqe.core.mail.reader import read_message
from iqe.daemon.store import open_store, primers
from support.letters import about, letter

START = datetime(2025, 3, 3, 9, tzinfo=UTC)

ROOF = [
    "The roof of the boat shed leaks in three places.",
    "A builder came on Monday and offered to patch it for nine hundred euros.",
    "Replacing the whole roof would cost six times as much.",
    "Which of the two should I order?",
    "The weather is meant to stay dry until the end of the month.",
]


def mail(name, text=None, *, parent=None, subject="Boat shed", minute=0, sender="robin", **headers):
    """Return the bytes of the message <name@example.org>."""
    if parent:
        headers["In_Reply_To"] = f"<{parent}@example.org>"
    message = letter(
        subject,
        about(name) if text is None else text,
        From=f"{sender}@example.org",
        Date=format_datetime(START + timedelta(minutes=minute)),
        Message_ID=f"<{name}@example.org>",
        **headers,
    )
    return message.as_bytes()


def quote(*sentences, width=60):
    return textwrap.indent(textwrap.fill(" ".join(sentences), width), "> ") + "\n"


def roof_post(name="post", **options):
    return mail(name, textwrap.fill(" ".join(ROOF)), **options)


def roof_reply(name="reply", **options):
    """Return a reply that quotes the fourth sentence of `roof_post`."""
    usual = {"parent": "post", "subject": "Re: Boat shed", "minute": 30, "sender": "sam"}
    return mail(name, f"{quote(ROOF[3])}\nPatch it, since we move next year.", **usual | options)


def write_mbox(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    bodies = (raw.replace(b"\r\n", b"\n").replace(b"\nFrom ", b"\n>From ") for raw in messages)
    path.write_bytes(b"".join(b"From - Mon Mar  3 09:00:00 2025\n%b\n" % raw for raw in bodies))
    return path


def write_maildir(path, messages):
    for part in ("cur", "new", "tmp"):
        (path / part).mkdir(parents=True)
    for number, raw in enumerate(messages):
        (path / "new" / f"{number}.example").write_bytes(raw)
    return path


def stored_names(home):
    """Return the sorted names, as given to `mail`, of the messages in the store."""
    with open_store(home) as store:
        readings = store.recent_readings(10**6)
        return sorted(reading.message.message_id.partition("@")[0] for reading in readings)


def stored_pairs(home):
    with open_store(home) as store:
        return list(store.pairs())


def label(home, raw, sentence):
    with open_store(home) as store:
        store.labels.save(read_message(raw).identity, [sentence], True)


def labels(home):
    return {text: bool(value) for _, text, value in sql(home, "SELECT * FROM labels")}


def stored_text(home):
    """Return all that can be read out of the home's files, compressed or not, live or dead."""
    found = []
    for path in filter(Path.is_file, home.path.rglob("*")):
        found.append(data := path.read_bytes())
        for primer in (primers.READING, primers.SUMMARY):
            for start in re.finditer(re.escape(zlib.adler32(primer).to_bytes(4)), data):
                with suppress(zlib.error):
                    stream = data[start.start() - 2 : start.start() + 8192]
                    found.append(zlib.decompressobj(zdict=primer).decompress(stream))
    return b"".join(found)


def sql(home, statement):
    with closing(sqlite3.connect(home.database)) as connection, connection:
        return connection.execute(statement).fetchall()


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def only_error(result):
    (line,) = result.stderr.splitlines()
    return line
