import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.faults import PassingError
from iqe.daemon.live import disk_watch, follower
from iqe.daemon.live.follower import wait_after
from iqe.daemon.live.status import status_of
from iqe.daemon.sources import imap_login
from iqe.daemon.store import connection
from support.desktop import eventually
from support.mailboxes import mail, stored_names, write_maildir, write_mbox
from support.proxy import Proxy, answer


@pytest.fixture
def holds(home):
    return lambda *names: eventually(lambda: stored_names(home) == sorted(names))


@pytest.fixture
def problems(home):
    return lambda: {found["subject"]: found["text"] for found in status_of(home)["problems"]}


@pytest.fixture
def proxy(cli, dovecot):
    """The account `work`, with the message `first`. `commands` has all that was sent to it."""
    dovecot.append(mail("first"))
    with Proxy(dovecot) as proxy:
        proxy.commands = []
        proxy.on_command = lambda line, _link: proxy.commands.append(line.strip().upper())
        cli("account", "add", "work", *proxy.account_options())
        yield proxy


@pytest.fixture
def syncs(monkeypatch):
    """The account of each sync that has ended."""
    ended = []
    real = follower.sync_account

    def counted(home, name, **options):
        try:
            return real(home, name, **options)
        finally:
            ended.append(name)

    monkeypatch.setattr(follower, "sync_account", counted)
    return ended


def idling(proxy):
    return eventually(lambda: proxy.commands and proxy.commands[-1].endswith(b" IDLE"))


def append(path, raw):
    with path.open("ab") as mbox:
        mbox.write(b"From - Mon Mar  3 09:00:00 2025\n%b\n" % raw.replace(b"\r\n", b"\n"))


def test_idle_brings_arrivals_and_deletions_over_one_connection(
    start_daemon, dovecot, proxy, holds
):
    daemon = start_daemon()
    idling(proxy)
    dovecot.append(mail("second"))
    holds("first", "second")
    with dovecot.client() as client:
        client.select_folder("INBOX")
        client.delete_messages([1])
        client.expunge()
    holds("second")
    idling(proxy)
    daemon.stop()

    eventually(lambda: proxy.commands[-1].endswith(b"LOGOUT"))
    assert proxy.connections == 1
    assert not [line for line in proxy.commands if b" SELECT " in line or b" STORE " in line]


def test_a_server_without_idle_is_polled(start_daemon, dovecot, proxy, holds):
    proxy.edit_reply = lambda data: data.replace(b" IDLE", b"")
    start_daemon(poll_seconds=0.1)
    holds("first")
    dovecot.append(mail("second"))

    holds("first", "second")
    assert not [line for line in proxy.commands if line.endswith(b" IDLE")]


def test_other_folders_are_swept(start_daemon, dovecot, proxy, holds):
    start_daemon(sweep_minutes=0.01)
    idling(proxy)
    dovecot.append(mail("filed"), folder="Clients")

    holds("first", "filed")


def test_a_server_that_cries_wolf_is_not_asked_in_a_loop(start_daemon, proxy):
    proxy.edit_reply = lambda data: data.replace(b"+ idling\r\n", b"+ idling\r\n* 1 EXISTS\r\n")
    start_daemon()
    eventually(lambda: b"DONE" in proxy.commands)
    time.sleep(0.7)

    assert proxy.commands.count(b"DONE") <= 10


def test_a_lost_server_is_reported_and_found_again(start_daemon, dovecot, proxy, holds, problems):
    start_daemon()
    idling(proxy)
    proxy.refusing = True
    proxy.drop()
    eventually(lambda: "work" in problems())
    dovecot.append(mail("meanwhile"))
    proxy.refusing = False

    holds("first", "meanwhile")
    eventually(lambda: not problems())


def test_a_stalled_idle_is_noticed(start_daemon, dovecot, proxy, holds, problems, monkeypatch):
    monkeypatch.setattr(imap_login, "READ_SECONDS", 0.5)
    start_daemon(poll_seconds=0.1)
    holds("first")
    proxy.stall()
    eventually(lambda: "work" in problems())
    dovecot.append(mail("meanwhile"))
    proxy.resume()

    holds("first", "meanwhile")


