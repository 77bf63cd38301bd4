"""Is a post of the kind that people answer point by point?

In a debate, the sentences that draw a quote are the ones that matter. In office mail nobody quotes,
and they matter less. So this chance decides how much quotability counts in a summary.
"""

import torch
from torch import Tensor, nn

from iqe.core.models.features import SENTENCE_FEATURES

HIDDEN = 16
USUAL_ODDS = -1.6  # On mailing lists, about one answered post in six is quoted in part.


class Quoting(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width + SENTENCE_FEATURES, HIDDEN)
        self.odds = nn.Linear(HIDDEN, 1)
        nn.init.zeros_(self.odds.weight)
        nn.init.constant_(self.odds.bias, USUAL_ODDS)

    def forward(self, sentences: Tensor, features: Tensor, mask: Tensor) -> Tensor:
        """Return the log-odds, (B,), that the replies to each post quote only a part of it."""
        # Detached, so that the encoder serves the choice of sentences alone.
        both = torch.cat([sentences.detach(), features], 2)
        pooled = (mask[:, None] @ self.hidden(both).relu())[:, 0] / mask.sum(1, keepdim=True)
        odds: Tensor = self.odds(pooled)
        return odds[:, 0]
