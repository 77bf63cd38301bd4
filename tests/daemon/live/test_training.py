import time
from types import SimpleNamespace

import psutil
import pytest

from iqe.core.errors import IqeError
from iqe.daemon.live import training
from iqe.daemon.live.status import status_of
from iqe.daemon.live.training import Attempt, is_training, start_training, train_if_due
from iqe.daemon.locks import lock
from iqe.daemon.settings import Settings
from support.desktop import eventually
from support.mailboxes import roof_post, roof_reply, write_mbox

HOUR = 3600


@pytest.fixture(autouse=True)
def _one_pair_on_mains_power(cli, home, tmp_path, monkeypatch):
    cli("import", write_mbox(tmp_path / "mbox", [roof_post(), roof_reply()]))
    home.settings.write_text("train_after_pairs = 1\n")
    monkeypatch.setattr(psutil, "sensors_battery", lambda: None)
    monkeypatch.setattr(training, "can_train", lambda: True)


@pytest.fixture
def starts(monkeypatch):
    monkeypatch.setattr(training, "_start", lambda *_: True)


def ended(home):
    eventually(lambda: not is_training(home))
    return Attempt.last(home)


@pytest.mark.parametrize(
    ("last", "pairs", "hours", "due"),
    [
        (Attempt(), 199, 10**5, False),
        (Attempt(), 200, 10**5, True),
        (Attempt(pairs=1000), 1199, 500, False),
        (Attempt(pairs=1000), 1200, 23, False),
        (Attempt(pairs=1000), 1200, 24, True),
        (Attempt(pairs=1000), 1200, -24, True),
        (Attempt(pairs=1000), 2000, 0, True),
        (Attempt(pairs=1000, complete=False), 1000, 23, False),
        (Attempt(pairs=1000, complete=False), 1000, 24, True),
        (Attempt(pairs=1000, paused=True), 1000, 0, True),
    ],
)
def test_a_run_is_due_after_enough_mail_and_enough_time(last, pairs, hours, due):
    assert last.calls_for_another(pairs, hours * HOUR, Settings()) is due


def test_the_daemon_tries_a_small_mailbox_once(start_daemon, home):
    start_daemon(train_automatically="true", train_after_pairs=1)

    eventually(lambda: Attempt.last(home).began and Attempt.last(home).complete)

    assert ended(home).problem == ""
    assert not train_if_due(home)


def test_a_failed_run_is_reported_and_not_repeated(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("IQE_BASE_MODEL", "absent")
        assert train_if_due(home)
    ended(home)

    (problem,) = status_of(home)["problems"]
    assert problem["subject"] == "training"
    assert "IQE_BASE_MODEL" in problem["text"]
    assert not train_if_due(home)


def test_a_run_that_is_stopped_may_go_on_at_once(home):
    with lock(home, "shelf"):
        assert start_training(home)
        training.stop_training()

    assert ended(home).paused
    assert Attempt.last(home).calls_for_another(1, time.time(), Settings())


def test_only_one_runs_and_only_with_torch(home, monkeypatch):
    with lock(home, "train"):
        assert not start_training(home)
        assert status_of(home)["training"]
    monkeypatch.setattr(training, "can_train", lambda: False)
    assert not train_if_due(home)
    with pytest.raises(IqeError, match="torch"):
        start_training(home)


@pytest.mark.parametrize(
    ("plugged", "setting", "due"),
    [
        (True, "", True),
        (False, "", False),
        (False, "train_on_battery = true", True),
        (True, "train_automatically = false", False),
        (True, "train_automaticaly = false", False),
    ],
)
def test_the_battery_and_the_settings_decide(home, starts, monkeypatch, plugged, setting, due):
    monkeypatch.setattr(psutil, "sensors_battery", lambda: SimpleNamespace(power_plugged=plugged))
    home.settings.write_text(f"train_after_pairs = 1\n{setting}")

    assert train_if_due(home) is due


@pytest.mark.parametrize("damage", ["", "[]", '{"began": null}'])
def test_a_damaged_record_counts_as_none(home, damage):
    (home.path / "training.json").write_text(damage)
    assert Attempt.last(home) == Attempt()
