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
PANEL_SCRIPT = "panel/joined.js"
PANEL_PARTS = (
    "shared/elements.js",
    "shared/thread-list.js",
    "panel/locate.js",
    "panel/marks.js",
    "panel/why.js",
    "panel/view.js",
    "panel/panel.js",
    "panel/start.js",
)


def extension_id() -> str:
    """Return the id by which Thunderbird knows the extension."""
    manifest = json.loads((SOURCE / "manifest.json").read_bytes())
    return str(manifest["browser_specific_settings"]["gecko"]["id"])


def build_xpi(target: Path) -> None:
    """Write the archive; the same sources give the same bytes."""
    contents = {
        path.relative_to(SOURCE).as_posix(): path.read_bytes()
        for path in SOURCE.rglob("*")
        if path.suffix in SUFFIXES
    }
    contents[PANEL_SCRIPT] = b"\n".join(contents[name] for name in PANEL_PARTS)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(contents.items()):
            if name not in PANEL_PARTS or name.startswith("shared/"):  # The pages load those.
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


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
