"""The Classifier: visit the sentences in order, and accept or reject each.

Nallapati, Zhou and Ma, "Classify or Select", 2016, section 2.1. hierarchy.py has the encoder, the
score (1) and the letters of the shapes.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, pad

from iqe.core.models.hierarchy import Documents, Encoder, Ranking, Score


class Classifier(nn.Module):
    def __init__(self, encoder: Encoder, score: Score, width: int, deep: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.score = score
        self.deep = nn.GRU(width, width, batch_first=True) if deep else None

    def loss(self, documents: Documents, picks: Tensor) -> Tensor:
        """The labels' negative log-likelihood. `picks`, (B, T), is padded with -1."""
        documents = self._deepen(documents)
        sentences, _, mask = documents
        labels = (picks[..., None] == torch.arange(mask.shape[1])).any(1).float()  # y: (B, N)
        summaries = pad((sentences * labels[..., None]).cumsum(1), (0, 0, 1, -1))  # (3), training
        odds = self.score.fixed_terms(documents).sum(2) + self.score.bias
        odds = odds + self.score.redundancy(cosine_similarity(sentences, summaries, 2, eps=1e-4))
        return binary_cross_entropy_with_logits(odds, labels, mask, reduction="sum") / len(mask)

    def rank(self, documents: Documents) -> Ranking:
        """Rank by the probability of being in the summary (2)."""
        documents = self._deepen(documents)
        fixed = self.score.fixed_terms(documents)
        summary = torch.zeros_like(documents.whole)
        redundancy = []
        for sentence, terms in zip(documents.sentences.unbind(1), fixed.unbind(1), strict=True):
            redundancy.append(self.score.redundancy(cosine_similarity(sentence, summary, eps=1e-4)))
            chance = (terms.sum(1) + redundancy[-1] + self.score.bias).sigmoid()  # (2)
            summary = summary + sentence * chance[:, None]  # (3), testing
        terms = torch.cat([fixed, torch.stack(redundancy, 1)[..., None]], 2)
        odds = terms.sum(2).masked_fill(documents.mask == 0, -torch.inf)
        return Ranking(odds.argsort(dim=1, descending=True, stable=True), terms)

    def _deepen(self, documents: Documents) -> Documents:
        """The deep model scores and sums the states of one more GRU, in the sentences' place."""
        if self.deep is None:
            return documents
        return documents._replace(sentences=self.deep(documents.sentences)[0])
