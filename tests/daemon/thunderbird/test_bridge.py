"""The bridge as Thunderbird starts it: through the launcher that setup wrote."""

import base64
import io
import json
import os
import subprocess

import pytest

from iqe.daemon.home import Home
from iqe.daemon.thunderbird.frames import LARGEST_REQUEST_BYTES, read_frames, write_frame
from iqe.daemon.thunderbird.install import install
from support.letters import about, letter

RAW = base64.b64encode(bytes(letter("Roof", about("the roof")))).decode()
REQUEST = json.dumps({"version": 1, "id": 1, "type": "summarize", "raw": RAW}).encode()


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    home = Home(tmp_path / "Zoë's $home")
    install(home)
    return home


def converse(home, *frames, **environment):
    """Return the bridge's replies, and what it wrote to standard error."""
    sent = io.BytesIO()
    for frame in frames:
        write_frame(sent, frame)
    done = subprocess.run(
        home.path / "thunderbird" / "bridge",
        input=sent.getvalue(),
        env=os.environ | environment,
        capture_output=True,
        check=True,
    )
    return [json.loads(reply) for reply in read_frames(io.BytesIO(done.stdout))], done.stderr


def test_a_new_message_is_summarized_without_torch_and_nothing_is_stored(home):
    [reply], imports = converse(home, REQUEST, PYTHONPROFILEIMPORTTIME="1")

    assert "the roof" in reply["summary"]["sentences"][0]["text"]
    modules = {line.rpartition("|")[2].strip() for line in imports.decode().splitlines()}
    assert "iqe.core.summary" in modules
    assert "torch" not in modules
    assert not home.database.exists()


def test_the_bridge_goes_on_after_malformed_and_oversized_frames(home):
    replies, _ = converse(home, b"", b"{", bytes(LARGEST_REQUEST_BYTES + 1), REQUEST)

    assert [reply.get("error") for reply in replies] == ["malformed"] * 2 + ["too large", None]


def test_a_damaged_store_in_the_chosen_home_does_not_stop_summaries(home):
    home.database.write_bytes(b"This is no database. " * 100)

    [reply], _ = converse(home, REQUEST)

    assert reply["summary"]["sentences"]
