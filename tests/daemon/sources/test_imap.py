import socket

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from iqe.daemon.sources import imap
from support.dovecot import HOST, Dovecot
from support.mailboxes import (
    mail,
    only_error,
    roof_post,
    roof_reply,
    stored_names,
    stored_pairs,
    write_mbox,
)


@pytest.fixture
def add(cli, dovecot):
    """Add an account on the server; later options override the right ones."""
    return lambda *options, name="work", security="tls": cli(
        "account", "add", name, *dovecot.account_options(security), *options
    )


def before_each_download(monkeypatch, act):
    fetch = IMAPClient.fetch

    def watched(client, uids, parts):
        if parts[0].startswith("BODY"):
            act(client, uids)
        return fetch(client, uids, parts)

    monkeypatch.setattr(IMAPClient, "fetch", watched)


@pytest.mark.parametrize("security", ["tls", "starttls", "none"])
def test_sync_reads_all_but_junk_trash_and_drafts_and_changes_no_flag(
    cli, home, dovecot, add, security
):
    dovecot.append(roof_post())
    dovecot.append(roof_reply(), folder="Outgoing", flags=["\\Seen"])
    dovecot.append(mail("nested"), roof_post(), folder="Büro/2025")
    for unwanted in ("Junk", "Drafts", "Bin", "Bin/Old", "Spam"):
        dovecot.append(mail("unwanted"), folder=unwanted)
    flags = dovecot.flags()
    add(security=security)

    cli("sync")

    assert stored_names(home) == ["nested", "post", "reply"]
    assert [(pair.quoted, pair.by_user) for pair in stored_pairs(home)] == [((3,), True)]
    assert dovecot.flags() == flags


def test_a_second_sync_downloads_only_what_is_new(cli, dovecot, add, monkeypatch):
    dovecot.append(mail("a"), mail("b"))
    add()
    cli("sync")
    downloads = []
    before_each_download(monkeypatch, lambda _, uids: downloads.extend(uids))

    cli("sync")
    dovecot.append(mail("c"))
    cli("sync")

    assert downloads == [3]


def test_a_new_uidvalidity_loses_nothing_and_repeats_nothing(cli, home, dovecot, add):
    dovecot.append(mail("a"), folder="Work")
    add()
    cli("sync")
    with dovecot.client() as client:
        client.delete_folder("Work")
    dovecot.append(mail("b"), mail("a"), folder="Work")

    cli("sync")

    assert stored_names(home) == ["a", "b"]


def test_imported_mail_is_known_when_it_comes_by_imap(cli, dovecot, add, tmp_path):
    raw = mail("once", "Grüße!\nFrom May we open at nine.")
    cli("import", write_mbox(tmp_path / "mbox", [raw]))
    dovecot.append(raw)
    add()
    assert "1 fetched, 0 new" in cli("sync").stdout


def test_since_and_folder_narrow_the_sync(cli, home, dovecot, add):
    dovecot.append(mail("old"), mail("new", minute=24 * 60), folder="Work/A")
    dovecot.append(mail("inbox", minute=24 * 60))
    dovecot.append(mail("named", minute=24 * 60), folder="Junk")
    add("--since", "2025-03-04", "--folder", "work/*", "--folder", "Junk")
    cli("sync")
    assert stored_names(home) == ["named", "new"]


def test_small_windows_and_batches_miss_nothing(cli, home, dovecot, add, monkeypatch):
    for name, value in {"SEARCH_WINDOW": 3, "FETCH_MESSAGES": 4, "FETCH_BYTES": 1500}.items():
        monkeypatch.setattr(imap, name, value)
    monkeypatch.setattr(imap, "FETCH_LIMIT", 2000)
    dovecot.append(*map(mail, "abcdefghi"), mail("long", "A line.\n" * 999))
    add()
    cli("sync")
    assert stored_names(home) == [*"abcdefghi", "long"]


def test_a_refused_message_is_asked_for_again_and_stops_no_other(cli, home, dovecot, add):
    def refuse_the_second(_, uids):
        if 2 in uids:
            raise IMAPClientError("NO [UNAVAILABLE]")

    dovecot.append(*map(mail, "abcd"))
    add()
    with pytest.MonkeyPatch.context() as patch:
        before_each_download(patch, refuse_the_second)
        assert "did not send 1 of" in only_error(cli("sync", status=1))
    assert stored_names(home) == ["a", "c", "d"]

    assert "1 fetched, 1 new" in cli("sync").stdout


def test_a_dropped_connection_keeps_the_newest_mail_and_resumes(cli, home, dovecot, add):
    def drop_at_the_oldest(client, uids):
        if 1 in uids:
            client.socket().shutdown(socket.SHUT_RDWR)

    dovecot.append(*map(mail, "abcd"))
    add()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(imap, "FETCH_MESSAGES", 2)
        before_each_download(patch, drop_at_the_oldest)
        assert "connection was lost" in only_error(cli("sync", status=1))
    assert stored_names(home) == ["c", "d"]

    assert "2 fetched, 2 new" in cli("sync").stdout


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--password-command", "echo hunter2"], "refused the login"),
        (["--password-command", "echo hunter2; exit 3"], "ended with status 3"),
        (["--security", "starttls", "--folder", "Nowhere"], "Choose among: 'INBOX'"),
    ],
)
def test_a_failing_account_gets_one_line_and_stops_no_other(
    cli, home, dovecot, add, options, advice
):
    dovecot.append(mail("a"))
    add(*options, name="bad", security="starttls")
    add(name="good")

    error = only_error(cli("sync", status=1))

    assert error.startswith("Error: bad: ")
    assert advice in error
    assert "hunter2" not in error
    assert stored_names(home) == ["a"]


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_an_untrusted_certificate_is_refused(cli, dovecot, security):
    options = dovecot.account_options(security)
    at = options.index("--ca-file")
    cli("account", "add", "work", *options[:at], *options[at + 2 :])
    assert "with --ca-file" in only_error(cli("sync", status=1))


def test_a_certificate_for_another_name_is_refused(cli, add):
    add("--host", "localhost")
    assert "mismatch" in only_error(cli("sync", status=1))


def test_tls_on_a_plain_port_names_the_options(cli, dovecot, add):
    add("--port", dovecot.port)
    assert "Check --port and --security" in only_error(cli("sync", status=1))


def test_a_closed_port_is_reported(cli, add):
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        add("--port", deaf.getsockname()[1])
        assert "Cannot reach" in only_error(cli("sync", status=1))


def test_a_password_need_not_be_ascii(cli, home):
    with Dovecot(password='größe "5"') as server:
        server.append(mail("a"))
        cli("account", "add", "work", *server.account_options())
        cli("sync")
    assert stored_names(home) == ["a"]


def test_on_gmail_only_all_mail_and_sent_are_read(cli, home, dovecot, add, monkeypatch):
    listing = [([b"\\All"], b"/", "Everything"), ([b"\\Sent"], b"/", "Sent"), ([], b"/", "INBOX")]
    for _, _, folder in listing:
        dovecot.append(mail(folder), folder=folder)
    add()
    monkeypatch.setattr(IMAPClient, "list_folders", lambda _: listing)
    monkeypatch.setattr(IMAPClient, "has_capability", lambda *_: True)
    cli("sync")
    assert stored_names(home) == ["Everything", "Sent"]
