"""The recipes of docs/terminal.md in the real programs, and what mail can do to a terminal."""

import base64
import os
import pty
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest

from support.desktop import Desktop, eventually
from support.mailboxes import ROOF, mail, quote, roof_post, write_maildir, write_mbox
from support.programs import require

MANUAL = (Path(__file__).parents[1] / "docs/terminal.md").read_text("utf-8")
CODES = "\x1b]0;title\x07\x1b[2J\x9b2J\x08\x7f\u202e\u2067"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def roof_sentences(text):
    return [sentence for sentence in ROOF if sentence in " ".join(text.split())]


@pytest.fixture(autouse=True)
def desktop(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return Desktop(tmp_path / "user", monkeypatch)


def shell(script, program="bash"):
    done = subprocess.run([program, "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_mutt_macro_shows_a_summary(tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "vt100")
    (tmp_path / "muttrc").write_text(f"set pipe_decode folder={tmp_path}\n{blocks('muttrc')[0]}")
    mbox = write_mbox(tmp_path / "mbox", [roof_post()])
    command = [require("mutt", "mutt"), "-n", "-R", "-F", tmp_path / "muttrc", "-f", mbox]
    keyboard, terminal = pty.openpty()
    screen = bytearray()

    def shows(text):
        if select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 65536))
        return text in screen

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(["setsid", "--ctty", *command], **streams) as mutt:
        try:
            eventually(lambda: shows(b"Boat shed"))
            os.write(keyboard, b"\x1bS")
            eventually(lambda: shows(b"Press any key"))
        finally:
            mutt.kill()
            os.close(keyboard)
            os.close(terminal)

    assert b"post@example.org" in screen  # mutt would have weeded the header out.
    assert len(roof_sentences(screen.decode())) == 2


def test_the_notmuch_recipes_work(tmp_path, monkeypatch):
    require("notmuch", "notmuch")
    maildir = write_maildir(tmp_path / "mail", [mail("oars", minute=-5), roof_post()])
    (tmp_path / "config").write_text(f"[database]\npath={maildir}\n")
    monkeypatch.setenv("NOTMUCH_CONFIG", str(tmp_path / "config"))
    shell("notmuch new")

    unread, followed, newest = map(shell, blocks("sh"))

    assert "oars@example.org" in unread
    assert "2 new" in followed
    assert len(roof_sentences(newest)) == 2
    assert roof_sentences(newest) == roof_sentences(unread)


def test_bash_completes_commands_and_account_names(cli, tmp_path):
    cli("account", "add", "work", "--path", tmp_path)
    script = cli("completion", "bash").stdout

    def offered(*words):
        line = f"COMP_WORDS=(iqe-daemon {' '.join(words)}); COMP_CWORD={len(words)}"
        return shell(f"{script}\n{line}; _iqe_daemon_completion iqe-daemon; echo ${{COMPREPLY[*]}}")

    assert offered("dig") == "digest\n"
    assert offered("sync", "w") == "work\n"


def test_no_command_lets_mail_put_codes_on_a_terminal(cli, desktop, tmp_path, dovecot):
    encoded = f"=?utf-8?b?{base64.b64encode(CODES.encode()).decode()}?=".encode()
    text = [sentence.replace(" the ", " the XX ").replace(" as ", " XX as ") for sentence in ROOF]
    headers = {"subject": "On YY XX", "sender": "XX"}
    post = mail("idXX", "\n".join(text), Content_Transfer_Encoding="8bit", **headers)
    reply = mail("reply", f"{quote(text[3])}\nPatch XX it.", parent="idXX", minute=5, **headers)
    raws = [
        raw.replace(b"From: ", b"From: YY ").replace(b"XX", CODES.encode()).replace(b"YY", encoded)
        for raw in (post, reply)
    ]
    mbox = write_mbox(tmp_path / "tree" / CODES, raws)
    (tmp_path / "tree" / f"{CODES}.gz").write_bytes(b"\x1f\x8b damaged")
    dovecot.append(*raws, folder="Named \u202e\u2067")
    desktop.profile({"type": "none", "name": CODES, "directory": str(mbox.parent)})
    commands = [
        (0, "setup", "--ask"),
        (0, "account", "add", "server", *dovecot.account_options(), "--folder", "absent"),
        (1, "sync"),
        (1, "import", mbox.parent),
        (0, "account", "list"),
        (1, "show", CODES),
    ]
    for command in (
        (1, "doctor"),
        (0, "status"),
        (0, "digest", "2025-01-01"),
        (0, "inspect", mbox),
        (0, "summarize", "-n", 5, mbox),
        (0, "show", "reply@example.org", "--thread"),
    ):
        commands += [command, (*command, "--json")]

    for status, *command in commands:
        output = cli(*command, status=status, color=True, input="1\n\nn\n").output
        uncoloured = re.sub(r"\x1b\[\d+m", "", output)
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", uncoloured)
        # The codes did get as far as the output, and were disarmed there.
        assert "add" in command or re.search(r"\ufffd|\\u001b|\\u202e|\\ufffd", output), command
