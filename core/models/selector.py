"""The Selector: pick one sentence at a time, in any order, until the stop symbol.

Nallapati, Zhou and Ma, "Classify or Select", 2016, section 2.2. hierarchy.py has the encoder, the
score (1) and the letters of the shapes. The stop symbol is ours: the paper's Selector emits until a
summary is long enough.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from iqe.core.models.hierarchy import Documents, Encoder, Ranking, Score, cosines

IGNORED = -100


class Selector(nn.Module):
    def __init__(self, encoder: Encoder, score: Score, width: int, deep: bool) -> None:
        super().__init__()
        self.encoder = encoder
        self.score = score
        self.deep = nn.GRU(width, width, batch_first=True) if deep else None
        # The stop symbol stands after the last sentence. It has no words, so its score is read
        # off the summary so far.
        self.stop = nn.Linear(width, 1)

    def loss(self, documents: Documents, picks: Tensor) -> Tensor:
        """The negative log-likelihood of the picks (5), then of stopping. -1 pads `picks`."""
        sentences, _, mask = documents
        rows = torch.arange(len(mask))
        picked = sentences[rows[:, None], picks.clamp(min=0)]  # (B, T, D)
        summaries = picked.cumsum(1) if self.deep is None else self.deep(picked)[0]  # (7)
        summaries = pad(summaries, (0, 0, 1, 0))  # The first step has an empty summary.
        scores = self.score.fixed_terms(documents).sum(2, keepdim=True) + self.score.bias
        scores = scores + self.score.redundancy(cosines(sentences, summaries))  # (B, N, T + 1)
        scores = scores.masked_fill(mask[..., None] == 0, -torch.inf)
        scores = torch.cat([scores, self.stop(summaries).transpose(1, 2)], 1)
        targets = pad(picks.masked_fill(picks < 0, IGNORED), (0, 1), value=IGNORED)
        targets[rows, (picks >= 0).sum(1)] = mask.shape[1]
        return cross_entropy(scores, targets, ignore_index=IGNORED, reduction="sum") / len(mask)

    def rank(self, documents: Documents) -> Ranking:
        """Rank every sentence, also past the stop, so that a summary can have any length."""
        return self.select(documents)[0]

    def select(self, documents: Documents) -> tuple[Ranking, Tensor]:
        """Emit the best new sentence at each step (6). Also count those before the stop, (B,)."""
        sentences, whole, mask = documents
        rows = torch.arange(len(mask))
        terms = pad(self.score.fixed_terms(documents), (0, 1))
        summary, left = torch.zeros_like(whole), mask > 0
        going, lengths = torch.ones(len(mask), dtype=torch.bool), torch.zeros_like(rows)
        order = []
        for _ in range(mask.shape[1]):
            redundancy = self.score.redundancy(cosines(sentences, summary[:, None]))[..., 0]
            terms[..., 3] = torch.where(left, redundancy, terms[..., 3])
            best, pick = (terms.sum(2) + self.score.bias).masked_fill(~left, -torch.inf).max(1)
            going &= best > self.stop(summary)[:, 0]
            lengths += going
            order.append(pick)
            left[rows, pick] = False
            if self.deep is None:
                summary = summary + sentences[rows, pick]  # (7)
            else:
                summary = self.deep(sentences[rows, pick][:, None], summary[None])[1][0]
        return Ranking(torch.stack(order, 1), terms), lengths
