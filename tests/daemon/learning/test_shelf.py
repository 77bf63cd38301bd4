import json
from dataclasses import replace

import pytest

from iqe.daemon.learning import shelf
from support.bridge import encoded
from support.letters import letter

RAW = encoded(letter("Office move"))


@pytest.fixture
def personal(home):
    """The file of a personal model that serves."""
    base = shelf.read_model(home, shelf.BASE)
    model = replace(base, label=replace(base.label, base=base.label.name)).named("personal")
    assert shelf.promote(home, model, beaten=base.label.name)
    return shelf.path_of(home, model.label.name)


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_byte,
        lambda path: path.write_bytes(b""),
        lambda path: path.unlink(),
        lambda path: path.with_name("shelf.json").write_text("{"),
    ],
    ids=["flipped", "emptied", "gone", "shelf"],
)
def test_the_shipped_model_stands_in_for_a_damaged_one(cli, bridge, personal, damage):
    def problems():
        return json.loads(cli("status", "--json").stdout)["problems"]

    assert bridge("summarize", raw=RAW)["summary"]["model"] == personal.stem
    assert not problems()

    damage(personal)

    assert bridge("summarize", raw=RAW)["summary"]["model"] == shelf.base_name()
    assert "iqe-daemon model use base" in problems()[0]["text"]
    cli("model", "use", "base")
    assert not problems()


@pytest.mark.usefixtures("personal")
def test_the_add_on_rolls_back_once(bridge):
    assert bridge("status")["can_roll_back"]

    assert bridge("rollback")["model"] == shelf.base_name()

    assert not bridge("status")["can_roll_back"]
    assert bridge("rollback")["detail"].startswith("There is no promotion to undo")
