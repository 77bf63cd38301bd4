"""A store that is damaged, locked, or on a full disk."""

import json
import sqlite3
from contextlib import closing

import pytest

from iqe.daemon.faults import PassingError
from iqe.daemon.health import health_of
from iqe.daemon.store import connection, open_store
from iqe.daemon.sync import sync_account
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
    write_mbox,
)


@pytest.fixture
def mbox(cli, home, tmp_path):
    """The synced account `disk`, with a label, and a reply that waits to be fetched."""
    path = write_mbox(tmp_path / "mbox", [roof_post()])
    cli("account", "add", "disk", "--path", path)
    cli("sync")
    label(home, roof_post(), ROOF[1])
    return write_mbox(path, [roof_post(), roof_reply()])


def overwrite(table):
    def damage(home):
        ((page,),) = sql(home, f"SELECT rootpage FROM sqlite_schema WHERE name = '{table}'")
        with home.database.open("r+b") as file:
            file.seek((page - 1) * connection.PAGE_BYTES)
            file.write(b"\xff" * connection.PAGE_BYTES)

    return damage


DAMAGES = {
    "header": lambda home: home.database.write_bytes(b"not a database" * 999),
    "cut short": lambda home: home.database.write_bytes(home.database.read_bytes()[:30_000]),
    "accounts": overwrite("accounts"),
    "texts": overwrite("texts"),
    "places": overwrite("places"),
    "within a text": lambda home: sql(home, "UPDATE texts SET reading = substr(reading, 1, 50)"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_store_is_set_aside_and_rebuilt_with_accounts_and_labels(cli, home, mbox, damage):
    DAMAGES[damage](home)

    cli("sync")

    assert [pair.quoted for pair in stored_pairs(home)] == [(3,)]
    assert labels(home) == {ROOF[1]: True}
    assert sql(home, "PRAGMA integrity_check") == [("ok",)]
    assert (home.path / "damaged-mail.db").exists()
    assert "was damaged" in cli("status").stdout


def test_what_the_damaged_store_still_tells_needs_no_spare(cli, home, mbox):
    overwrite("texts")(home)
    (home.path / "spare.json").write_text("{")
    cli("sync")
    assert labels(home) == {ROOF[1]: True}


def test_a_process_that_had_the_damaged_store_open_does_not_harm_the_new_one(cli, home, mbox):
    def use_the_old_store():
        with open_store(home) as old:
            cli("sync")
            list(old.recent_readings(9))

    DAMAGES["within a text"](home)
    with pytest.raises(PassingError, match="was damaged"):
        use_the_old_store()
    assert stored_names(home) == ["post", "reply"]


def test_the_spare_holds_no_text_and_a_newer_one_is_refused(cli, home, mbox):
    spare = home.path / "spare.json"
    assert "builder" not in spare.read_text()
    spare.write_text(json.dumps({"format": 99}))
    home.database.unlink()
    assert "Upgrade" in only_error(cli("sync", status=1))


def test_a_locked_store_shows_in_status_and_nothing_is_lost(cli, home, mbox, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(home.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(PassingError):
            sync_account(home, "disk")
        assert "database is locked" in cli("status").stdout

    assert sync_account(home, "disk").new == 1
    assert health_of(home, "disk").problem is None


def test_a_full_disk_shows_in_status_and_nothing_is_lost(cli, home, mbox):
    def connect_to_a_full_disk(*arguments, **options):
        opened = connect(*arguments, **options)
        opened.execute(f"PRAGMA max_page_count = {pages + 2}")
        return opened

    connect, ((pages,),) = sqlite3.connect, sql(home, "PRAGMA page_count")
    write_mbox(mbox, [roof_post(), *(mail(f"m{number}") for number in range(99))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_to_a_full_disk)
        assert "Free some space" in only_error(cli("sync", status=1))
        assert "disk is full" in cli("status").stdout
    assert health_of(home, "disk").passing

    cli("sync")
    assert len(stored_names(home)) == 100
    assert labels(home) == {ROOF[1]: True}
