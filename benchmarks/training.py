"""Time the training loop beside a plain padded one, on the same network, pairs and losses.

    python benchmarks/training.py LIST.mbox.xz

The plain loop takes shuffled pairs, and encodes each one's post and its reply, padded
to the batch's most sentences and longest sentence. Each loop is timed on its second round.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import pad

from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from iqe.core.training.batches import MOST_REPLIES, POSTS_PER_BATCH, Batch, pack
from iqe.core.training.examples import Exchange, Share, encode_exchange, gather
from iqe.core.training.export import restore
from iqe.core.training.objectives import MOST_PICKS, Teachers, teach
from iqe.core.training.personal import SETTINGS
from iqe.core.training.trainer import MOST_GRADIENT, Trainer, best_device
from iqe.daemon.sources.files import raw_messages

MESSAGES = 4000


def packed_seconds(model: ModelFile, exchanges: Sequence[Exchange]) -> float:
    trainer = Trainer(
        restore(model).iqe,
        exchanges,
        lambda _: range(len(exchanges)),
        model.vocabulary(),
        replace(SETTINGS, rounds=2),
        best_device(),
    )
    for _ in range(2):
        start = clock()
        for _ in range(trainer.planned_steps // 2):
            trainer.advance()
    return clock() - start


def plain_seconds(model: ModelFile, exchanges: Sequence[Exchange]) -> float:
    vocabulary, device, random = model.vocabulary(), best_device(), np.random.default_rng(0)
    singles = [replace(e, pairs=[pair]) for e in exchanges for pair in e.pairs]
    examples = [encode_exchange(single, vocabulary) for single in singles]
    network = restore(model).iqe.to(device).train()
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    for _ in range(2):
        start = clock()
        for chosen in torch.split(torch.randperm(len(examples)), POSTS_PER_BATCH):
            batch = padded(pack([examples[i] for i in chosen], random, device))
            picks = int(random.integers(MOST_PICKS)) + 1
            optimizer.zero_grad()
            torch.autograd.backward(teach(network, batch, Teachers(), picks).loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), MOST_GRADIENT)
            optimizer.step()
    return clock() - start


def padded(batch: Batch) -> Batch:
    """Give every slot of the batch a row of its own."""
    width = batch.buckets[-1].shape[1]
    rows = torch.cat([pad(bucket, (0, width - bucket.shape[1])) for bucket in batch.buckets])
    slots = torch.cat([batch.posts.flatten(), batch.replies.flatten()])
    places = torch.arange(len(slots), device=slots.device)
    posts, replies = torch.split(places, [batch.posts.numel(), batch.replies.numel()])
    return replace(
        batch,
        buckets=[rows[slots]],
        posts=posts.view_as(batch.posts),
        replies=replies.view_as(batch.replies),
    )


def clock() -> float:
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbox", type=Path)
    raws = islice(raw_messages(parser.parse_args().mbox), MESSAGES)
    exchanges = gather(mine_pairs([read_message(raw) for raw in raws]))[Share.TRAINING]
    exchanges = [replace(e, pairs=e.pairs[:MOST_REPLIES]) for e in exchanges]
    pairs = sum(len(exchange.pairs) for exchange in exchanges)
    torch.set_num_threads(1)
    model = ModelFile.read(SHIPPED)
    plain, ours = pairs / plain_seconds(model, exchanges), pairs / packed_seconds(model, exchanges)
    print(f"{pairs} pairs on {best_device()}: plain {plain:.0f} pairs/s, ours {ours:.0f} pairs/s")
    print(f"{ours / plain:.2f} x")


if __name__ == "__main__":
    main()
