"""What the .xpi holds, and what it may ask for."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from iqe.daemon.thunderbird.xpi import PANEL_PARTS, PANEL_SCRIPT, SOURCE, build_xpi

MANUAL = Path(__file__).parents[2] / "docs" / "thunderbird.md"
LABELS = "_locales/en/messages.json"
LABEL_USE = re.compile(r'(?:\blabel\("|\bcounted\("|data-label="|__MSG_)([A-Za-z]+)(?="|__)')
FILE_USE = re.compile(r'["`]([\w./-]+\.(?:css|html|js|svg))[?"]')


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    xpi = tmp_path_factory.mktemp("xpi") / "add-on.xpi"
    build_xpi(xpi)
    with zipfile.ZipFile(xpi) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_every_label_that_is_used_has_a_text(files):
    used = {name for text in files.values() for name in LABEL_USE.findall(text)}
    defined = {name.removesuffix("_other") for name in json.loads(files[LABELS])}

    assert len(used) > 80
    assert used <= defined


def test_every_file_that_is_named_is_in_the_archive(files):
    named = {Path(path).name for text in files.values() for path in FILE_USE.findall(text)}
    named.remove("panel.js")  # A comment takes a type from it.

    assert named == {Path(name).name for name in files if ".json" not in name}


def test_the_joined_script_holds_each_of_the_panels(files):
    for path in [*SOURCE.glob("panel/*.js"), *(SOURCE / name for name in PANEL_PARTS)]:
        assert path.read_bytes().decode() in files[PANEL_SCRIPT]


def test_no_address_but_loopback_is_named_or_allowed(files):
    hosts = {host for text in files.values() for host in re.findall(r"\w+://([\w.-]+)", text)}
    manifest = json.loads(files["manifest.json"])

    assert hosts == {"127.0.0.1", "www.w3.org"}  # The second is SVG's namespace.
    assert manifest["content_security_policy"]["extension_pages"].startswith("default-src 'self';")
    assert "host_permissions" not in manifest


def test_the_manual_explains_each_permission(files):
    manifest = json.loads(files["manifest.json"])
    section = MANUAL.read_text(encoding="utf-8").partition("## Permissions")[2].split("\n## ")[0]

    explained = re.findall(r"^\| `(\w+)`", section, re.MULTILINE)

    assert sorted(explained) == sorted(manifest["permissions"] + manifest["optional_permissions"])
