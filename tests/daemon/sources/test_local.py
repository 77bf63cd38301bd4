import gzip
import os
import shutil

import pytest

from iqe.daemon.sources import local_contents, source
from iqe.daemon.sync import sync_account
from support.mailboxes import (
    mail,
    only_error,
    roof_post,
    roof_reply,
    sql,
    stored_names,
    stored_pairs,
    write_maildir,
    write_mbox,
)


def snapshot(root):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in root.rglob("*")}


def test_a_maildir_tree_is_read_untouched_without_junk_trash_or_drafts(cli, home, tmp_path):
    root = write_maildir(tmp_path / "Maildir", [roof_post()])
    write_maildir(root / ".Sent", [roof_reply()])
    write_maildir(root / ".Work.Clients", [mail("client")])
    for unwanted in (".Junk", ".Trash.Old", ".INBOX.Drafts"):
        write_maildir(root / unwanted, [mail("unwanted")])
    (root / "tmp" / "half-written").write_bytes(mail("unfinished"))
    before = snapshot(root)

    cli("import", root)

    assert stored_names(home) == ["client", "post", "reply"]
    assert [pair.by_user for pair in stored_pairs(home)] == [True]
    assert snapshot(root) == before


def test_a_thunderbird_profile_gives_its_mail_folders(cli, home, tmp_path):
    profile = tmp_path / "abc.default"
    write_mbox(profile / "ImapMail/example.org/INBOX", [mail("inbox")])
    write_mbox(profile / "Mail/Local Folders/Work.sbd/Clients", [mail("client")])
    write_mbox(profile / "Mail/Local Folders/Trash.sbd/Old", [mail("trash")])
    write_mbox(profile / "ImapMail/example.org/Junk-1", [mail("junk")])
    write_mbox(profile / "cache2/entry", [mail("cached")])
    (profile / "ImapMail/example.org/INBOX.msf").write_text("// <!-- <mdb:mork:z v='1.4'/> -->")
    (profile / "Mail/Local Folders/Empty").touch()
    (profile / "prefs.js").touch()

    cli("import", profile)

    assert stored_names(home) == ["client", "inbox"]


def test_a_message_that_comes_by_three_ways_counts_once(cli, home, tmp_path):
    raw = mail("once", "Dates:\nFrom May we open at nine.")
    write_mbox(tmp_path / "all/archive", [raw])
    write_maildir(tmp_path / "all/box", [raw])
    (tmp_path / "all/SAVED.EML").write_bytes(raw)
    (tmp_path / "all/photo.png").write_bytes(b"\x89PNG")
    (tmp_path / "all/loop").symlink_to(tmp_path / "all")

    assert "3 fetched, 1 new" in cli("import", tmp_path / "all").stdout
    assert stored_names(home) == ["once"]


def test_a_followed_path_gives_only_what_is_new(cli, tmp_path):
    box = write_maildir(tmp_path / "all/box", [mail("a")])
    mbox = write_mbox(tmp_path / "all/archive", [mail("b"), mail("c")])
    cli("account", "add", "disk", "--path", tmp_path / "all")
    cli("sync")

    (box / "new/0.example").rename(box / "cur/0.example:2,S")
    write_mbox(mbox, [mail("c"), mail("d")])

    assert "1 fetched, 1 new" in cli("sync").stdout
    assert "0 fetched" in cli("sync").stdout


def test_a_wider_since_fetches_what_was_passed_over(cli, home, tmp_path):
    mbox = write_mbox(tmp_path / "mbox", [mail("old"), mail("new", minute=24 * 60)])
    cli("account", "add", "disk", "--path", mbox, "--since", "2025-03-04")
    cli("sync")
    assert stored_names(home) == ["new"]

    cli("account", "add", "disk", "--path", mbox, "--replace")
    cli("sync")
    assert stored_names(home) == ["new", "old"]


