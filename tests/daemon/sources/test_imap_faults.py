"""Troubled servers, played by a proxy before a real Dovecot."""

import re
import threading
import time

import pytest

from iqe.daemon import pull, sync
from iqe.daemon.faults import LoginRefusedError, PassingError
from iqe.daemon.health import health_of
from iqe.daemon.sources import imap_login, source
from iqe.daemon.sync import sync_account
from support.mailboxes import mail, only_error, sql, stored_names, write_mbox
from support.proxy import Proxy, answer, downloads


@pytest.fixture
def proxy(cli, dovecot, monkeypatch):
    """The way to the account `work`, whose inbox has a, b, c and d, fetched two at a time."""
    monkeypatch.setattr(sync, "FIRST_PAUSE", 0)
    monkeypatch.setattr(source, "LONGEST_TURN", 2)
    dovecot.append(*map(mail, "abcd"))
    with Proxy(dovecot) as proxy:
        cli("account", "add", "work", *proxy.account_options())
        yield proxy


def at_download(proxy, uid, act, times=10**9):
    left = iter(range(times))

    def on_command(line, link):
        return act(line, link) if uid in downloads(line) and next(left, -1) >= 0 else None

    proxy.on_command = on_command


def drop(_, link):
    link.drop()


def downloaded(proxy):
    return [uid for command in proxy.commands for uid in downloads(command)]


def with_capability(name):
    return lambda line: line.replace(b"CAPABILITY IMAP4rev1", b"CAPABILITY IMAP4rev1 " + name)


def test_only_commands_that_read_are_sent_on_one_connection(cli, dovecot, proxy):
    dovecot.append(mail("large", "").replace(b"text/plain", b"image/png") + b"0" * 300_000)
    cli("sync")
    verbs = {re.match(rb"\w+ ((?:UID )?\w+)", command)[1] for command in proxy.commands}
    reading = {b"CAPABILITY", b"LOGIN", b"LIST", b"EXAMINE", b"UID SEARCH", b"UID FETCH", b"LOGOUT"}
    assert verbs <= reading | {b"NOOP", b"STATUS"}
    assert not any(b"BODY[" in command for command in proxy.commands)
    assert proxy.connections == 1


@pytest.mark.parametrize("arrives", [False, True])
@pytest.mark.parametrize("busy", ["INBOX", "Sent"])
def test_a_long_sync_opens_the_inbox_again_only_for_new_mail(
    cli, home, dovecot, proxy, monkeypatch, busy, arrives
):
    monkeypatch.setattr(pull, "LOOK_AGAIN_SECONDS", 0)
    dovecot.append(*map(mail, "efghijklmn"), folder=busy)
    if arrives:
        at_download(proxy, 5, lambda *_: dovecot.append(mail("z")), times=1)
    cli("sync")
    openings = [line for line in proxy.commands if re.search(rb'EXAMINE "?INBOX', line)]
    assert ("z" in stored_names(home)) == arrives
    assert arrives or len(openings) == 1


def test_arrivals_alone_cost_no_list_of_the_folder_and_hide_no_deletion(cli, home, dovecot, proxy):
    cli("sync")
    dovecot.append(mail("e"), mail("f"))
    proxy.commands.clear()
    cli("sync")
    assert [line.split()[3:] for line in proxy.commands if b"SEARCH" in line] == [[b"UID", b"5:6"]]

    dovecot.append(mail("g"))
    dovecot.delete(1)
    cli("sync")
    assert stored_names(home) == list("bcdefg")


def test_a_drop_keeps_the_newest_mail_and_shows_in_status_until_mended(cli, home, proxy):
    at_download(proxy, 1, drop, times=1)
    with pytest.raises(PassingError, match="connection was lost"):
        sync_account(home, "work")
    assert stored_names(home) == ["c", "d"]
    assert "connection was lost" in cli("status").stdout

    assert "2 fetched, 2 new" in cli("sync").stdout
    assert "connection was lost" not in cli("status").stdout


