import errno
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from iqe.core.training.examples import Share, gather
from iqe.core.training.gate import Verdict
from iqe.daemon import pipeline
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf, train
from iqe.daemon.learning.session import CHECKPOINT
from iqe.daemon.locks import lock
from iqe.daemon.store import open_store
from iqe.daemon.sync import import_paths
from support.mailboxes import json_lines, only_error, sql
from support.planted import planted_mbox, shipped

BASE = shipped().label.name


@pytest.fixture(autouse=True)
def refreshes(monkeypatch):
    """Keeps this process's priority, and records the refreshes that would start."""
    started = []
    monkeypatch.setattr(train, "lower_priority", lambda: None)
    monkeypatch.setattr(pipeline, "refresh_in_background", started.append)
    return started


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homes")
    import_paths(Home(folder / "imported"), [planted_mbox(folder / "mbox")], [])
    shutil.copytree(folder / "imported", folder / "trained")
    train.train(Home(folder / "trained"), minutes=5)
    return folder


@pytest.fixture
def imported(homes, home):
    shutil.copytree(homes / "imported", home.path)
    return home


@pytest.fixture
def trained(homes, home):
    shutil.copytree(homes / "trained", home.path)
    return home


def serving(cli):
    return json.loads(cli("status", "--json").stdout)["model"]


def upgrade(monkeypatch, path, model):
    path.write_bytes(replace(model, label=replace(model.label, base=None)).named("base").to_bytes())
    monkeypatch.setenv("IQE_BASE_MODEL", str(path))
    return shelf.base_name()


def test_with_too_little_mail_train_says_how_much_more_it_needs(cli, tmp_path):
    assert "200 more" in cli("train").stdout
    cli("import", planted_mbox(tmp_path / "mbox", 120))

    (outcome,) = json_lines(cli("train", "--json"))

    assert (outcome["outcome"], outcome["pairs"]) == ("too little mail", 120)
    assert outcome["pairs_needed"] == 80
    assert "about 80 more pairs" in cli("evaluate").stdout


def test_a_killed_run_leaves_the_serving_model_and_is_resumed(cli, homes, imported, refreshes):
    with subprocess.Popen([Path(sys.executable).with_name("iqe-daemon"), "train"]) as worker:
        while not (imported.models / CHECKPOINT).exists():
            assert worker.poll() is None
            time.sleep(0.02)
        worker.kill()
    assert serving(cli) == BASE

    (outcome,) = json_lines(cli("train", "--json"))

    assert 0 < outcome["resumed_at"] < outcome["steps"]
    assert (outcome["outcome"], outcome["model"]) == ("promoted", serving(cli))
    assert outcome["model"] == shelf.active_name(Home(homes / "trained"))
    assert not (imported.models / CHECKPOINT).exists()
    assert refreshes == [imported]


def test_a_full_disk_is_named_and_leaves_the_serving_model(cli, imported, monkeypatch):
    def no_space(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Verdict, "objection", None)
    monkeypatch.setattr(os, "fsync", no_space)

    warning, error = cli("train", "--minutes", 0.0001, status=1).stderr.splitlines()

    assert "without a checkpoint" in warning
    assert f"(No space left on device), so {BASE} still serves" in error
    assert serving(cli) == BASE
    assert not list(imported.models.iterdir())


def test_the_outcome_counts_the_labels_outside_held_out_threads(cli, imported):
    with open_store(imported) as store:
        for pair in list(store.pairs()):
            store.labels.save(pair.post_id, [pair.post[0].text], True)
        trained_posts = len(gather(store.pairs())[Share.TRAINING])

    assert f"labels trained on: {trained_posts}." in cli("train", "--minutes", 0.0001).stdout


def test_a_spent_budget_ends_the_run_even_after_a_damaged_checkpoint(cli, imported):
    imported.models.mkdir()
    (imported.models / CHECKPOINT).write_bytes(b"PK\x03\x04 and no more")

    result = cli("train", "--minutes", 0.0001)

    assert "starts anew" in only_error(result)
    assert "Trained 1 steps" in result.stdout
    assert "The time ran out" in result.stdout


def test_one_run_at_a_time(cli, imported):
    with lock(imported, "train"):
        assert "trained already" in only_error(cli("train", status=1))


def test_a_promotion_reaches_stored_summaries_and_a_rollback_undoes_it(cli, trained):
    personal = serving(cli)
    cli("refresh")
    assert personal.startswith("personal-")
    assert sql(trained, "SELECT DISTINCT model FROM messages") == [(personal,)]

    cli("model", "rollback")
    cli("refresh")

    assert sql(trained, "SELECT DISTINCT model FROM messages") == [(BASE,)]
    assert cli("model", "list").stdout.splitlines() == [f"* {BASE}", f"  {personal}"]
    assert "no promotion" in only_error(cli("model", "rollback", status=1))
    cli("model", "use", personal.upper())
    assert serving(cli) == personal


def test_summarize_uses_the_serving_model_unless_told_otherwise(cli, trained, tmp_path):
    mbox = planted_mbox(tmp_path / "mbox", 1)

    def used(*options):
        return json_lines(cli("summarize", "--json", *options, mbox))[0]["model"]

    assert used() == serving(cli) != BASE
    assert used("--model", "base") == BASE
    assert used("--model", "TextRank") == "textrank"
    assert "model list" in only_error(cli("summarize", "--model", "../x", mbox, status=1))


def test_a_candidate_does_not_overrule_a_choice_made_while_it_trained(trained):
    personal = shelf.read_model(trained, shelf.active_name(trained))
    shelf.roll_back(trained)

    assert not shelf.promote(trained, personal, beaten=personal.label.name)
    assert shelf.active_name(trained) == BASE


def test_after_an_upgrade_a_personal_model_serves_again_if_it_still_wins(
    cli, trained, tmp_path, monkeypatch
):
    personal = serving(cli)
    new_base = upgrade(monkeypatch, tmp_path / "new.model", shipped())
    assert serving(cli) == new_base != BASE

    cli("refresh")

    assert serving(cli) == personal


def test_after_an_upgrade_an_equally_good_base_takes_over(cli, trained, tmp_path, monkeypatch):
    personal = serving(cli)
    new_base = upgrade(monkeypatch, tmp_path / "new.model", shelf.read_model(trained, personal))

    cli("refresh")

    assert serving(cli) == new_base
    assert f"{personal}  (set aside for {new_base}: its quote" in cli("model", "list").stdout


def test_a_missing_base_names_the_variable(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("IQE_BASE_MODEL", str(tmp_path / "gone"))

    assert "IQE_BASE_MODEL" in only_error(cli("status", status=1))


def test_the_report_card_compares_models_and_plots_the_curve(cli, trained):
    (card,) = json_lines(cli("evaluate", "--json"))
    text = cli("evaluate").stdout

    yours, *others = card["marks"]
    assert {marks["model"] for marks in others} >= {BASE, "lead", "textrank"}
    assert all(yours["quote_mrr"] > marks["quote_mrr"] for marks in others)
    assert 0 < card["summaries_changed"] < card["summaries_compared"]
    assert f"{yours['model']} (yours)" in text
    assert "|*" in text


@pytest.mark.parametrize("text", ["5", '{"x": 1}', "{"])
def test_a_damaged_record_of_the_last_run_is_left_out(cli, home, text):
    home.models.mkdir(parents=True)
    (home.models / "last-run.json").write_text(text)

    assert "Last training" not in cli("evaluate").stdout


def test_an_empty_home_has_a_report_card(cli):
    assert "The shipped model serves" in cli("evaluate").stdout
