"""One Thunderbird serves nearly all of these tests, since starting it takes long."""

import pytest

from support.thunderbird import User, running_thunderbird


@pytest.fixture(scope="session")
def user(tmp_path_factory):
    return User(tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="session")
def xpi(user):
    return user.setup()


@pytest.fixture(scope="session")
def started(user, xpi):
    """Thunderbird, and the parts of the page that its first run showed."""
    with running_thunderbird(user) as thunderbird:
        page = thunderbird.install_first(xpi)
        page.wait_for("#state", "Connected")
        thunderbird.save_screenshot("first-run.png")
        first_run = page.texts("section")
        thunderbird.call("closeOthers")
        yield thunderbird, first_run


@pytest.fixture
def thunderbird(started):
    thunderbird, _ = started
    yield thunderbird
    thunderbird.call("closeOthers")
    assert thunderbird.call("errors") == []


@pytest.fixture
def panel(thunderbird):
    return thunderbird.message


@pytest.fixture
def choose(thunderbird):
    """Click labels on the options page; when the test is over, the usual ones are clicked back."""
    undoing = []

    def click(*labels):
        with thunderbird.options() as page:
            for label in labels:
                page.click("label", label)

    def choose(label, usual=None):
        undoing.append(usual or label)
        click(label)

    yield choose
    if undoing:
        click(*undoing)
