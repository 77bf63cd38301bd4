"""The extension as the archive that Thunderbird installs and its add-on site takes.

python -m iqe.daemon.thunderbird.xpi FILE.xpi
"""

import json
import zipfile
from importlib.resources import files
from pathlib import Path

import click

SOURCE = Path(str(files("iqe.extension")))
SUFFIXES = {".css", ".html", ".js", ".json", ".svg"}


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
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


@click.command()
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
def main(target: Path) -> None:
    """Build the add-on as TARGET."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        build_xpi(target)
    except OSError as error:
        raise click.FileError(str(target), error.strerror) from error
    click.echo(target)


if __name__ == "__main__":
    main()