def test_a_broken_message_is_stored_with_its_reason(cli, tmp_path):
    cli("import", write_mbox(tmp_path / "mbox", [mail("a"), b"\0\xff no header\n", mail("b")]))
    assert "2 (without: 1 unreadable)" in cli("status").stdout


def test_a_bad_path_does_not_stop_the_rest(cli, home, tmp_path):
    good = write_mbox(tmp_path / "mbox", [mail("good")])
    result = cli("import", tmp_path / "absent", good, status=1)

    assert "absent does not exist" in only_error(result)
    assert stored_names(home) == ["good"]


def test_a_folder_without_mail_is_refused(cli, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/list.txt").write_text("Buy milk.")
    assert "holds no mail" in only_error(cli("import", tmp_path / "notes", status=1))


def test_an_archive_cut_short_gives_the_messages_before_the_cut(cli, home, tmp_path):
    mbox = write_mbox(tmp_path / "mbox", [mail(f"m{number}") for number in range(200)])
    mbox.write_bytes(gzip.compress(mbox.read_bytes())[:-200])

    assert "cut short" in only_error(cli("import", mbox, status=1))
    assert 150 < len(stored_names(home)) < 200


def test_standard_input_can_be_imported(cli, home):
    for name in "ab":
        cli("import", "-", input=mail(name))
    assert stored_names(home) == ["a", "b"]


def test_a_followed_mbox_may_be_empty(cli, tmp_path):
    cli("account", "add", "spool", "--path", write_mbox(tmp_path / "spool", []))
    assert "0 fetched" in cli("sync").stdout


def test_local_deletions_leave_the_store_and_moves_do_not(cli, home, tmp_path):
    box = write_maildir(tmp_path / "all/box", [mail("deleted"), mail("moved"), mail("kept")])
    write_maildir(tmp_path / "all/project", [mail("vanished")])
    mbox = write_mbox(tmp_path / "all/archive", [mail("compacted"), mail("flagged"), mail("stays")])
    (saved := tmp_path / "all/saved.eml").write_bytes(mail("saved"))
    cli("account", "add", "disk", "--path", tmp_path / "all")
    cli("sync")

    for path in (box / "new/0.example", box / "new/1.example", saved):
        path.unlink()
    shutil.rmtree(tmp_path / "all/project")
    flagged = b"X-Mozilla-Status: 0009\n" + mail("flagged")
    write_mbox(mbox, [flagged, mail("stays"), mail("moved")])

    assert "1 fetched, 0 new, 5 erased" in cli("sync").stdout
    assert stored_names(home) == ["kept", "moved", "stays"]


def test_a_disk_that_is_not_mounted_erases_nothing(cli, home, tmp_path):
    root = write_maildir(tmp_path / "mount", [mail("a")])
    cli("account", "add", "disk", "--path", root)
    cli("sync")

    shutil.rmtree(root)
    assert "does not exist" in only_error(cli("sync", status=1))
    root.mkdir()
    assert "holds no mail" in only_error(cli("sync", status=1))
    assert stored_names(home) == ["a"]


def test_a_stray_file_in_the_mount_point_erases_nothing(cli, home, tmp_path):
    root = write_maildir(tmp_path / "mount", [mail("a")])
    cli("account", "add", "disk", "--path", root)
    cli("sync")
    shutil.rmtree(root)
    (root / "lost+found").mkdir(parents=True)
    (root / ".DS_Store").touch()

    assert "holds no mail" in only_error(cli("sync", status=1))
    assert stored_names(home) == ["a"]


@pytest.mark.parametrize(("name", "options"), [("Inbox", ["--folder", "Inbox"]), ("Web 2.0", [])])
def test_thunderbirds_folders_may_be_empty(cli, tmp_path, name, options):
    inbox = write_mbox(tmp_path / "Local Folders" / name, [])
    inbox.with_name(f"{name}.msf").touch()
    cli("account", "add", "disk", "--path", inbox.parent, *options)
    cli("sync")
    write_mbox(inbox, [mail("a")])
    assert "1 new" in cli("sync").stdout

    write_mbox(inbox, [])

    assert "1 erased" in cli("sync").stdout
    assert "0 fetched" in cli("sync").stdout


def test_a_path_that_cannot_be_looked_at_is_named_and_stops_no_other(cli, home, tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    too_long = tmp_path / ("x" * 300)
    good = write_mbox(tmp_path / "mbox", [mail("good")])
    assert cli("import", loop, too_long, good, status=1).stderr.count("Cannot read") == 2
    assert stored_names(home) == ["good"]

    (link := tmp_path / "link").symlink_to(good)
    cli("account", "add", "disk", "--path", link)
    link.unlink()
    link.symlink_to(too_long)
    assert f"Cannot read {link}" in only_error(cli("sync", status=1))


def test_a_directory_that_cannot_be_read_keeps_the_mail_below_it(cli, home, tmp_path, monkeypatch):
    def refuse_work(path):
        if str(path).endswith("Work"):
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    write_mbox(tmp_path / "all/Work/Clients", [mail("client")])
    cli("account", "add", "disk", "--path", tmp_path / "all")
    cli("sync")
    listdir = os.listdir
    monkeypatch.setattr(os, "listdir", refuse_work)

    assert "Permission denied" in only_error(cli("sync", status=1))
    assert stored_names(home) == ["client"]


def test_an_mbox_is_read_newest_first_and_what_was_appended_before_all(cli, home, tmp_path):
    def order():
        return "".join(n[0] for (n,) in sql(home, "SELECT message_id FROM messages ORDER BY id"))

    mbox = write_mbox(tmp_path / "mbox", map(mail, "abc"))
    cli("account", "add", "disk", "--path", mbox)
    cli("sync")
    write_mbox(mbox, map(mail, "axcd"))

    sync_account(home, "disk", stop=lambda: True)
    assert order() == "cbad"
    cli("sync")
    assert order() == "cadx"


def test_what_is_appended_during_the_scan_of_an_mbox_does_not_wait_for_its_end(
    cli, home, tmp_path, monkeypatch
):
    def key_and_deliver(entry):
        if b"<b@" in entry and not seen:
            write_mbox(mbox, map(mail, "abcde"))
            seen.append("delivered")
        if b"<d@" in entry:
            seen.append(stored_names(home))
        return entry_key(entry)

    seen, entry_key = [], local_contents._entry_key
    mbox = write_mbox(tmp_path / "mbox", map(mail, "abcd"))
    cli("account", "add", "disk", "--path", mbox)
    monkeypatch.setattr(local_contents, "LOOK_AT_END_EVERY", 1)
    monkeypatch.setattr(local_contents, "_entry_key", key_and_deliver)

    assert "5 fetched, 5 new" in cli("sync").stdout
    assert seen[1] == ["e"]


def test_files_that_change_during_a_sync_lose_nothing(cli, home, tmp_path, monkeypatch):
    def meddle():
        if (box / "new/0.example").exists():
            (box / "new/0.example").rename(box / "cur/0.example:2,S")
            (box / "new/1.example").unlink()
            write_mbox(mbox, map(mail, "yz"))

    monkeypatch.setattr(source, "LONGEST_TURN", 1)
    box = write_maildir(tmp_path / "all/box", map(mail, "abc"))
    mbox = write_mbox(tmp_path / "all/archive", map(mail, "xyz"))
    cli("account", "add", "disk", "--path", tmp_path / "all")
    turns = iter(range(99))

    outcome = sync_account(home, "disk", stop=lambda: next(turns) == 3 and meddle())
    cli("sync")

    assert outcome.problems == []
    assert stored_names(home) == list("acyz")


def test_a_maildir_at_rest_is_not_listed_again(cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(local_contents, "SETTLING_SECONDS", -1)
    cli("account", "add", "disk", "--path", write_maildir(tmp_path / "box", [mail("a")]))
    cli("sync")
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: (listed.append(str(path)), listdir(path))[1])

    cli("sync")

    assert set(listed) == {str(tmp_path / "box")}
