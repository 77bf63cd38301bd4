import random

import pytest
import torch

from iqe.daemon.learning.checkpoint import Checkpoint

STATE = {"step": 7, "weights": torch.arange(5000.0)}


@pytest.fixture
def path(tmp_path):
    Checkpoint(tmp_path / "state", "boats").save(STATE)
    return tmp_path / "state"


def test_a_state_comes_back_only_for_its_purpose(path, capsys):
    assert Checkpoint(path, "boats").load()["weights"].equal(STATE["weights"])
    assert Checkpoint(path, "cars").load() is None
    assert not capsys.readouterr().err


def test_any_flipped_bit_or_cut_gives_a_fresh_start(path, capsys):
    whole, draw = path.read_bytes(), random.Random(0)
    for at in [0, len(whole) - 1, *draw.sample(range(len(whole)), 30)]:
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)

            assert Checkpoint(path, "boats").load() is None
            assert "starts anew" in capsys.readouterr().err


def test_a_full_disk_keeps_the_last_state_leaves_no_draft_and_is_told_once(path, capsys):
    checkpoint, draft = Checkpoint(path, "boats"), path.with_name("state.draft")

    for _ in range(2):
        draft.symlink_to("/dev/full")
        checkpoint.save({"step": 8})

    assert checkpoint.load()["step"] == 7
    assert list(path.parent.iterdir()) == [path]
    assert capsys.readouterr().err.count("No space left") == 1
