from unittest.mock import Mock

import pytest

from iqe.core.models.baselines import Lead
from iqe.daemon.thunderbird import summarizer
from iqe.daemon.thunderbird.summarizer import Summarizer
from support.letters import letter

RAW = bytes(letter("Office move"))


@pytest.fixture
def home(home, cli, tmp_path):
    """A home in which RAW is stored."""
    path = tmp_path / "move.eml"
    path.write_bytes(RAW)
    cli("import", path)
    return home


def activate(name, monkeypatch):
    """Make a model of that name the active one, and return its loader."""
    model = Lead()
    model.name = name
    load = Mock(return_value=model)
    monkeypatch.setattr(summarizer, "active_name", lambda _: name)
    monkeypatch.setattr(summarizer, "load_model", load)
    return load


def test_a_current_summary_comes_from_the_store_with_no_model_loaded(home, monkeypatch):
    load = activate(summarizer.active_name(home), monkeypatch)

    assert Summarizer(home)(RAW).sentences
    load.assert_not_called()


def test_a_borrowed_message_id_does_not_get_the_stored_summary(home):
    other = RAW.replace(b"the", b"THE")

    assert "THE" in str(Summarizer(home)(other).sentences)


def test_each_newly_active_model_is_loaded_once_and_overrides_the_store(home, monkeypatch):
    summarize = Summarizer(home)
    for name in ("second", "third"):
        load = activate(name, monkeypatch)

        assert [summarize(RAW).model, summarize(RAW).model] == [name, name]
        load.assert_called_once()
