"""attachments.js, run by Node.js, must leave what the reader reads untouched."""

import subprocess

import pytest

from iqe.core.mail.reader import read_message
from iqe.daemon.thunderbird.xpi import SOURCE
from support.letters import OFFICE_MOVE, letter
from support.programs import require

LARGE = 200_000
FILTER = f"""
import {{ readFileSync }} from "node:fs";
import {{ withoutLargeAttachments }} from "{(SOURCE / "shared/attachments.js").as_uri()}";
process.stdout.write(withoutLargeAttachments(readFileSync(0, "latin1")), "latin1");
"""


def thinned(raw):
    command = [require("node", "nodejs"), "--input-type=module", "--eval", FILTER]
    return subprocess.run(command, input=raw, capture_output=True, check=True).stdout


def with_attachments():
    message = letter("Plans", OFFICE_MOVE + "\nÀ bientôt.\n")
    message.add_attachment(bytes(LARGE), "application", "pdf", filename="plan.pdf")
    message.add_attachment("--not a boundary\n" * (LARGE // 10), filename="log.txt")
    message.add_attachment(bytes(LARGE), "image", "png", disposition="inline")
    return message


def forwarded():
    message = letter("Fwd: Plans", "See below.\n")
    message.add_attachment(with_attachments())
    return message


def attachment_alone():
    message = letter("Scan")
    message.set_content(bytes(LARGE), "application", "pdf")
    return message


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
@pytest.mark.parametrize("build", [with_attachments, forwarded, attachment_alone])
def test_large_attachments_go_and_the_reading_stays(build, line_end):
    raw = bytes(build()).replace(b"\r\n", line_end)

    thin = thinned(raw)

    assert len(thin) < 4000
    assert read_message(thin) == read_message(raw)


def test_long_text_and_small_attachments_stay_byte_for_byte():
    message = letter("Long", OFFICE_MOVE * 300)
    message.add_alternative(f"<p>{OFFICE_MOVE * 300}</p>", subtype="html", cte="base64")
    message.add_attachment(bytes(1000), "application", "pdf", filename="small.pdf")
    raw = bytes(message)

    assert thinned(raw) == raw
