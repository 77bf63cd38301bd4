import gzip

from support.mailboxes import (
    mail,
    only_error,
    roof_post,
    roof_reply,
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
