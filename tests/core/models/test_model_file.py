import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from iqe.core.models.label import FORMAT, SHIPPED, ModelFileError
from iqe.core.models.model_file import ModelFile
from support.planted import shipped


def with_member(name, data):
    with zipfile.ZipFile(SHIPPED) as old, zipfile.ZipFile(whole := io.BytesIO(), "w") as new:
        for member in old.namelist():
            new.writestr(member, data if member == name else old.read(member))
    return whole.getvalue()


def flipped():
    data = bytearray(SHIPPED.read_bytes())
    data[len(data) // 2] ^= 1
    return bytes(data)


def pickled():
    np.save(array := io.BytesIO(), np.array([{}], object), allow_pickle=True)
    return with_member("rarity.npy", array.getvalue())


def other_tokenizer():
    return replace(shipped(), label=replace(shipped().label, tokenizer="letters-9")).to_bytes()


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda: b"", "is damaged"),
        (lambda: SHIPPED.read_bytes()[:100_000], "is damaged"),
        (flipped, "is damaged"),
        (pickled, "is damaged"),
        (lambda: with_member("label.json", json.dumps({"format": FORMAT + 1})), "needs a newer"),
        (other_tokenizer, "another tokenizer"),
    ],
)
def test_a_bad_model_file_is_refused_with_cause_and_remedy(tmp_path, make, fault):
    (path := tmp_path / "bad.model").write_bytes(make())

    with pytest.raises(ModelFileError, match=f"{fault}.*model use base"):
        ModelFile.read(path)


def test_a_model_survives_being_written_and_read(tmp_path):
    (path := tmp_path / "copy.model").write_bytes(shipped().to_bytes())

    copy = ModelFile.read(path)

    assert (copy.label, copy.tokens) == (shipped().label, shipped().tokens)
    np.testing.assert_equal(copy.arrays, shipped().arrays)


def test_unknown_words_fall_into_the_existing_table():
    vocabulary = shipped().vocabulary()

    rows = vocabulary.rows(["zzyzxq", "кошка", "猫", "zzyzxq"])

    assert rows[0] == rows[3]
    assert len(set(rows)) == 3
    assert all(0 < row < len(vocabulary) for row in rows)