def test_a_stuck_account_holds_up_no_other(cli, start_daemon, proxy, tmp_path, holds):
    proxy.stall()
    daemon = start_daemon()
    eventually(lambda: proxy.connections)
    cli("account", "add", "zoo", "--path", write_maildir(tmp_path / "zoo", [mail("local")]))

    holds("local")
    assert proxy.connections == 1  # It is still waiting for its first answer.
    proxy.resume()
    daemon.stop()


def test_after_a_sleep_it_connects_anew_at_once(start_daemon, proxy, problems):
    daemon = start_daemon()
    idling(proxy)
    daemon.rouse()

    eventually(lambda: proxy.connections == 2)
    assert not problems()


def test_a_throttling_server_is_left_alone_even_after_a_sleep(start_daemon, proxy, problems):
    def throttle(data):
        if b" FETCH (" not in data:
            return data
        return b"* BYE Request is throttled. Suggested Backoff Time: 600000 milliseconds\r\n"

    proxy.edit_reply = throttle
    daemon = start_daemon()
    eventually(lambda: "work" in problems())
    daemon.rouse()
    time.sleep(0.5)

    assert proxy.connections == 1
    assert "work" in problems()


def test_a_pause_that_was_asked_of_a_long_sync_is_kept(
    start_daemon, dovecot, proxy, monkeypatch, caplog
):
    def throttle(data):
        if proxy.connections == 1 or b" FETCH (" not in data:
            return data
        return b"* BYE Request is throttled. Suggested Backoff Time: 600000 milliseconds\r\n"

    monkeypatch.setattr(follower, "OWN_SHARE_SECONDS", 0)
    dovecot.deliver(mail(f"m{number}", "Old.") for number in range(40))
    proxy.edit_reply = throttle
    start_daemon()

    eventually(lambda: caplog.text.count("throttling") > 1)
    assert proxy.connections == 2


def test_a_watched_folder_that_is_refused_holds_up_no_other(
    start_daemon, dovecot, proxy, holds, problems
):
    def refuse_the_inbox(line, link):
        return answer(link, line, b"NO Not now") if b'EXAMINE "INBOX"' in line else None

    dovecot.append(mail("filed"), folder="Clients")
    proxy.on_command = refuse_the_inbox
    start_daemon(poll_seconds=0.1)
    holds("filed")
    eventually(lambda: "'INBOX'" in problems().get("work", ""))

    proxy.on_command = lambda _line, _link: None
    holds("filed", "first")
    assert proxy.connections == 1


def test_a_refused_login_waits_until_the_user_has_mended_it(
    cli, start_daemon, dovecot, proxy, tmp_path, holds, problems
):
    (secret := tmp_path / "secret").write_text("wrong")
    command = ["--password-command", f"cat {secret}", "--replace"]
    cli("account", "add", "work", *proxy.account_options(), *command)
    start_daemon()
    eventually(lambda: "refused the login" in problems().get("work", ""))
    time.sleep(0.3)
    assert proxy.connections == 1

    secret.write_text(dovecot.password)
    cli("sync")
    dovecot.append(mail("second"))
    holds("first", "second")


def test_waits_grow_to_a_limit_and_obey_the_server():
    passing = [wait_after(PassingError("lost"), failures) for failures in range(1, 30)]

    assert passing[:9] == sorted(passing[:9])
    assert passing[0] < 2 < 300 <= passing[-1] <= 360
    assert wait_after(PassingError("throttled", retry_after=9000), 1) == 9000
    assert wait_after(IqeError("refused"), 1) >= 60


def test_accounts_come_and_go_while_it_runs(cli, start_daemon, proxy, tmp_path, holds):
    start_daemon()
    idling(proxy)
    cli("account", "add", "disk", "--path", write_maildir(tmp_path / "disk", [mail("local")]))
    holds("first", "local")
    cli("account", "remove", "work")

    eventually(lambda: proxy.commands[-1].endswith(b"LOGOUT"))
    holds("local")


def test_a_maildir_tree_is_watched(cli, start_daemon, tmp_path, holds):
    tree = write_maildir(tmp_path / "tree", [mail("first")])
    cli("account", "add", "tree", "--path", tree)
    start_daemon()
    holds("first")

    (tree / "tmp/1").write_bytes(mail("second"))
    (tree / "tmp/1").rename(tree / "new/1")
    holds("first", "second")
    write_maildir(tree / ".Clients", [mail("filed")])
    holds("first", "second", "filed")
    (tree / "new/1").unlink()
    holds("first", "filed")


