"""The home's settings.toml."""

import textwrap
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields
from typing import Any

from iqe.core.errors import IqeError
from iqe.daemon.home import Home

LARGEST_BYTES = 1 << 20

_PREAMBLE = """\
# The settings of iqe-daemon. Each stands here with its default: to change one, remove its "#".
# A running daemon notices changes. Accounts are changed with `iqe-daemon account`.
"""


def _setting(default: Any, meaning: str, least: float = 0, most: float = 0) -> Any:
    return field(default=default, metadata={"meaning": meaning, "range": (least, most)})


@dataclass(frozen=True)
class Settings:
    poll_seconds: float = _setting(
        60,
        "How often to look at the inbox of a server that has no IDLE, and to test the connection"
        " to one that has.",
        0.1,
        1500,  # A server may drop an IDLE after half an hour.
    )
    sweep_minutes: float = _setting(
        10,
        "How often to look at all the other folders, and at local mail whose disk reports no"
        " changes.",
        0.01,
        10_000,
    )
    train_automatically: bool = _setting(True, "Whether training starts by itself.")
    train_on_battery: bool = _setting(False, "Whether it does so on battery, too.")
    train_after_pairs: float = _setting(
        200, "How many new post-reply pairs are worth another run.", 1, 10**9
    )
    train_every_hours: float = _setting(
        24, "The least time between two runs, unless the pairs have doubled.", 1, 100_000
    )
    train_minutes: float = _setting(10, "The time budget of a run.", 0.01, 10_000)


class SettingsError(IqeError):
    def __init__(self, home: Home, fault: str) -> None:
        super().__init__(f"{home.settings}: {fault}")


def load_settings(home: Home) -> Settings:
    """Return what the file says, and the default for whatever it leaves out."""
    known = {setting.name: setting for setting in fields(Settings)}
    chosen = {}
    for typed, value in _parse(home).items():
        name = typed.lower().replace("-", "_")
        if name not in known:
            raise SettingsError(home, f"{typed!r} is no setting. Choose among {', '.join(known)}.")
        if name in chosen:
            raise SettingsError(home, f"{name} is set twice. Remove one of the lines.")
        if wanted := _objection(known[name], value):
            raise SettingsError(home, f"{name} is {value!r}. Make it {wanted}, with no quotes.")
        chosen[name] = value
    return Settings(**chosen)


def write_template(home: Home) -> None:
    """Write the commented file, unless there is one."""
    entries = (
        textwrap.fill(setting.metadata["meaning"], 98, initial_indent="# ", subsequent_indent="# ")
        + f"\n#{setting.name} = {str(setting.default).lower()}\n"
        for setting in fields(Settings)
    )
    with suppress(FileExistsError), home.settings.open("x", encoding="utf-8") as file:
        file.write("\n".join((_PREAMBLE, *entries)))


def _parse(home: Home) -> dict[str, Any]:
    try:
        with home.settings.open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise SettingsError(home, f"{error.strerror}. Check its permissions.") from None
    if len(data) > LARGEST_BYTES:
        raise SettingsError(home, "it is over 1 MiB. Remove it to get the defaults.")
    import tomllib

    from iqe.core.mail.charsets import decode

    try:
        return tomllib.loads("\n".join(decode(data).splitlines()))
    except (ValueError, RecursionError) as error:
        raise SettingsError(
            home, f"{error}. Write each setting once, as `name = 60` or `name = false`."
        ) from None


def _objection(setting: Field[Any], value: object) -> str | None:
    """Return what the value should be, if it is not that."""
    if setting.type is bool:
        return None if isinstance(value, bool) else "true or false"
    least, most = setting.metadata["range"]
    if type(value) in (int, float) and least <= value <= most:
        return None
    return f"a number from {least} to {most}"
