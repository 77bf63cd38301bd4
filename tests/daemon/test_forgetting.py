import sqlite3
from contextlib import closing

import pytest

from iqe.daemon import jobs
from iqe.daemon.account import FED
from iqe.daemon.locks import lock
from iqe.daemon.pipeline import link_here
from iqe.daemon.store import erasure, open_store
from support.mailboxes import (
    ROOF,
    label,
    labels,
    mail,
    only_error,
    roof_post,
    roof_reply,
    sql,
    stored_names,
    stored_pairs,
    stored_text,
    write_mbox,
)

UNQUOTED = b"nine hundred euros"  # Only the post says this.


@pytest.fixture
def follow(cli, tmp_path):
    """Make these the messages of the account `disk`, and sync."""
    mbox = write_mbox(tmp_path / "account", [])
    cli("account", "add", "disk", "--path", mbox)
    return lambda *messages: (write_mbox(mbox, messages), cli("sync"))[1]


def feed(home, *messages):
    with open_store(home) as store:
        row, _ = store.mail.folder(FED, "Inbox", "", False)
        store.mail.add(row, jobs.record(home, "", [(str(hash(raw)), raw) for raw in messages]))
        link_here(store, FED)


@pytest.mark.parametrize(
    "command",
    [
        ("account", "remove", "disk"),
        ("forget", "<post@example.org>"),
        ("forget", "--from", "Robin <ROBIN@example.org>"),
    ],
)
def test_no_file_keeps_a_trace_even_beside_an_open_store(cli, home, follow, load, command):
    with open_store(home):  # Keeps the log from being removed.
        follow(roof_post(), mail("bystander", sender="kim"))
        load(roof_reply(), mail("bystander", sender="kim"))
        label(home, roof_post(), ROOF[1])
        home.models.mkdir()
        for name in ("models/checkpoint.pt", "models/checkpoint.pt.draft", "damaged-mail.db-wal"):
            (home.path / name).write_bytes(UNQUOTED)
        assert len(stored_pairs(home)) == 1

        assert "erased from the store: 1." in cli(*command).stdout

        assert UNQUOTED not in stored_text(home)
        assert b"Which of the two" in stored_text(home)  # The reply's own text quotes this.
    assert stored_names(home) == ["bystander", "reply"]
    assert sql(home, "SELECT * FROM pairs") == sql(home, "SELECT * FROM parked_labels") == []


def test_a_forgotten_message_never_returns_nor_does_a_copy_from_a_later_quote(
    cli, home, follow, load
):
    follow(roof_post())
    cli("forget", "post@example.org")
    home.database.unlink()

    follow(roof_post(), roof_reply())
    load(roof_post())
    feed(home, roof_post())

    assert stored_names(home) == ["reply"]
    assert stored_pairs(home) == []


def test_replies_are_named_or_erased_too(cli, home, follow):
    last = mail("last", parent="reply", minute=50)
    follow(roof_post(), roof_reply(), last, mail("end", parent="last", minute=60), mail("other"))

    assert "such as <reply@example.org>" in cli("forget", "post@example.org").stdout
    assert "store: 3." in cli("forget", "reply@example.org", "--replies").stdout
    assert stored_names(home) == ["other"]


def test_mail_can_be_forgotten_by_the_way_it_came(cli, home, follow, load):
    follow(mail("followed"), mail("both"))
    load(mail("imported"), mail("both"))
    feed(home, mail("fed"))

    cli("forget", "--imported")
    assert stored_names(home) == ["both", "fed", "followed"]
    cli("forget", "--fed")
    assert stored_names(home) == ["both", "followed"]
    load(mail("imported"))
    feed(home, mail("fed"))
    assert "next sync fetches" in cli("forget", "--all").stdout
    assert stored_names(home) == []
    assert "2 fetched" in cli("sync").stdout


def test_a_deletion_reaches_mail_that_was_fed_before_the_account_came(home, follow):
    feed(home, mail("a"), mail("b"))
    follow(mail("a"))
    follow()
    assert stored_names(home) == ["b"]


def test_parked_labels_expire(home, follow):
    follow(roof_post(), mail("a"))
    label(home, roof_post(), ROOF[1])
    follow(mail("a"))
    sql(home, "UPDATE parked_labels SET since = since - 91 * 24 * 60 * 60")
    follow()
    follow(roof_post())
    assert labels(home) == {}


@pytest.mark.parametrize("more", [["typo@example.org"], ["--from", "typo@example.org"], ["<>"]])
def test_one_unknown_name_erases_nothing(cli, home, follow, more):
    follow(mail("a"))
    assert "Nothing was erased" in only_error(cli("forget", "a@example.org", *more, status=1))
    assert stored_names(home) == ["a"]


def test_forget_alone_is_refused(cli):
    assert "what to forget" in only_error(cli("forget", "--replies", status=2))


def test_a_trained_model_is_warned_of_and_can_be_deleted(cli, home, follow):
    follow(mail("a"), mail("b"))
    assert "model" not in cli("forget", "a@example.org").stdout
    home.models.mkdir()
    (home.models / "personal.model").touch()
    assert "forget --models" in cli("account", "remove", "disk").stdout

    with lock(home, "train"):
        assert "being trained" in only_error(cli("forget", "--models", status=1))
    assert "betray" not in cli("forget", "--models").stdout
    assert not home.models.exists()


def test_a_reader_that_keeps_the_log_alive_is_told_of(cli, home, follow, monkeypatch):
    monkeypatch.setattr("iqe.daemon.store.connection.BUSY_SECONDS", 0.1)
    follow(roof_post())
    with closing(sqlite3.connect(home.database)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM texts")
        assert "Another program is reading" in cli("forget", "--all").stdout
    assert UNQUOTED not in stored_text(home)


@pytest.mark.parametrize("again", [("account", "remove", "disk"), ("sync",)])
def test_a_removal_that_was_cut_short_is_completed(cli, home, follow, tmp_path, again):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    follow(mail("a"))
    cli("account", "add", "other", "--path", write_mbox(tmp_path / "other", []))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(erasure.Erasure, "remove_keys", interrupt)
        cli("account", "remove", "disk", status=130)

    cli(*again)

    assert stored_names(home) == []


def test_the_names_of_mail_without_an_account_are_reserved(cli, home, tmp_path):
    feed(home, mail("fed"))
    assert "reserved" in only_error(cli("account", "add", FED, "--path", tmp_path, status=1))
    assert "no account named" in only_error(cli("account", "remove", FED, status=1))