def test_an_mbox_is_watched_through_a_link_and_a_rewrite(cli, start_daemon, tmp_path, holds):
    mbox = write_mbox(tmp_path / "spool/mbox", [mail("first")])
    (tmp_path / "link").symlink_to(mbox)
    cli("account", "add", "spool", "--path", tmp_path / "link")
    start_daemon()
    holds("first")

    append(mbox, mail("second"))
    holds("first", "second")
    write_mbox(tmp_path / "spool/compacted", [mail("second")]).replace(mbox)
    holds("second")
    append(mbox, mail("third"))
    holds("second", "third")


def test_in_a_profile_only_changed_mail_starts_a_sync(
    cli, start_daemon, tmp_path, holds, syncs, monkeypatch
):
    inbox = write_mbox(tmp_path / "profile/Mail/Local Folders/Inbox", [mail("first")])
    (tmp_path / "profile/prefs.js").touch()
    cli("account", "add", "profile", "--path", tmp_path / "profile")
    start_daemon()
    eventually(lambda: syncs)

    inbox.read_bytes()
    inbox.with_suffix(".msf").write_text("index")
    (tmp_path / "profile/prefs.js").write_text("saved")
    time.sleep(0.5)
    assert len(syncs) == 1
    append(inbox, mail("second"))
    holds("first", "second")


def test_where_watching_fails_it_polls(cli, start_daemon, tmp_path, holds, monkeypatch):
    def refuse(_):
        raise OSError("inotify watch limit reached")

    monkeypatch.setattr(disk_watch.Observer, "start", refuse)
    mbox = write_mbox(tmp_path / "spool/mbox", [mail("first")])
    cli("account", "add", "spool", "--path", mbox)
    start_daemon(poll_seconds=0.1)
    holds("first")
    append(mbox, mail("second"))

    holds("first", "second")


def test_a_disk_that_goes_and_returns_loses_nothing(cli, start_daemon, tmp_path, holds, problems):
    tree = write_maildir(tmp_path / "disk/tree", [mail("first")])
    cli("account", "add", "tree", "--path", tree)
    start_daemon(poll_seconds=0.1)
    holds("first")
    tree.parent.rename(tmp_path / "unmounted")
    eventually(lambda: "tree" in problems())
    holds("first")

    (tmp_path / "unmounted/tree/new/1").write_bytes(mail("second"))
    shutil.copytree(tmp_path / "unmounted", tmp_path / "copy")
    (tmp_path / "copy").rename(tree.parent)
    holds("first", "second")
    eventually(lambda: not problems())


def test_a_locked_store_is_reported_and_waited_out(
    cli, start_daemon, home, tmp_path, holds, problems, monkeypatch
):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.2)
    mbox = write_mbox(tmp_path / "spool/mbox", [mail("first")])
    cli("account", "add", "spool", "--path", mbox)
    start_daemon()
    holds("first")

    with closing(sqlite3.connect(home.database, timeout=60)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        append(mbox, mail("second"))
        eventually(lambda: "locked" in problems().get("spool", ""))
    holds("first", "second")
    eventually(lambda: not problems())


def test_a_damaged_store_is_filled_again(cli, start_daemon, home, tmp_path, holds, syncs):
    cli("account", "add", "spool", "--path", write_mbox(tmp_path / "spool/mbox", [mail("first")]))
    start_daemon()
    eventually(lambda: syncs)

    with home.database.open("r+b") as file:
        file.write(os.urandom(4096))

    eventually(lambda: len(syncs) > 1)
    holds("first")
    assert [notice["subject"] for notice in status_of(home)["notices"]] == ["store"]


def test_a_long_sync_moves_to_another_process_and_misses_no_new_mail(
    cli, start_daemon, dovecot, home, monkeypatch, caplog
):
    monkeypatch.setattr(follower, "OWN_SHARE_SECONDS", 0.02)
    caplog.set_level("INFO", follower.log.name)
    dovecot.deliver(mail(f"m{number}", "Old.", minute=-number) for number in range(400))
    cli("account", "add", "work", *dovecot.account_options())
    start_daemon()
    eventually(lambda: "work: following." in caplog.messages)
    dovecot.append(mail("new", minute=9))

    eventually(lambda: "work: caught up." in caplog.messages)
    eventually(lambda: len(stored_names(home)) == 401)
