"""A trained model on disk: a zip of a JSON label, an ONNX graph and arrays. Never a pickle."""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from iqe.core.models.label import FORMAT, LABEL, Label, ModelFileError, read_label, reading_model
from iqe.core.models.vocabulary import TOKENIZER, Vocabulary

GRAPH = "graph.onnx"
TOKENS = "tokens.json"
# The two tables stay outside the graph, where they can be stored once and at half precision.
WORD_VECTORS = "word_vectors"
EMBEDDING = "iqe.encoder.embedding.weight"
RARITY = "rarity"
LEARNED_REPLIES = "learned_replies"


@dataclass(frozen=True)
class ModelFile:
    """All that serving needs, and all that training needs to go on."""

    label: Label
    tokens: list[str]
    graph: bytes
    arrays: dict[str, NDArray[np.generic]]

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        label = read_label(path)
        if label.tokenizer != TOKENIZER:
            raise ModelFileError(path, "was made for another tokenizer")
        with reading_model(path) as archive:
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
            return cls(label, json.loads(archive.read(TOKENS)), archive.read(GRAPH), arrays)

    def to_bytes(self) -> bytes:
        members = {
            LABEL: json.dumps({"format": FORMAT, **asdict(self.label)}, indent=1).encode(),
            TOKENS: json.dumps(self.tokens).encode(),
            GRAPH: self.graph,
        }
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return whole.getvalue()

    def named(self, kind: str) -> "ModelFile":
        """Name the model by its content, so that a summary's model name tells if it is stale."""
        name = f"{kind}-{hashlib.sha256(self.to_bytes()).hexdigest()[:8]}"
        return replace(self, label=replace(self.label, name=name))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.tokens, self.arrays[RARITY].astype(np.float32))
