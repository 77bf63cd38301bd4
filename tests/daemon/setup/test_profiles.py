import os
import sys

import pytest

from iqe.daemon.setup.preferences import accounts_of, read_preferences
from iqe.daemon.setup.profiles import Sandbox, find_profiles, profile_at

IMAP = {"type": "imap", "hostname": "imap.example.org", "userName": "zoë", "socketType": 3}
FLATPAK = ".var/app/org.mozilla.Thunderbird"
SNAP = "snap/thunderbird/common"


@pytest.mark.parametrize(
    ("platform", "root", "sandbox"),
    [
        ("linux", ".thunderbird", None),
        ("linux", ".config/thunderbird", None),
        ("linux", f"{FLATPAK}/.thunderbird", ("Flatpak", FLATPAK)),
        ("linux", f"{SNAP}/.thunderbird", ("Snap", SNAP)),
        ("darwin", "Library/Thunderbird", None),
        ("win32", "AppData/Roaming/Thunderbird", None),
        ("win32", "AppData/Local/Packages/AThunderbird_1/LocalCache/Roaming/Thunderbird", None),
    ],
)
def test_profiles_are_found_where_each_build_keeps_them(
    desktop, monkeypatch, platform, root, sandbox
):
    path = desktop.profile(root=root)
    monkeypatch.setattr(sys, "platform", platform)

    (profile,), faults = find_profiles()

    assert (profile.path, faults) == (path, [])
    assert profile.sandbox == (sandbox and Sandbox(sandbox[0], desktop.folder / sandbox[1]))


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_the_installations_choice_comes_before_the_old_default(desktop, encoding, end):
    old = desktop.profile()
    elsewhere = desktop.folder / "100% Zoë"
    elsewhere.mkdir()
    (elsewhere / "prefs.js").touch()
    os.utime(elsewhere / "prefs.js", (0, 0))
    (old.parent / "profiles.ini").write_text(
        f"[Profile0]\nName=old\nPath={old.name}\nDefault=1\n\n[Profile2]\nName=unused\nPath=none\n"
        f"[Profile1]\nName=live\nIsRelative=0\nPath={elsewhere}\n[Install4F]\nDefault={elsewhere}",
        encoding,
        newline=end,
    )

    assert [profile.name for profile in find_profiles()[0]] == ["live", "old"]


def test_a_profile_left_behind_by_a_move_to_snap_comes_second(desktop):
    snap, native = desktop.profile(root=f"{SNAP}/.thunderbird"), desktop.profile()
    for first, second in ((snap, native), (native, snap)):
        os.utime(first / "prefs.js")
        os.utime(second / "prefs.js", (0, 0))
        assert [profile.path for profile in find_profiles()[0]] == [first, second]


def test_a_damaged_list_is_named_and_hides_no_other(desktop):
    (desktop.profile(root=f"{FLATPAK}/.thunderbird").parent / "profiles.ini").write_text("a=b")
    native = desktop.profile()

    (profile,), (fault,) = find_profiles()

    assert profile.path == native
    assert "profiles.ini is damaged at line 1" in str(fault)


def test_preferences_are_read_as_thunderbird_reads_them(tmp_path):
    (path := tmp_path / "prefs.js").write_text(
        r"""// user_pref("gone", 1);
        /* It's said that
        user_pref("gone", 2); */
        user_pref("path", "C:\\Mail \"A\" // no comment"); user_pref( 'port' ,
            993 );
        user_pref("escapes", "\u00e9\xe9\ud83d\ude00");
        user_pref("cut short", "and
        user_pref("last", true);
        """
    )
    assert read_preferences(path) == {
        "path": r'C:\Mail "A" // no comment',
        "port": "993",
        "escapes": "éé😀",
        "last": "true",
    }


def test_each_account_is_offered_in_the_ways_that_can_work(desktop):
    copy = {"directory-rel": "[ProfD]ImapMail/copy", "directory": "C:\\moved"}
    path = desktop.profile(
        IMAP | {"name": "Work"},
        IMAP | {"socketType": 2, "realhostname": "new.example.org", "port": 1143},
        IMAP | {"authMethod": 10} | copy,
        IMAP | {"socketType": 0},
        {"type": "pop3"} | copy,
        {"type": "rss"},
        {"type": "none", "hidden": True},
    )
    (path / "ImapMail/copy").mkdir(parents=True)

    work, moved, oauth, plain, pop = accounts_of(profile_at(path))

    assert (work.title, work.on_disk) == ("Work", None)
    assert work.on_server.location == "zoë at imap.example.org:993 (tls)"
    assert work.on_server.addresses == ("me0@example.org",)
    assert moved.on_server.location == "zoë at new.example.org:1143 (starttls)"
    assert (oauth.kind, oauth.on_server) == ("IMAP with OAuth", None)
    assert (plain.kind, plain.on_server) == ("IMAP, unencrypted", None)
    assert oauth.on_disk.path == pop.on_disk.path == str(path / "ImapMail/copy")
