"""The folder that holds all state."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from iqe.core.errors import IqeError


def typed_path(path: Path) -> Path:
    """Return the absolute path, with a `~` that no shell has expanded written out."""
    try:
        return path.expanduser().absolute()
    except RuntimeError:
        raise IqeError(f"{path} starts with no user's folder. Write it in full.") from None


@dataclass(frozen=True)
class Home:
    """The paths inside a home. Naming them creates nothing."""

    path: Path

    @classmethod
    def locate(cls, chosen: Path | None = None) -> "Home":
        """Return the chosen home, else $IQE_HOME, else the platform's user data folder."""
        path = chosen or os.environ.get("IQE_HOME")
        return cls(typed_path(Path(path))) if path else cls.usual()

    @classmethod
    def usual(cls) -> "Home":
        return cls(user_data_path("iqe-daemon", False))

    @property
    def database(self) -> Path:
        return self.path / "mail.db"

    @property
    def models(self) -> Path:
        return self.path / "models"

    @property
    def settings(self) -> Path:
        return self.path / "settings.toml"

    @property
    def log(self) -> Path:
        return self.path / "daemon.log"

    def is_open_to_others(self) -> bool:
        return os.name == "posix" and bool(self.path.stat().st_mode & 0o077)

    def create(self) -> None:
        """Make the folder, closed to other users."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)
