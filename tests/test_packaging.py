"""The project as users install it: from a wheel or a git URL, far from any checkout."""

import configparser
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = {"core": "iqe/core", "daemon": "iqe/daemon", "plugin-thunderbird": "iqe/extension"}
TOP_FILES = ("cli.py", "setup.cfg", "pyproject.toml", "README.md", "LICENSE")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A copy with no egg-info or build folder, whose stale lists could hide a missing file."""
    copy = tmp_path_factory.mktemp("sources")
    for folder in PACKAGES:
        shutil.copytree(
            ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for name in (*TOP_FILES, ".gitignore"):
        shutil.copy(ROOT / name, copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Sources", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def installed_names(sources):
    """Where each file of the packages belongs in an installation."""
    return {"iqe/cli.py"} | {
        f"{package}/{path.relative_to(sources / folder).as_posix()}"
        for folder, package in PACKAGES.items()
        for path in (sources / folder).rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    """Built by way of the source archive, which must therefore be complete too."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, sources, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


def test_the_packages_list_names_every_folder_of_code(installed_names):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    folders = {".".join(name.split("/")[:-1]) for name in installed_names if name.endswith(".py")}

    assert set(setup["options"]["packages"].split()) == folders


def test_the_wheel_holds_every_file_of_the_packages_and_no_other(wheel, installed_names):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}

    assert names == installed_names


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installation_without_torch_runs_the_demo_and_setup(
    way, wheel, sources, environment, tmp_path, monkeypatch
):
    requirement = {"wheel": wheel, "git": f"git+{sources.as_uri()}"}[way]
    pip, command = environment / "pip", environment / "iqe-daemon"
    run(pip, "uninstall", "--yes", "iqe-daemon", cwd=tmp_path)
    run(pip, "install", "--no-compile", requirement, cwd=tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("IQE_HOME", str(tmp_path / "home"))

    assert run(command, "demo", cwd=tmp_path).strip()
    assert not (tmp_path / "home").exists()
    assert "iqe-daemon.xpi" in run(command, "setup", cwd=tmp_path)
    assert "torch" not in run(pip, "freeze", "--exclude", "iqe-daemon", cwd=tmp_path)
