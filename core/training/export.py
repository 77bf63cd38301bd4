"""Between torch networks and model files."""

import io
import warnings

import numpy as np
import torch
from numpy.typing import NDArray

from iqe.core.models import iqe
from iqe.core.models.coverage import Coverage
from iqe.core.models.features import LENGTH_STEP, SENTENCE_FEATURES, WORD_FEATURES
from iqe.core.models.joined import Joined
from iqe.core.models.model_file import EMBEDDING, ModelFile
from iqe.core.models.served import INPUTS


def restore(file: ModelFile) -> Joined:
    """Rebuild the torch networks of a model file."""
    network = Joined(iqe.ImplicitQuoteExtractor(len(file.arrays[EMBEDDING])), Coverage())
    network.load_state_dict(
        {name: torch.tensor(file.arrays[name]) for name in network.state_dict()}
    )
    return network.eval()


def export(network: Joined, like: ModelFile, kind: str) -> ModelFile:
    """Return a model file with this network, and with all else as in `like`."""
    network = network.cpu().eval()
    arrays: dict[str, NDArray[np.generic]] = {
        name: weight.numpy().copy() for name, weight in network.state_dict().items()
    }
    arrays[EMBEDDING] = arrays[EMBEDDING].astype(np.float16)
    return ModelFile(like.label, like.tokens, _graph(network), like.arrays | arrays).named(kind)


def _graph(network: Joined) -> bytes:
    sentences, words = 3, 5
    example = (
        torch.zeros(sentences, LENGTH_STEP, iqe.EMBEDDING),
        torch.full((sentences,), LENGTH_STEP),
        torch.zeros(sentences, SENTENCE_FEATURES),
        torch.zeros(sentences, words),
        torch.zeros(words, iqe.EMBEDDING),
        torch.zeros(words, WORD_FEATURES),
    )
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # Only the tracing exporter keeps a packed LSTM as one operator, and it warns of its age.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            example,
            graph,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=list(INPUTS),
            dynamic_axes=INPUTS,
        )
    return graph.getvalue()
