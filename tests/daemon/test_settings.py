import re
from dataclasses import fields

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.settings import Settings, load_settings, write_template

CHOSEN = "# Zoë's\npoll_seconds = 30\ntrain_on_battery = true\n"


def load(home, data):
    home.create()
    home.settings.write_bytes(data)
    return load_settings(home)


def test_the_template_shows_every_default_and_never_replaces_a_file(home):
    home.create()
    write_template(home)
    template = home.settings.read_text()
    switched_on, count = re.subn(r"(?m)^#(?=\w)", "", template)

    assert count == len(fields(Settings))
    assert load_settings(home) == load(home, switched_on.encode()) == Settings()
    write_template(home)
    assert home.settings.read_text() == switched_on


@pytest.mark.parametrize(
    "data",
    [
        *(CHOSEN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CHOSEN.replace("\n", end).encode() for end in ("\r\n", "\r")),
        CHOSEN.replace("poll_seconds", "Poll-Seconds").encode(),
    ],
)
def test_the_file_is_read_as_editors_save_it(home, data):
    assert load(home, data) == Settings(poll_seconds=30, train_on_battery=True)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("pol_seconds = 3", "'pol_seconds' is no setting. Choose among poll_seconds"),
        ("poll_seconds = '3'", "a number from 0.1 to 1500, with no quotes"),
        ("poll_seconds = 0", "a number from"),
        ("poll_seconds = nan", "a number from"),
        ("poll_seconds = true", "a number from"),
        ("train_on_battery = 1", "true or false"),
        ("\ntrain_on_battery = yes", "line 2"),
        ("poll_seconds = 3\nPOLL_SECONDS = 4", "set twice"),
        pytest.param("a = " + "[" * 100_000, "Write each setting once", id="deep"),
        pytest.param("#" * (2 << 20), "over 1 MiB", id="large"),
    ],
)
def test_a_mistake_is_named_with_its_fix(home, text, advice):
    with pytest.raises(IqeError, match=f"settings.toml: .*{advice}"):
        load(home, text.encode())
