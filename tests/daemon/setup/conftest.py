import pytest

from support.desktop import Desktop


@pytest.fixture(autouse=True)
def desktop(tmp_path, monkeypatch):
    return Desktop(tmp_path / "user", monkeypatch)