@pytest.mark.parametrize("tls", [False, True])
def test_sync_gets_over_a_cut_at_any_point(cli, home, dovecot, monkeypatch, tls):
    monkeypatch.setattr(sync, "FIRST_PAUSE", 0)
    dovecot.append(*map(mail, "abcd"))
    with Proxy(dovecot, tls) as proxy:
        cli("account", "add", "work", *proxy.account_options())
        cli("sync")
        for cut in range(0, proxy.downloaded, proxy.downloaded // 8):
            cli("forget", "--all")
            proxy.drop_after = cut
            cli("sync")
            assert stored_names(home) == list("abcd")
        assert proxy.connections > 14


def test_a_stall_is_given_up(cli, home, proxy, monkeypatch):
    def stall(line, link):
        clients[0].socket().settimeout(0.1)  # For the reads after the one now waiting.
        link.answer(b"* OK Still here\r\n")
        return b""

    clients = []
    login = imap_login.IMAPClient.login
    monkeypatch.setattr(
        imap_login.IMAPClient, "login", lambda c, *given: (clients.append(c), login(c, *given))
    )
    at_download(proxy, 1, stall, times=1)

    with pytest.raises(PassingError, match="stopped answering"):
        sync_account(home, "work")
    assert clients[0].socket().gettimeout() == 0.1
    assert sync_account(home, "work").new == 2


def test_a_stalled_account_holds_up_no_other(cli, home, proxy, tmp_path):
    def resume_when_the_others_are_done():
        deadline = time.monotonic() + 60
        while len(stored_names(home)) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        meanwhile.extend(stored_names(home))
        proxy.resume()

    for name in ("before", "zafter"):
        cli("account", "add", name, "--path", write_mbox(tmp_path / name, [mail(name)]))
    meanwhile = []
    proxy.stall()
    threading.Thread(target=resume_when_the_others_are_done).start()

    assert cli("sync").stdout == "Messages: 6 fetched, 6 new.\n"
    assert meanwhile == ["before", "zafter"]


def test_a_server_that_stays_down_is_tried_a_few_times_and_nothing_is_erased(cli, home, proxy):
    cli("sync")
    proxy.refusing, proxy.connections = True, 0
    assert "closed the connection" in only_error(cli("sync", status=1))
    assert proxy.connections == sync.FRUITLESS_TRIES
    assert stored_names(home) == list("abcd")


@pytest.mark.parametrize("form", [b"%b BAD %b\r\n* BYE Closing\r\n", b"* BYE %.0b%b\r\n"])
def test_a_pause_that_the_server_asks_for_is_kept(cli, home, proxy, form):
    def throttle(line, link):
        times.append(time.time())
        if len(times) > 1:
            return None
        text = b"Request is throttled. Suggested Backoff Time: 300 milliseconds"
        link.answer(form % (line.split()[0], text))
        return link.drop()

    times = []
    at_download(proxy, 1, throttle)

    assert "throttling" in only_error(cli("sync"))
    assert stored_names(home) == list("abcd")
    assert times[1] - times[0] >= 0.3


def test_a_spent_quota_keeps_every_sync_away_for_a_while(cli, home, proxy):
    at_download(proxy, 1, lambda line, link: answer(link, line, b"NO [OVERQUOTA] Too much"))
    assert "quota" in only_error(cli("sync", status=1))
    assert "The pause ends at" in only_error(cli("sync", status=1))
    assert proxy.connections == 1
    assert health_of(home, "work").retry_at > time.time() + 3000


@pytest.mark.parametrize(
    ("command", "said", "kind"),
    [
        (b" LOGIN ", b"NO [UNAVAILABLE] Try later", PassingError),
        (b" LOGIN ", b"NO [ALERT] Too many simultaneous connections.", PassingError),
        (b" LIST ", b"BAD User is authenticated but not connected.", PassingError),
        (b" LOGIN ", b"NO [AUTHENTICATIONFAILED] No", LoginRefusedError),
    ],
)
def test_what_may_pass_is_told_from_what_needs_the_user(home, proxy, command, said, kind):
    proxy.on_command = lambda line, link: answer(link, line, said) if command in line else None
    with pytest.raises(kind):
        sync_account(home, "work")
    assert health_of(home, "work").passing == (kind is PassingError)


@pytest.mark.parametrize("said", [b"NO [UNAVAILABLE] Later", b"OK Done, with no body"])
def test_a_message_that_is_held_back_is_asked_for_again(cli, home, proxy, said):
    at_download(proxy, 3, lambda line, link: answer(link, line, said))
    assert "did not send" in only_error(cli("sync", status=1))
    for _ in range(2):
        cli("sync", status=1)
    assert stored_names(home) == ["a", "b", "d"]

    at_download(proxy, 3, drop, times=0)
    assert "1 fetched, 1 new" in cli("sync").stdout


def test_a_message_that_breaks_the_connection_stops_no_other(cli, home, dovecot, proxy):
    dovecot.append(mail("doomed"), folder="Other")
    cli("sync")
    dovecot.delete(1, folder="Other")
    dovecot.append(*map(mail, "efgh"))
    at_download(proxy, 8, drop)

    for _ in range(2):
        assert "connection was lost" in only_error(cli("sync", status=1))

    assert stored_names(home) == list("abcdefg")


def test_mail_expunged_during_the_download_is_no_error(cli, home, dovecot, proxy):
    at_download(proxy, 4, lambda *_: dovecot.delete(1, 3), times=1)
    cli("sync")
    cli("sync")
    assert stored_names(home) == ["b", "d"]


def test_news_of_flags_and_a_byte_order_mark_disturb_nothing(cli, home, dovecot, proxy):
    dovecot.append(b"\xef\xbb\xbf" + mail("marked"))
    news = b"* 1 FETCH (UID 1 FLAGS (\\Seen))\r\n* 2 FETCH (FLAGS (\\Seen))\r\n"
    at_download(proxy, 1, lambda _, link: link.answer(news))
    cli("sync")
    assert stored_names(home) == [*"abcd", "marked"]


def test_a_folder_that_fails_keeps_its_mail_and_stops_no_other(cli, home, dovecot, proxy):
    dovecot.append(mail("locked"), folder="Locked")
    cli("sync")
    dovecot.append(mail("new"), folder="Open")
    dovecot.delete(1)
    no = b"NO [NOPERM] Permission denied"
    proxy.on_command = lambda line, link: answer(link, line, no) if b"Locked" in line else None

    assert "refused to read the folder 'Locked'" in only_error(cli("sync", status=1))

    assert stored_names(home) == [*"bcd", "locked", "new"]
    sync_account(home, "work", only=["INBOX"])
    assert "Locked" in health_of(home, "work").problem


@pytest.mark.parametrize("swallowed", [b"* SEARCH", b"* LIST"])
def test_an_empty_answer_is_not_taken_for_deletion(cli, home, dovecot, proxy, swallowed):
    cli("sync")
    dovecot.append(mail("e"))
    proxy.edit_reply = lambda line: b"" if line.startswith(swallowed) else line
    assert "The server lists no" in only_error(cli("sync", status=1))
    assert stored_names(home) == list("abcd")


def test_a_server_need_not_tell_the_next_uid(cli, home, dovecot, proxy):
    proxy.edit_reply = lambda line: b"" if b"[UIDNEXT" in line else line
    cli("sync")
    dovecot.delete(1)
    dovecot.append(mail("e"))
    cli("sync")
    assert stored_names(home) == list("bcde")


def test_mail_that_leaves_yahoos_limited_view_is_kept(cli, home, dovecot, proxy):
    proxy.edit_reply = with_capability(b"MESSAGELIMIT=4")
    cli("sync")
    dovecot.delete(1, 3)
    dovecot.append(mail("e"), mail("f"))

    assert "only the newest 4 messages" in only_error(cli("sync"))

    assert stored_names(home) == list("abdef")
    assert "only the newest" in health_of(home, "work").notice


def play_gmail(proxy, ids_by_folder, all_mail=b""):
    """Give the messages of each folder these X-GM-MSGIDs, in the order of their UIDs."""
    ids = []

    def on_command(line, _):
        if folder := re.search(rb'EXAMINE "?(\w+)', line):
            ids[:] = ids_by_folder[folder[1].decode()]
        return line.replace(b" X-GM-MSGID", b"")

    def edit_reply(line):
        if uid := re.search(rb"UID (\d+) RFC822.SIZE", line):
            return line.replace(b"RFC822.SIZE", b"X-GM-MSGID %d RFC822.SIZE" % ids[int(uid[1]) - 1])
        if line.startswith(b"* LIST") and line.split()[-1] == all_mail:
            return line.replace(b"(", b"(\\All ")
        return with_capability(b"X-GM-EXT-1")(line)

    proxy.on_command, proxy.edit_reply = on_command, edit_reply


def test_on_gmail_only_all_mail_and_sent_are_read(cli, home, dovecot, proxy):
    dovecot.append(mail("all"), folder="Everything")
    dovecot.append(mail("sent"), folder="Sent")
    play_gmail(proxy, {"Everything": [1], "Sent": [2]}, all_mail=b"Everything")
    cli("sync")
    assert stored_names(home) == ["all", "sent"]


def test_without_all_mail_a_label_costs_no_second_download(cli, home, dovecot, proxy):
    dovecot.append(mail("b"), mail("x"), folder="Label")
    play_gmail(proxy, {"INBOX": [11, 12, 13, 14], "Label": [12, 15]})

    assert "5 fetched, 5 new" in cli("sync").stdout
    assert len(downloaded(proxy)) == 5
    assert sql(home, "SELECT count(*), count(DISTINCT message) FROM places") == [(6, 5)]

    dovecot.delete(2)
    assert "erased" not in cli("sync").stdout


def test_gmails_daily_quota_is_not_used_up(cli, home, proxy, monkeypatch):
    monkeypatch.setattr(sync, "DAILY_BYTES", 1000)
    play_gmail(proxy, {"INBOX": [11, 12, 13, 14]})
    assert "Gmail blocks" in only_error(cli("sync", status=1))
    assert stored_names(home) == ["c", "d"]

    tomorrow = time.time() + 24 * 60 * 60 + 1
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    monkeypatch.setattr(sync, "DAILY_BYTES", 2000)
    cli("sync")
    assert stored_names(home) == list("abcd")
