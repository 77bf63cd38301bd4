import re
from datetime import timedelta
from pathlib import Path

import pytest

from iqe import api
from support.mailboxes import ROOF, START, json_lines, roof_post, roof_reply, write_mbox

MANUAL = (Path(__file__).parents[1] / "docs/terminal.md").read_text("utf-8")


def test_the_example_in_the_manual_runs(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("message.eml").write_bytes(roof_post())
    cli("import", write_mbox(tmp_path / "mbox", [roof_post(), roof_reply()]))

    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])

    *sentences, thread = capsys.readouterr().out.splitlines()
    assert [line[2:] in ROOF for line in sentences] == [True, True]
    assert thread == "Boat shed ['robin@example.org', 'sam@example.org']"


def test_it_gives_what_the_commands_print(cli, tmp_path):
    home = str(tmp_path / "elsewhere")
    cli("import", "--home", home, write_mbox(tmp_path / "mbox", [roof_post(), roof_reply()]))

    (shown,) = api.show("<post@example.org>", home=home)
    (thread,) = api.digest(START + timedelta(minutes=1), home=home)

    assert [shown.to_json()] == json_lines(cli("show", "--home", home, "--json", shown.message_id))
    assert shown == api.summarize(roof_post())
    assert [entry.summary.message_id for entry in thread.messages] == ["reply@example.org"]
    assert [api.status(home=home)] == json_lines(cli("status", "--home", home, "--json"))
    assert api.show("post@example.org") == []


def test_wrong_arguments_are_explained():
    with pytest.raises(TypeError, match="as bytes"):
        api.summarize("message.eml")
    with pytest.raises(ValueError, match="1 or more"):
        api.summarize(roof_post(), count=0)
    with pytest.raises(api.IqeError, match="no model named"):
        api.summarize(roof_post(), model="absent")
