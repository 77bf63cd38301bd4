"""A fine-tuned MiniLM, too slow to serve, that labels list mail for the small model of asks."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
MOST_PIECES = 48
EPOCHS = 2
BATCH = 16
LABELLED_AT_ONCE = 48


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        self.encoder = AutoModel.from_pretrained(PRETRAINED)
        self.encoder.embeddings.requires_grad_(False)
        self.odds = nn.Linear(self.encoder.config.hidden_size, 1)

    def forward(self, texts: list[str]) -> Tensor:
        batch = self.tokenizer(
            texts, padding=True, truncation=True, max_length=MOST_PIECES, return_tensors="pt"
        )
        mask = batch["attention_mask"][..., None]
        odds: Tensor = self.odds((self.encoder(**batch)[0] * mask).sum(1) / mask.sum(1))
        return odds[:, 0]

    def fit(self, texts: Sequence[str], labels: Sequence[bool]) -> None:
        batches = self._batches(texts, BATCH)
        optimizer = torch.optim.AdamW(self.parameters(), fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, 1e-4, EPOCHS * len(batches), pct_start=0.1, anneal_strategy="linear"
        )
        self.train()
        order = torch.cat([torch.randperm(len(batches)) for _ in range(EPOCHS)]).tolist()
        for number in tqdm(order, "teacher", disable=None):
            truth = torch.tensor([float(labels[i]) for i in batches[number]])
            optimizer.zero_grad()
            torch.autograd.backward(cross_entropy(self([texts[i] for i in batches[number]]), truth))
            optimizer.step()
            schedule.step()
        self.eval()

    def label(self, texts: Sequence[str]) -> list[float]:
        """Return each sentence's log-odds of being an ask."""
        odds = torch.zeros(len(texts))
        with torch.no_grad():
            for batch in tqdm(self._batches(texts, LABELLED_AT_ONCE), "labelling", disable=None):
                odds[batch] = self([texts[i] for i in batch])
        return odds.tolist()

    def _batches(self, texts: Sequence[str], size: int) -> list[list[int]]:
        pieces = self.tokenizer(list(texts), truncation=True, max_length=MOST_PIECES)["input_ids"]
        order = sorted(range(len(texts)), key=lambda i: len(pieces[i]))
        return [order[start : start + size] for start in range(0, len(order), size)]
