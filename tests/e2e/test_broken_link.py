"""When the link to the daemon is broken, the panel says how to mend it, and then recovers."""

import zipfile

import pytest

from support.letters import letter
from support.thunderbird import User, running_thunderbird


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def thunderbird(user):
    with running_thunderbird(user) as thunderbird:
        thunderbird.add_local(letter("First"))
        thunderbird.add_local(letter("Second"))
        yield thunderbird


def wait_for_summary(thunderbird):
    thunderbird.wait_for(lambda: (thunderbird.panel() or {}).get("sentences"), "a summary")


def speaking(version, xpi):
    """Return a copy of the extension that speaks another version of the messages."""
    copy = xpi.with_stem(f"version-{version}")
    with zipfile.ZipFile(xpi) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(b"VERSION = 1", b"VERSION = %d" % version)
            )
    return copy


def test_with_no_daemon_the_panel_says_what_to_run_and_can_try_again(thunderbird, user):
    xpi = user.setup()
    next(user.folder.rglob("iqe_daemon.json")).unlink()
    thunderbird.install(xpi)

    assert "iqe-daemon setup" in thunderbird.panel_of("First")["text"]
    thunderbird.save_screenshot("no-daemon.png")

    user.setup()
    thunderbird.call("clickRetry")
    wait_for_summary(thunderbird)


def test_after_a_crash_the_next_message_gets_a_new_bridge(thunderbird, user):
    xpi = user.setup()
    xpi.with_name("bridge").write_text("#!/bin/sh\nhead -c 4 >/dev/null\nexit 1\n")
    thunderbird.install(xpi)

    assert "iqe-daemon setup" in thunderbird.panel_of("First")["text"]

    user.setup()
    assert thunderbird.panel_of("Second")["sentences"]


@pytest.mark.parametrize(
    ("version", "advice"), [(2, "Upgrade iqe-daemon"), (0, "upgrade the add-on")]
)
def test_a_mismatch_says_which_side_to_upgrade(thunderbird, user, version, advice):
    xpi = user.setup()
    thunderbird.install(speaking(version, xpi))

    assert advice in thunderbird.panel_of("First")["text"]

    thunderbird.install(xpi)
    wait_for_summary(thunderbird)
