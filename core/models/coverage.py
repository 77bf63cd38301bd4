"""What a summary needs: each sentence's worth, and each word's chance to be in a person's summary.

A sentence's worth is a sum of content, salience and position, after the Classifier of Nallapati,
Zhou and Ma, "Classify or Select: Neural Architectures for Extractive Document Summarization",
2016. Its fourth term, redundancy, arises from the words' chances when a set is chosen.
"""

import torch
from torch import Tensor, nn

from iqe.core.models.features import FORM_FEATURES, PLACE_FEATURES, TOPIC_FEATURES, WORD_FEATURES
from iqe.core.models.iqe import EMBEDDING

HIDDEN = 32
MOST_USES = 4


def _term(inputs: int, outputs: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


class Coverage(nn.Module):
    """Reads B posts of N sentences and W distinct words. Personal training leaves it alone."""

    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.meaning = nn.Linear(EMBEDDING, HIDDEN)
        self.content = _term(HIDDEN + FORM_FEATURES)
        self.salience = _term(TOPIC_FEATURES + HIDDEN + 2)
        self.position = _term(PLACE_FEATURES)
        self.word_class = nn.Linear(EMBEDDING, 8)
        self.chances = _term(WORD_FEATURES + 8 + 3, MOST_USES)

    def forward(
        self, features: Tensor, mask: Tensor, counts: Tensor, words: Tensor, word_features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return log-odds: the three terms, (B, N, 3), and each use of a word, (B, W, USES)."""
        place, form, topic = torch.split(
            features, [PLACE_FEATURES, FORM_FEATURES, TOPIC_FEATURES], 2
        )
        present = counts.clamp(max=1)  # (B, N, W)
        meaning = present @ self.meaning(self.dropout(words)).relu()
        meaning = 4 * meaning / (present.sum(2, keepdim=True) + 2)
        content = self.content(self.dropout(torch.cat([meaning, form], 2)))
        # Sentences compete: the same content is worth less in a message that is full of it.
        share = mask[:, None] / mask.sum(1)[:, None, None]
        around = [
            meaning * (share @ meaning),
            (share @ content).expand_as(content),
            place[..., 5:6],
        ]
        salience = self.salience(torch.cat([topic, *around], 2))
        terms = torch.cat([content, salience, self.position(place)], 2)

        odds = terms.sum(2)[:, None]  # (B, 1, N)
        support = [
            (odds.sigmoid() @ counts).log1p(),
            (odds.sigmoid().transpose(1, 2) * present).amax(1, keepdim=True),
            (odds.exp() * mask[:, None]) @ present / (odds.exp() * mask[:, None]).sum(2, True),
        ]
        evidence = [
            word_features,
            self.word_class(words),
            3 * torch.cat(support, 1).transpose(1, 2),
        ]
        return terms, self.chances(torch.cat(evidence, 2))
