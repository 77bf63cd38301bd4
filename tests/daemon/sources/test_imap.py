import socket

import pytest
from imapclient import IMAPClient

from iqe.daemon import pull
from iqe.daemon.sources import imap, imap_download, source
from iqe.daemon.sync import sync_account
from support.dovecot import HOST, Dovecot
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
    dovecot.append(roof_post(), mail("a"), folder="Work")
    add()
    cli("sync")
    label(home, roof_post(), ROOF[1])
    with dovecot.client() as client:
        client.delete_folder("Work")
    dovecot.append(mail("b"), roof_post(), folder="Work")

    assert "2 fetched, 1 new, 1 erased" in cli("sync").stdout

    assert stored_names(home) == ["b", "post"]
    assert labels(home) == {ROOF[1]: True}
    assert sql(home, "SELECT count(*) FROM places") == [(2,)]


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
    monkeypatch.setattr(imap, "SEARCH_WINDOW", 3)
    monkeypatch.setattr(source, "LONGEST_TURN", 4)
    monkeypatch.setattr(imap_download, "TURN_BYTES", 1500)
    monkeypatch.setattr(imap_download, "LARGE_MESSAGE_BYTES", 2000)
    dovecot.append(*map(mail, "abcdefghi"), mail("long", "A line.\n" * 999))
    add()
    cli("sync")
    assert stored_names(home) == [*"abcdefghi", "long"]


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


@pytest.mark.parametrize("login", [{"password": 'größe "5"'}, {"user": "ada lind"}])
def test_a_login_may_have_spaces_quotes_and_umlauts(cli, home, login):
    with Dovecot(**login) as server:
        server.append(mail("a"))
        cli("account", "add", "work", *server.account_options())
        cli("sync")
    assert stored_names(home) == ["a"]


def test_xoauth2_takes_its_token_from_a_command(cli, home, dovecot, monkeypatch):
    monkeypatch.delattr(IMAPClient, "login")
    dovecot.append(mail("a"))
    server = dovecot.account_options()[:-2]
    cli("account", "add", "work", *server, "--token-command", "echo expired")
    error = only_error(cli("sync", status=1))
    assert "fresh access token" in error
    assert "expired" not in error

    cli(
        "account",
        "add",
        "work",
        *server,
        "--token-command",
        f"echo {dovecot.password}",
        "--replace",
    )
    cli("sync")

    assert stored_names(home) == ["a"]


def test_moves_copies_and_renames_keep_the_same_row(cli, home, dovecot, add):
    dovecot.append(roof_post(), roof_reply())
    add()
    cli("sync")
    label(home, roof_post(), ROOF[1])
    before = sql(home, "SELECT * FROM messages"), stored_pairs(home)

    dovecot.move(1, to="Archive")
    dovecot.append(roof_reply(), folder="Copies")
    assert cli("sync").stdout == "Messages: 2 fetched, 0 new.\n"
    dovecot.delete(2)
    with dovecot.client() as client:
        client.rename_folder("Archive", "Old")
    assert cli("sync").stdout == "Messages: 1 fetched, 0 new.\n"

    assert (sql(home, "SELECT * FROM messages"), stored_pairs(home)) == before
    assert labels(home) == {ROOF[1]: True}
    assert sql(home, "SELECT name FROM folders ORDER BY 1") == [("Copies",), ("INBOX",), ("Old",)]


def test_a_pass_over_the_inbox_alone_follows_a_move_out_of_it(cli, home, dovecot, add):
    dovecot.append(mail("a"))
    add()
    cli("sync")
    dovecot.append(mail("b"))
    dovecot.append(mail("elsewhere"), folder="Other")
    assert sync_account(home, "work", only=["INBOX"]).new == 1

    dovecot.move(1, to="Archive")

    assert sync_account(home, "work", only=["INBOX"]).erased == 0
    assert stored_names(home) == ["a", "b", "elsewhere"]


def test_deleted_mail_leaves_and_its_labels_return_with_it(cli, home, dovecot, add):
    dovecot.append(roof_post(), mail("kept"))
    dovecot.append(mail("doomed"), folder="Project")
    add()
    cli("sync")
    label(home, roof_post(), ROOF[1])

    dovecot.move(1, to="Trash")
    with dovecot.client() as client:
        client.delete_folder("Project")
    assert "2 erased" in cli("sync").stdout
    assert stored_names(home) == ["kept"]
    assert b"builder" not in stored_text(home)

    dovecot.move(1, folder="Trash", to="INBOX")
    cli("sync")
    assert labels(home) == {ROOF[1]: True}


def test_the_newest_mail_comes_first_across_folders(cli, home, dovecot, add, monkeypatch):
    monkeypatch.setattr(source, "LONGEST_TURN", 2)
    monkeypatch.setattr(pull, "HEAD_START", 4)
    for folder, minutes in {
        "Archive": range(8),
        "INBOX": range(10, 18),
        "Lists": range(20, 28),
    }.items():
        dovecot.append(*(mail(f"m{n}", minute=n) for n in minutes), folder=folder)
    add()

    cli("sync")

    names = sql(home, "SELECT message_id FROM messages ORDER BY id")
    assert [int(name[1:].partition("@")[0]) for (name,) in names] == [
        *(17, 16, 15, 14),  # The inbox's head start.
        *(7, 6, 27, 26),  # A look at each other folder.
        *(25, 24, 23, 22, 21, 20, 13, 12, 11, 10, 5, 4, 3, 2, 1, 0),
    ]


def test_mail_that_comes_during_a_long_sync_goes_ahead(cli, home, dovecot, add, monkeypatch):
    monkeypatch.setattr(source, "LONGEST_TURN", 2)
    monkeypatch.setattr(pull, "LOOK_AGAIN_SECONDS", 0)
    dovecot.append(*map(mail, "abcdef"), folder="Archive")
    add()
    before_each_download(monkeypatch, lambda _, uids: 4 in uids and dovecot.append(mail("z")))

    cli("sync")

    order = [name[0] for (name,) in sql(home, "SELECT message_id FROM messages ORDER BY id")]
    assert order == list("fedczba")


def test_a_pass_that_is_stopped_erases_nothing_and_the_next_goes_on(cli, home, dovecot, add):
    dovecot.append(mail("moved"))
    add()
    cli("sync")
    dovecot.move(1, to="Archive")
    dovecot.append(mail("new"))

    stopped = sync_account(home, "work", stop=lambda: True)
    rest = sync_account(home, "work")

    assert (stopped.finished, stopped.new, stopped.erased) == (False, 1, 0)
    assert (rest.finished, rest.fetched, rest.erased) == (True, 1, 0)
