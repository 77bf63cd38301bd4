"""Where Thunderbird keeps its profiles. Its files are only read."""

import configparser
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.core.mail.charsets import decode
from iqe.daemon.home import typed_path

LARGEST_BYTES = 32 << 20


@dataclass(frozen=True)
class Sandbox:
    kind: str
    folder: Path  # Has the same path inside and outside.


@dataclass(frozen=True)
class Profile:
    name: str
    path: Path
    sandbox: Sandbox | None = None

    @property
    def preferences(self) -> Path:
        return self.path / "prefs.js"


def find_profiles() -> tuple[list[Profile], list[IqeError]]:
    """Return the profiles, the one in use first, and the faults that hid any others."""
    found: dict[Path, tuple[bool, Profile]] = {}
    faults = []
    for root in _roots():
        try:
            for opened_by_default, profile in _listed_in(root):
                found.setdefault(profile.path.resolve(), (opened_by_default, profile))
        except IqeError as error:
            faults.append(error)
    # A move to Snap or Flatpak leaves the old default behind, and Thunderbird saves at each exit.
    ranked = sorted(
        found.values(), key=lambda pair: (not pair[0], -pair[1].preferences.stat().st_mtime)
    )
    return [profile for _, profile in ranked], faults


def profile_at(path: Path) -> Profile:
    path = typed_path(path)
    profile = Profile(path.name, path, _sandbox_of(path))
    if not profile.preferences.is_file():
        raise IqeError(
            f"{path} is no Thunderbird profile: it has no prefs.js. Thunderbird shows the folder"
            " under Help, Troubleshooting Information."
        )
    return profile


def read_text(path: Path) -> str:
    """Return one of Thunderbird's files, with plain line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise IqeError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    if len(data) > LARGEST_BYTES:
        raise IqeError(f"{path} is over 32 MiB. Add accounts with `iqe-daemon account add`.")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def _roots() -> list[Path]:
    user = Path.home()
    if sys.platform == "darwin":
        return [user / "Library/Thunderbird"]
    if sys.platform == "win32":
        roaming = Path(os.environ.get("APPDATA") or user / "AppData/Roaming")
        local = Path(os.environ.get("LOCALAPPDATA") or user / "AppData/Local")
        from_store = local.glob("Packages/*Thunderbird*/LocalCache/Roaming/Thunderbird")
        return [roaming / "Thunderbird", *from_store]
    flatpaks = sorted(user.glob(".var/app/*[Tt]hunderbird*"))
    return [
        *(app / place for app in flatpaks for place in (".thunderbird", "config/thunderbird")),
        user / "snap/thunderbird/common/.thunderbird",
        user / ".thunderbird",
        Path(os.environ.get("XDG_CONFIG_HOME") or user / ".config") / "thunderbird",
    ]


def _sandbox_of(path: Path) -> Sandbox | None:
    user = Path.home()
    match path.relative_to(user).parts if path.is_relative_to(user) else ():
        case (".var", "app", app, *_):
            return Sandbox("Flatpak", user / ".var/app" / app)
        case ("snap", app, *_):
            return Sandbox("Snap", user / "snap" / app / "common")
    return None


def _listed_in(root: Path) -> Iterator[tuple[bool, Profile]]:
    """Yield each profile that has been used, and whether Thunderbird opens it by default."""
    if not (listing := root / "profiles.ini").exists():
        return
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string("\n".join(map(str.strip, read_text(listing).split("\n"))))
    except configparser.Error as error:
        line = f" at line {error.lineno}" if hasattr(error, "lineno") else ""
        raise IqeError(f"{listing} is damaged{line}. Name the profile with --profile.") from None
    sections = {name.strip().lower(): parser[name] for name in parser.sections()}
    # Default=1 on a profile counts only where no installation names one of its own.
    defaults = {keys.get("default") for name, keys in sections.items() if name[:7] == "install"}
    for name, keys in sections.items():
        if name.startswith("profile") and (place := keys.get("path")):
            path = root / place.replace("\\", "/")  # An absolute path replaces the root.
            profile = Profile(keys.get("name") or path.name, path, _sandbox_of(root))
            if os.path.isfile(profile.preferences):  # noqa: PTH113 - never raises
                yield (place in defaults if defaults else keys.get("default") == "1"), profile
