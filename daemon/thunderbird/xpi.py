"""The extension as the archive that Thunderbird installs."""

import json
import zipfile
from importlib.resources import files
from pathlib import Path

SOURCE = Path(str(files("iqe.extension")))
SUFFIXES = {".css", ".js", ".json", ".svg"}


def extension_id() -> str:
    """Return the id by which Thunderbird knows the extension."""
    manifest = json.loads((SOURCE / "manifest.json").read_bytes())
    return str(manifest["browser_specific_settings"]["gecko"]["id"])


def build_xpi(target: Path) -> None:
    """Write the archive; the same sources give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(SOURCE.rglob("*")):
            if path.suffix in SUFFIXES:
                entry = zipfile.ZipInfo(path.relative_to(SOURCE).as_posix())
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
