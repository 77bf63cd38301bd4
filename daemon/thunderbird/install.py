"""Tell Thunderbird where the bridge is, and build the extension."""

import json
import shlex
import sys
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.thunderbird.xpi import build_xpi, extension_id

HOST = "iqe_daemon"
XPI = "iqe-daemon.xpi"
# -P keeps Thunderbird's working folder off the import path.
BRIDGE_ARGUMENTS = "-P -m iqe.daemon.thunderbird.bridge"
LINUX_FOLDERS = (".mozilla/native-messaging-hosts",)
MACOS_FOLDERS = (
    "Library/Mozilla/NativeMessagingHosts",
    "Library/Application Support/Mozilla/NativeMessagingHosts",
)
WINDOWS_KEY = rf"Software\Mozilla\NativeMessagingHosts\{HOST}"


class InstallError(IqeError):
    """A file of the link cannot be written."""

    def __init__(self, error: OSError) -> None:
        super().__init__(
            f"Cannot write {error.filename or 'the link to Thunderbird'}: {error.strerror}. "
            "Make it writable, then run iqe-daemon setup again."
        )


def install(home: Home, xpi_folder: Path | None = None) -> list[str]:
    """Install the host for this user, build the .xpi, and return what to tell the user."""
    folder = own_folder(home)
    xpi = (xpi_folder or folder) / XPI
    try:
        home.create()
        folder.mkdir(exist_ok=True)
        manifest = _install_host(home, folder)
        xpi.parent.mkdir(exist_ok=True)
        build_xpi(xpi)
    except OSError as error:
        raise InstallError(error) from error
    return [
        f"Installed the bridge: {manifest}",
        "Built the add-on. To install it in Thunderbird:",
        "  1. Open the menu at the top right and choose Add-ons and Themes, then Extensions.",
        "  2. Click the gear and choose Install Add-on From File.",
        "  3. Pick this file, or paste its path into the dialog:",
        f"       {xpi}",
        "  4. Click Add, then select a message.",
    ]


def own_folder(home: Home) -> Path:
    return home.path / "thunderbird"


def registered_launcher() -> Path | None:
    """Return the program that Thunderbird would start as the bridge, for whichever home."""
    try:
        if sys.platform == "win32":
            import winreg

            manifest = Path(winreg.QueryValue(winreg.HKEY_CURRENT_USER, WINDOWS_KEY))
        else:
            manifest = _host_folders()[0] / f"{HOST}.json"
        return Path(json.loads(manifest.read_bytes())["path"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _host_folders() -> list[Path]:
    places = MACOS_FOLDERS if sys.platform == "darwin" else LINUX_FOLDERS
    return [Path.home() / place for place in places]


def _install_host(home: Home, folder: Path) -> Path:
    if sys.platform == "win32":
        import winreg

        launcher = folder / "bridge.bat"
        launcher.write_text(_batch_file(home), encoding="utf-8", newline="\r\n")
        manifest = _write_manifest(folder, launcher)
        winreg.SetValue(winreg.HKEY_CURRENT_USER, WINDOWS_KEY, winreg.REG_SZ, str(manifest))
        return manifest
    launcher = folder / "bridge"
    launcher.write_text(_shell_script(home), encoding="utf-8")
    launcher.chmod(0o700)
    manifests = [_write_manifest(place, launcher) for place in _host_folders()]
    return manifests[0]


def _shell_script(home: Home) -> str:
    return (
        "#!/bin/sh\n"
        f"export IQE_HOME={shlex.quote(str(home.path))}\n"
        f"exec {shlex.quote(sys.executable)} {BRIDGE_ARGUMENTS}\n"
    )


def _batch_file(home: Home) -> str:
    path, python = (text.replace("%", "%%") for text in (str(home.path), sys.executable))
    return (
        "@echo off\n"
        "chcp 65001 <nul >nul\n"  # The paths below are in UTF-8.
        f'set "IQE_HOME={path}"\n'
        f'"{python}" {BRIDGE_ARGUMENTS}\n'
    )


def _write_manifest(folder: Path, launcher: Path) -> Path:
    manifest = {
        "name": HOST,
        "description": "Mail summaries from iqe-daemon",
        "path": str(launcher),
        "type": "stdio",
        "allowed_extensions": [extension_id()],
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{HOST}.json"
    path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return path
