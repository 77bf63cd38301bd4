"""The folder that holds all state."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class Home:
    """The paths inside a home. Naming them creates nothing."""

    path: Path

    @classmethod
    def locate(cls, chosen: Path | None = None) -> "Home":
        """Return the chosen home, else $IQE_HOME, else the platform's user data folder."""
        path = chosen or os.environ.get("IQE_HOME") or user_data_path("iqe-daemon", False)
        return cls(Path(path).expanduser().absolute())

    @property
    def database(self) -> Path:
        return self.path / "mail.db"

    @property
    def models(self) -> Path:
        return self.path / "models"

    def create(self) -> None:
        """Make the folder, closed to other users."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)
