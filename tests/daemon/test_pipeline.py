import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

from iqe.core.mail.message import Message, Reading
from iqe.core.models.baselines import Lead
from iqe.daemon import jobs, pipeline
from iqe.daemon.demo import SAMPLE
from iqe.daemon.locks import is_held, lock
from iqe.daemon.pipeline import refresh, refresh_in_background
from iqe.daemon.sources.source import FIRST_TURN
from iqe.daemon.store.mail import Mail
from iqe.daemon.store.records import pack_reading, unpack_kept
from iqe.daemon.workers import BATCH_ITEMS
from support.mailboxes import json_lines, mail, sql, stored_names, stored_pairs, write_mbox

MANY = 3 * BATCH_ITEMS


@dataclass
class Named(Lead):
    name: str


@pytest.fixture
def serving(monkeypatch):
    """A shelf whose serving model changes with its `name`."""
    shelf = Named("first")
    monkeypatch.setattr(pipeline, "active_name", lambda _: shelf.name)
    monkeypatch.setattr(jobs, "serving_model", lambda *_: Named(shelf.name))
    return shelf


@pytest.fixture
def many(tmp_path):
    messages = [mail(f"m{n}", minute=n, parent=f"m{n - 1}") for n in range(MANY)]
    return write_mbox(tmp_path / "mbox", messages)


def after_each_write(monkeypatch, method, act):
    write = getattr(Mail, method)
    monkeypatch.setattr(Mail, method, lambda *arguments: (write(*arguments), act())[0])


def interrupt():
    raise KeyboardInterrupt


def stale(cli):
    return json_lines(cli("status", "--json"))[0]["stale"]


def test_mail_of_an_older_reader_is_read_again_with_its_pairs(cli, home):
    cli("import", SAMPLE)
    pairs = stored_pairs(home)
    summaries = sql(home, "SELECT * FROM summaries")
    sql(home, "UPDATE messages SET reader = 0, identity = 'old' || id")
    for row, blob in sql(home, "SELECT message, reading FROM texts"):
        misread = pack_reading(Reading("old", Message()), unpack_kept(blob))
        sql(home, f"UPDATE texts SET reading = x'{misread.hex()}' WHERE message = {row}")
    sql(home, "UPDATE summaries SET sentences = x''")
    sql(home, "UPDATE pairs SET quoted = '[99]'")
    assert stale(cli) == len(summaries)

    assert f"{len(summaries)} renewed" in cli("refresh").stdout

    assert stored_pairs(home) == pairs
    assert sql(home, "SELECT * FROM summaries") == summaries
    assert stale(cli) == 0


def test_two_messages_that_a_better_reader_sees_as_one_are_merged(cli, home, tmp_path):
    cli("import", write_mbox(tmp_path / "first", [mail("a")]))
    sql(home, "UPDATE messages SET identity = 'old'")
    cli("import", write_mbox(tmp_path / "second", [mail("a")]))
    sql(home, "UPDATE messages SET reader = 0")

    refresh(home)

    assert stored_names(home) == ["a"]
    assert sql(home, "SELECT count(*), count(DISTINCT message) FROM places") == [(2, 1)]


def test_an_interrupted_refresh_has_done_the_newest_and_resumes(cli, home, many, serving):
    cli("import", many)
    serving.name = "second"
    with pytest.MonkeyPatch.context() as patch:
        after_each_write(patch, "renew", interrupt)
        cli("refresh", status=130)

    models = [model for (model,) in sql(home, "SELECT model FROM messages ORDER BY moment DESC")]
    assert models == ["second"] * BATCH_ITEMS + ["first"] * (MANY - BATCH_ITEMS)
    assert refresh(home) == MANY - BATCH_ITEMS


def test_a_model_change_during_a_refresh_is_noticed(cli, home, many, serving, monkeypatch):
    cli("import", many)
    serving.name = "second"
    after_each_write(monkeypatch, "renew", lambda: setattr(serving, "name", "third"))

    refresh(home)

    assert sql(home, "SELECT DISTINCT model FROM messages") == [("third",)]


def test_a_background_refresh_leaves_the_work_to_one_that_runs(cli, home):
    cli("import", SAMPLE)
    sql(home, "UPDATE messages SET model = 'old'")
    with lock(home, "refresh"):
        assert refresh(home, wait=False) == 0


def test_an_import_renews_stale_mail_in_the_background(cli, home):
    cli("import", SAMPLE)
    sql(home, "UPDATE messages SET model = 'old'")

    cli("import", SAMPLE)

    deadline = time.monotonic() + 120
    while (stale(cli) or is_held(home, "refresh")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert stale(cli) == 0


def test_no_process_starts_when_nothing_is_stale(cli, home, monkeypatch):
    cli("import", SAMPLE)
    started = []
    monkeypatch.setattr(pipeline.subprocess, "Popen", lambda *call, **_: started.append(call))
    refresh_in_background(home)
    assert started == []


def test_an_interrupted_import_resumes_where_it_stopped(cli, home, many):
    with pytest.MonkeyPatch.context() as patch:
        after_each_write(patch, "add", interrupt)
        assert "Nothing is lost" in cli("import", many, status=130).stderr

    assert f"{MANY - FIRST_TURN} fetched" in cli("import", many).stdout
    assert len(stored_pairs(home)) == MANY - 1


def test_a_message_on_which_the_model_fails_stops_no_other(cli, home, many, serving, monkeypatch):
    def rank(model, post):
        if "m7 " in post.sentences[0].text:
            raise ValueError
        return Lead.rank(model, post)

    monkeypatch.setattr(Named, "rank", rank)
    cli("import", many)
    failed = sql(home, "SELECT message_id, reason FROM messages WHERE reason IS NOT NULL")
    assert failed == [("m7@example.org", "unreadable")]


def test_warming_up_loads_what_only_some_mail_needs(home):
    script = (
        "import sys; from iqe.daemon import home, jobs;"
        "jobs.warm_up(home.Home.locate()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert {"ftfy", "nltk", "onnxruntime"} <= set(loaded)
    assert not home.path.exists()
