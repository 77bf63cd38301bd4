"""The requests behind the options page."""

import json
import time

from iqe.daemon.live import training
from iqe.daemon.locks import lock
from support.letters import letter

PATIENCE_SECONDS = 120


def test_training_runs_apart_and_the_report_card_tells_how_it_ended(bridge, cli):
    bridge.feed(letter("Office move"))

    assert bridge("train")["started"]

    deadline = time.monotonic() + PATIENCE_SECONDS
    while bridge("status")["training"]:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    report = bridge("report")["report"]
    assert report == json.loads(cli("evaluate", "--json").stdout)
    assert report["last_run"]["pairs_needed"] > 0


def test_no_second_run_starts_beside_the_first(bridge, home):
    home.create()

    with lock(home, "train"):
        assert bridge("status")["training"]
        assert bridge("train")["started"] is False


def test_without_torch_training_names_the_extra(bridge, monkeypatch):
    monkeypatch.setattr(training, "can_train", lambda: False)

    assert "[train]" in bridge("train")["detail"]


def test_a_commands_error_is_passed_on_as_it_is(bridge, cli):
    assert not bridge("status")["can_roll_back"]

    reply = bridge("rollback")

    assert reply["error"] == "failed"
    assert f"Error: {reply['detail']}\n" == cli("model", "rollback", status=1).stderr
