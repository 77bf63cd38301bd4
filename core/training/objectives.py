"""The teachers: replies, as in the paper; explicit quotes; and the user's labels."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from iqe.core.models.iqe import ImplicitQuoteExtractor
from iqe.core.training.batches import Batch

MOST_PICKS = 4
# Brings cosines, mostly below 0.3, to the scale of log-odds.
OVERLAP_SCALE = 20.0


@dataclass(frozen=True)
class Teachers:
    """The weight of each loss; 0 leaves a teacher out."""

    replies: float = 1.0
    quotes: float = 1.0


@dataclass(frozen=True)
class Lesson:
    """What a network made of a batch."""

    attention: Tensor  # (B, N)
    loss: Tensor


def teach(
    network: ImplicitQuoteExtractor, batch: Batch, teachers: Teachers, picks: int | None
) -> Lesson:
    """Compute the loss. With no number of picks, the predictor sees whole posts."""
    vectors = network.encoder(batch.buckets)
    sentences = vectors[batch.posts]
    placed = network.context(sentences, batch.features, batch.post_mask)
    attention = network.extractor(placed, batch.post_mask)
    quoting = network.quoting(sentences, batch.features, batch.post_mask)
    loss = teachers.quotes * (quote_loss(attention, batch) + quoting_loss(quoting, batch))
    if teachers.replies:
        if picks is None:
            choice = torch.diag_embed(batch.post_mask)
        else:
            choice = network.extractor.sample(placed, batch.post_mask, picks)
        loss = loss + teachers.replies * reply_loss(network, batch, vectors, choice)
    return Lesson(attention, loss)


def quote_loss(attention: Tensor, batch: Batch) -> Tensor:
    """Each sentence's odds should fit its label, and the first pick should be a quoted one."""
    weights = batch.post_weights * batch.quoted.amax(1)
    each = cross_entropy(attention, batch.quoted, reduction="none") * batch.post_mask
    first = (attention.log_softmax(1) * batch.quoted).sum(1) / batch.quoted.sum(1).clamp(min=1)
    losses = each.sum(1) / batch.post_mask.sum(1).sqrt() - first
    return (weights * losses).sum() / batch.post_weights.sum()


def label_loss(network: ImplicitQuoteExtractor, batch: Batch) -> Tensor:
    """A labelled sentence's odds should fit its label, also beside those of the other sentences."""
    attention = teach(network, batch, Teachers(replies=0), None).attention
    labelled, important = batch.labels.abs(), batch.labels.clamp(min=0)
    unlabelled = batch.post_mask - labelled
    usual = (attention * unlabelled).sum(1) / unlabelled.sum(1).clamp(min=1)
    each = cross_entropy(attention, important, labelled, reduction="none")
    each = each + cross_entropy(attention - usual[:, None], important, labelled, reduction="none")
    return (each.sum(1) / labelled.sum(1).sqrt()).mean()


def quoting_loss(odds: Tensor, batch: Batch) -> Tensor:
    losses = cross_entropy(odds, batch.quoted.amax(1), batch.post_weights, reduction="sum")
    return losses / batch.post_weights.sum()


def reply_loss(
    network: ImplicitQuoteExtractor, batch: Batch, vectors: Tensor, choice: Tensor
) -> Tensor:
    """The picks, (B, L, N), should tell the true reply from a false one (11)."""
    picks = (choice @ vectors[batch.posts])[batch.candidate_posts]
    choice = choice[batch.candidate_posts]
    pick_mask = choice.sum(2).detach().round()
    overlap = (choice.sum(1) * batch.overlap).sum(1) / pick_mask.sum(1)
    replies = vectors[batch.replies].repeat(2, 1, 1)
    odds = network.predictor(
        picks, pick_mask, replies, batch.reply_mask.repeat(2, 1), OVERLAP_SCALE * overlap
    )
    truth = torch.arange(len(odds), device=odds.device) < len(batch.replies)
    losses = cross_entropy(odds, truth.float(), batch.candidate_weights, reduction="sum")
    return losses / batch.candidate_weights.sum()
