"""A user's folder with Thunderbird profiles in it, and stand-ins for the service managers."""

import json
import os
import shlex
import time

PATIENCE_SECONDS = 25


def eventually(look):
    """Wait until `look` gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (seen := look()):
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.03)
    return seen


class Desktop:
    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self._programs = folder / "bin"
        self._programs.mkdir(parents=True)
        self._log = folder / "calls"
        self._log.touch()
        monkeypatch.setenv("HOME", str(folder))
        monkeypatch.setenv("PATH", f"{self._programs}{os.pathsep}{os.environ['PATH']}")
        for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA", "LOCALAPPDATA"):
            monkeypatch.delenv(name, raising=False)
        for name in ("systemctl", "launchctl", "schtasks"):
            self.stand_in(name)

    def stand_in(self, name, then="exit 0"):
        program = self._programs / name
        program.write_text(
            f'#!/bin/sh\necho {name} "$@" >> {shlex.quote(str(self._log))}\n{then}\n'
        )
        program.chmod(0o755)

    def calls(self):
        return self._log.read_text().splitlines()

    def profile(self, *servers, root=".thunderbird"):
        """Make a profile with an account for each dict of a server's preferences."""
        path = self.folder / root / "x1y2.default"
        path.mkdir(parents=True)
        (path.parent / "profiles.ini").write_text(
            f"[Profile0]\nName=default\nIsRelative=1\nPath={path.name}\nDefault=1\n"
        )
        numbers = range(len(servers))
        preferences = {"mail.accountmanager.accounts": ",".join(f"account{n}" for n in numbers)}
        for number, server in enumerate(servers):
            preferences |= {
                f"mail.account.account{number}.server": f"server{number}",
                f"mail.account.account{number}.identities": f"id{number}",
                f"mail.identity.id{number}.useremail": f"me{number}@example.org",
                **{f"mail.server.server{number}.{name}": value for name, value in server.items()},
            }
        lines = (
            f'user_pref("{name}", {json.dumps(value, ensure_ascii=False)});\n'
            for name, value in preferences.items()
        )
        (path / "prefs.js").write_text("".join(lines), "utf-8")
        return path
