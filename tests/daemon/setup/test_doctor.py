import json
import shutil

import pytest

from iqe.daemon.thunderbird import xpi
from support.mailboxes import json_lines, mail, write_maildir

VERSION = json.loads((xpi.SOURCE / "manifest.json").read_bytes())["version"]


def list_add_on(profile, **changes):
    entry = {"id": xpi.extension_id(), "active": True, "version": VERSION} | changes
    (profile / "extensions.json").write_text(json.dumps({"addons": [entry]}))


@pytest.fixture
def broken(cli):
    def links():
        findings = json_lines(cli("doctor", "--json", status=1))
        return {found["link"]: found["text"] for found in findings if found["verdict"] == "broken"}

    return links


def test_a_whole_chain_passes(cli, desktop, dovecot):
    list_add_on(desktop.profile())
    cli("setup")
    cli("account", "add", "work", *dovecot.account_options())

    output = cli("doctor").stdout

    assert "ok     account work: Folders: 1. New messages announce themselves by IDLE." in output
    assert "ok     bridge: It summarizes a test message." in output
    assert "note   daemon: It does not run" in output


def test_before_setup_it_says_so_and_creates_nothing(desktop, home, broken):
    desktop.profile()

    found = broken()

    assert set(found) == {"home", "add-on", "bridge"}
    assert all("`iqe-daemon setup`" in text for text in found.values())
    assert not home.path.exists()


def test_each_broken_link_is_named_with_its_fix(cli, desktop, home, dovecot, tmp_path, broken):
    list_add_on(desktop.profile(), active=False)
    cli("setup", "--sandboxed")
    cli("account", "add", "work", *dovecot.account_options(), "--password-command", "echo no")
    cli("account", "add", "disk", "--path", write_maildir(tmp_path / "gone", [mail("a")]))
    shutil.rmtree(tmp_path / "gone")
    home.settings.write_text("colour = 3")
    home.models.mkdir()
    (home.models / "shelf.json").write_text("{")
    (home.path / "thunderbird/bridge").write_text("#!/bin/sh\nexec /moved/python\n")
    home.path.chmod(0o755)
    expected = {
        "home": "chmod 700",
        "settings": "'colour' is no setting",
        "model": "model use base",
        "account disk": "Mount its disk",
        "account work": "refused the login",
        "daemon": "`iqe-daemon service install` again",
        "add-on": "Switch it on",
        "door": "only while the daemon runs",
        "bridge": "does not answer",
    }

    found = broken()

    assert set(found) == set(expected)
    assert not {link: found[link] for link in found if expected[link] not in found[link]}


def test_an_old_add_on_and_another_homes_bridge_are_noticed(cli, desktop, home, tmp_path, broken):
    list_add_on(desktop.profile(), version="0.0.1")
    home.create()
    cli("setup", "--home", tmp_path / "other")

    found = broken()

    assert "It has version 0.0.1" in found["add-on"]
    assert "serves another home" in found["bridge"]
