"""The real programs that some tests need."""

import os
import shutil

import pytest


def require(program, debian_package):
    """Return the program's path. Without it the test skips, or in CI fails."""
    path = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{program} is not installed (on Debian: apt install {debian_package}).")
    return path
