import http.client
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from iqe.core.errors import IqeError
from iqe.daemon.live import daemon, status
from iqe.daemon.live.status import is_running, status_of
from iqe.daemon.setup.service import service_of
from iqe.daemon.thunderbird.pairing import LOOPBACK, Pairing
from support.desktop import PATIENCE_SECONDS, Desktop, eventually
from support.mailboxes import json_lines, mail, only_error, stored_names, write_maildir

PROGRAM = Path(sys.executable).with_name("iqe-daemon")


@contextmanager
def started(command):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def listens(port):
    with socket.socket() as probe:
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return True
    return False


def test_one_daemon_runs_and_the_service_takes_over_when_it_ends(cli, home, dovecot):
    dovecot.append(mail("first", subject="Secret plans"))
    cli("account", "add", "work", *dovecot.account_options())
    assert "not running" in cli("status").stdout

    with started([PROGRAM, "run"]) as first:
        eventually(lambda: stored_names(home) == ["first"])
        assert json_lines(cli("status", "--json"))[0]["daemon"]
        assert "runs for" in only_error(cli("run", status=1))
        assert "0 new" in cli("sync").stdout
        with started(service_of(home).command) as second:
            first.terminate()
            assert first.wait(PATIENCE_SECONDS) == 0
            dovecot.append(mail("second"))
            eventually(lambda: stored_names(home) == ["first", "second"])
            loaded = [region.path for region in psutil.Process(second.pid).memory_maps()]
            second.send_signal(signal.SIGINT)
            assert second.wait(PATIENCE_SECONDS) == 0

    log = home.log.read_text()
    assert log.count("work: 1 new") == log.count("Stopped.") == 2
    assert "Secret" not in log
    assert dovecot.password not in log
    assert not [path for path in loaded if "torch" in path]
    assert not is_running(home)


def test_it_notices_a_sleep_and_ends_on_an_upgrade(home, tmp_path, monkeypatch):
    (installed := tmp_path / "installed").touch()
    clock = iter([0, 2, 4, 3600, 3602])
    events = []

    def wait(_bell, _seconds):
        events.append("tick")
        if events.count("tick") == 4:
            installed.write_text("newer")

    class Supervisor:
        def __init__(self, _home):
            self.start = self.is_alive = lambda: True
            self.rouse = lambda: events.append("rouse")
            self.stop = lambda: events.append("stop")

    monkeypatch.setattr(daemon, "Supervisor", Supervisor)
    monkeypatch.setattr(daemon, "INSTALLED", installed)
    monkeypatch.setattr(daemon, "time", type("Clock", (), {"time": clock.__next__}))
    monkeypatch.setattr(daemon.Bell, "wait", wait)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(daemon.log, "handlers", [])

    with pytest.raises(IqeError, match="was upgraded"):
        daemon.run(home)
    assert events == ["tick", "tick", "tick", "rouse", "tick", "stop"]


def test_the_door_follows_pairing(cli, start_daemon, home, tmp_path, monkeypatch):
    Desktop(tmp_path / "user", monkeypatch)
    monkeypatch.setattr(status, "is_running", lambda _: True)
    code = cli("pair").stdout.strip()
    port = Pairing(home).port()
    with socket.create_server((LOOPBACK, port)):
        start_daemon()
        eventually(lambda: "Cannot listen" in cli("status").stdout)
    eventually(lambda: not status_of(home)["problems"])
    assert "no add-on is paired" in cli("doctor", status=1).stdout

    with closing(http.client.HTTPConnection(LOOPBACK, port)) as add_on:
        add_on.request("POST", "/pair", f'{{"code": "{code}"}}')
        assert b"token" in add_on.getresponse().read()
    assert "an add-on is paired" in cli("doctor").stdout
    cli("pair", "--forget")
    cli("pair")
    eventually(lambda: listens(Pairing(home).port()))


def test_status_names_every_problem_at_once(cli, home, tmp_path, monkeypatch):
    cli("account", "add", "gone", "--path", write_maildir(tmp_path / "gone", []))
    (tmp_path / "gone").rename(tmp_path / "moved")
    cli("sync", status=1)
    home.settings.write_text("nonsense")
    home.models.mkdir()
    (home.models / "shelf.json").write_text("{")
    monkeypatch.setattr(status, "LOW_DISK_BYTES", 1 << 60)

    subjects = [problem["subject"] for problem in status_of(home)["problems"]]

    assert subjects == ["disk", "model", "settings", "gone"]
    assert cli("status").stdout.count("\nProblem ") == 4


def test_status_loads_nothing_heavy(home):
    script = (
        "import sys, sqlite_utils; before = set(sys.modules); from iqe.cli import main;"
        "main(['status'], standalone_mode=False); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "iqe.daemon.live.status" in loaded
    assert not {"imapclient", "keyring", "nltk", "onnxruntime", "psutil", "torch"} & set(loaded)
