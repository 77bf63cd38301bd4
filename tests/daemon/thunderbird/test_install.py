import json
import sys
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.thunderbird.install import install


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return Home(tmp_path / "100% Zoë's")


def xpi_of(lines):
    return Path(next(line.strip() for line in lines if line.endswith(".xpi")))


@pytest.mark.parametrize(
    ("platform", "folder"),
    [
        ("linux", ".mozilla/native-messaging-hosts"),
        ("darwin", "Library/Mozilla/NativeMessagingHosts"),
    ],
)
def test_the_host_admits_only_our_extension(platform, folder, home, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)

    with zipfile.ZipFile(xpi_of(install(home))) as xpi:
        settings = json.loads(xpi.read("manifest.json"))["browser_specific_settings"]
    host = json.loads((tmp_path / folder / "iqe_daemon.json").read_text())

    assert host["allowed_extensions"] == [settings["gecko"]["id"]]
    assert Path(host["path"]).stat().st_mode & 0o777 == 0o700


def test_on_windows_the_registry_leads_to_a_batch_file(home, monkeypatch):
    registry = Mock()
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(sys, "platform", "win32")

    install(home)

    hive, key, _, manifest = registry.SetValue.call_args.args
    assert hive is registry.HKEY_CURRENT_USER
    assert key == r"Software\Mozilla\NativeMessagingHosts\iqe_daemon"
    batch = Path(json.loads(Path(manifest).read_text())["path"]).read_bytes().decode()
    assert batch.startswith("@echo off\r\n")
    assert "100%% Zoë's\"\r\n" in batch


def test_a_second_setup_builds_the_same_xpi(home):
    assert xpi_of(install(home)).read_bytes() == xpi_of(install(home)).read_bytes()


def test_a_folder_that_cannot_be_written_is_named(home, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    (tmp_path / ".mozilla").write_text("a file in the way")

    with pytest.raises(IqeError, match=r"Cannot write .*\.mozilla.*run iqe-daemon setup again"):
        install(home)
