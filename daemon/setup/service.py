"""Have the system start the daemon at login: by systemd, launchd or the Task Scheduler."""

import getpass
import os
import plistlib
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from hashlib import sha256
from pathlib import Path
from xml.sax.saxutils import escape

from iqe.core.errors import IqeError
from iqe.daemon.home import Home

DESCRIPTION = "Mail summaries from iqe-daemon"
RESTART_SECONDS = 60
PATIENCE_SECONDS = 60


class Service(ABC):
    """One home's service. Each home has a name of its own, so that several can run."""

    def __init__(self, home: Home) -> None:
        self.home = home
        tag = sha256(os.fsencode(home.path)).hexdigest()[:8]
        self.name = "iqe-daemon" if home == Home.usual() else f"iqe-daemon-{tag}"
        # -P keeps the working folder off the import path.
        self.command = [sys.executable, "-P", "-m", "iqe.daemon.live", str(home.path)]

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self) -> bytes: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...

    def install(self) -> None:
        """Install the service and start it, or start it anew."""
        definition = self.definition()
        was_installed = self.file.exists()
        self.home.create()
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_bytes(definition)
        try:
            self._start()
        except IqeError:
            if not was_installed:
                self.file.unlink()
            raise

    def uninstall(self) -> bool:
        """Stop and remove the service, and tell whether there was one."""
        if not self.file.exists():
            return False
        self._stop()
        self.file.unlink(missing_ok=True)
        return True


class Systemd(Service):
    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd/user" / f"{self.name}.service"

    def definition(self) -> bytes:
        # systemd refuses a program whose path has a quote in it, but not such an argument.
        words = ["/bin/sh", "-c", 'exec "$@"', "sh", *self.command]
        command = " ".join(self._quoted(word).replace("$", "$$") for word in words)
        return (
            f"[Unit]\nDescription={DESCRIPTION}\n\n"
            f"[Service]\nExecStart={command}\n"
            f"Environment={self._quoted(f'PATH={_search_path()}')}\n"
            f"Restart=on-failure\nRestartSec={RESTART_SECONDS}\n\n"
            "[Install]\nWantedBy=default.target\n"
        ).encode()

    def _start(self) -> None:
        _call("systemctl", "--user", "daemon-reload")
        _call("systemctl", "--user", "enable", self.file.name)
        _call("systemctl", "--user", "restart", self.file.name)

    def _stop(self) -> None:
        _call("systemctl", "--user", "disable", "--now", self.file.name)

    @staticmethod
    def _quoted(word: str) -> str:
        text = re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%")
        # The last range stands for the bytes of a file name that are no UTF-8.
        text = re.sub("[\0-\x1f\udc80-\udcff]", lambda odd: rf"\x{ord(odd[0]) & 0xFF:02x}", text)
        return f'"{text}"'


class Launchd(Service):
    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.name}.plist"

    def definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": self.command,
                "EnvironmentVariables": {"PATH": _search_path()},
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": RESTART_SECONDS,
            }
        )

    def _start(self) -> None:
        self._stop()
        _call("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def _stop(self) -> None:
        _call("launchctl", "bootout", f"gui/{os.getuid()}/{self.name}", may_fail=True)


class TaskScheduler(Service):
    @property
    def file(self) -> Path:
        return self.home.path / "task.xml"

    def definition(self) -> bytes:
        python = str(Path(self.command[0]).with_name("pythonw.exe"))  # Opens no console.
        arguments = subprocess.list2cmdline(self.command[1:])
        for name in re.findall("%(?=([^%]+)%)", f"{python} {arguments}"):
            if name.upper() in map(str.upper, os.environ):
                raise IqeError(
                    f"Windows would replace the %{name}% in the path of Python or of the home, and"
                    " a task has no way to prevent it. Rename that folder."
                )
        domain = os.environ.get("USERDOMAIN")
        user = escape(f"{domain}\\{getpass.getuser()}" if domain else getpass.getuser())
        # The repetition starts the daemon again if it has ended, and else does nothing.
        return f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{DESCRIPTION}</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger>
      <Repetition><Interval>PT5M</Interval></Repetition>
      <UserId>{user}</UserId>
    </LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="User"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
  </Settings>
  <Actions Context="User">
    <Exec><Command>"{escape(python)}"</Command><Arguments>{escape(arguments)}</Arguments></Exec>
  </Actions>
</Task>
""".encode("utf-16")

    def _start(self) -> None:
        _call("schtasks", "/End", "/TN", self.name, may_fail=True)
        _call("schtasks", "/Create", "/F", "/TN", self.name, "/XML", str(self.file))
        _call("schtasks", "/Run", "/TN", self.name)

    def _stop(self) -> None:
        _call("schtasks", "/End", "/TN", self.name, may_fail=True)
        if _call("schtasks", "/Query", "/TN", self.name, may_fail=True):
            _call("schtasks", "/Delete", "/F", "/TN", self.name)


def service_of(home: Home) -> Service:
    kinds: dict[str, type[Service]] = {"darwin": Launchd, "win32": TaskScheduler}
    return kinds.get(sys.platform, Systemd)(home)


def _search_path() -> str:
    """A service gets a bare PATH, on which a password command would not be found."""
    return os.environ.get("PATH", os.defpath)


def _call(*command: str, may_fail: bool = False) -> bool:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
    except FileNotFoundError:
        fault = f"there is no {command[0]} here"
    except subprocess.TimeoutExpired:
        fault = "it did not answer"
    else:
        if may_fail or not done.returncode:
            return not done.returncode
        fault = " ".join(done.stderr.split()).rstrip(".") or f"status {done.returncode}"
    raise IqeError(
        f"`{' '.join(command[:3])}` failed: {fault}. Try again in your desktop session, or have"
        " that start `iqe-daemon run` at login."
    )
