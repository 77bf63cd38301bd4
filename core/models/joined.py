"""The default model in torch: IQE for quotability, joined with the coverage network."""

from torch import Tensor, nn, ones_like

from iqe.core.models.coverage import Coverage
from iqe.core.models.iqe import ImplicitQuoteExtractor


class Joined(nn.Module):
    """Reads one post. This is the graph that is exported and served."""

    def __init__(self, iqe: ImplicitQuoteExtractor, coverage: Coverage) -> None:
        super().__init__()
        self.iqe = iqe
        self.coverage = coverage

    def forward(
        self,
        tokens: Tensor,
        lengths: Tensor,
        features: Tensor,
        counts: Tensor,
        words: Tensor,
        word_features: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Take an `EncodedPost` with its tokens and words embedded, and return its `Evidence`."""
        features = features[None]
        mask = ones_like(features[..., 0])
        sentences = self.iqe.encoder.read(tokens, lengths)[None]
        quotability = self.iqe.extractor(self.iqe.context(sentences, features, mask), mask)
        terms, uses = self.coverage(features, mask, counts[None], words[None], word_features[None])
        return quotability[0], self.iqe.quoting(sentences, features, mask), terms[0], uses[0]
