import os
import plistlib
import sys
from xml.etree import ElementTree

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.setup.service import Launchd, Systemd, TaskScheduler
from support.mailboxes import only_error

AWKWARD = """100% Zoë's "mail" $HOME %h \\n & <more>"""


def test_install_starts_a_unit_and_uninstall_removes_it(cli, desktop, monkeypatch):
    monkeypatch.delenv("IQE_HOME")
    unit = desktop.folder / ".config/systemd/user/iqe-daemon.service"

    assert str(unit) in cli("service", "install").stdout
    assert "WantedBy=default.target" in unit.read_text()
    cli("service", "uninstall")

    assert not unit.exists()
    assert desktop.calls() == [
        "systemctl --user daemon-reload",
        "systemctl --user enable iqe-daemon.service",
        "systemctl --user restart iqe-daemon.service",
        "systemctl --user disable --now iqe-daemon.service",
    ]
    assert "no service" in cli("service", "uninstall").stdout


def test_each_home_has_a_service_of_its_own(tmp_path):
    homes = (Home.usual(), Home(tmp_path / "a"), Home(tmp_path / "b"))
    assert len({Systemd(home).file for home in homes}) == 3


def test_systemd_gets_every_special_character_escaped(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my env/python")
    monkeypatch.setenv("PATH", "/a b:/5%$")
    unit = Systemd(Home.locate(f"/{AWKWARD}\n")).definition().decode().splitlines()

    assert (
        r"""ExecStart="/bin/sh" "-c" "exec \"$$@\"" "sh" "/my env/python" "-P" "-m" """
        r'''"iqe.daemon.live" "/100%% Zoë's \"mail\" $$HOME %%h \\n & <more>\x0a"'''
    ) in unit
    assert 'Environment="PATH=/a b:/5%%$"' in unit


def test_a_manager_that_refuses_is_quoted_and_leaves_no_unit(cli, desktop, home):
    desktop.stand_in("systemctl", "echo 'Failed to connect to bus.' >&2; exit 1")

    error = only_error(cli("service", "install", status=1))

    assert "Failed to connect to bus" in error
    assert "`iqe-daemon run`" in error
    assert not Systemd(home).file.exists()


def test_launchd_gets_an_agent_whether_or_not_one_was_loaded(desktop, tmp_path):
    desktop.stand_in("launchctl", '[ "$1" = bootstrap ]')
    service = Launchd(Home(tmp_path / AWKWARD))
    service.install()
    agent = plistlib.loads(service.file.read_bytes())

    assert service.file.parent == desktop.folder / "Library/LaunchAgents"
    assert agent["ProgramArguments"][-1] == str(tmp_path / AWKWARD)
    assert agent["RunAtLoad"]
    assert desktop.calls()[-1] == f"launchctl bootstrap gui/{os.getuid()} {service.file}"
    assert service.uninstall()
    assert desktop.calls()[-1] == f"launchctl bootout gui/{os.getuid()}/{agent['Label']}"


def test_windows_gets_a_task_with_no_console_and_no_time_limit(desktop, tmp_path):
    service = TaskScheduler(Home(tmp_path / "100% Zoë & Co"))
    service.install()
    task = ElementTree.parse(service.file)

    assert task.findtext(".//{*}Command").endswith('pythonw.exe"')
    assert task.findtext(".//{*}Arguments") == f'-P -m iqe.daemon.live "{service.home.path}"'
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert task.findtext(".//{*}StopIfGoingOnBatteries") == "false"
    service.uninstall()
    verbs = [call.split()[1] for call in desktop.calls()]
    assert verbs == ["/End", "/Create", "/Run", "/End", "/Query", "/Delete"]


def test_a_path_that_windows_would_expand_is_refused(tmp_path):
    with pytest.raises(IqeError, match="would replace the %Path%"):
        TaskScheduler(Home(tmp_path / "5% of %Path%")).install()
