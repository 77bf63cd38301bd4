from dataclasses import replace

import numpy as np
import pytest
import torch

from iqe.core.models.features import encode_post
from iqe.core.models.served import ServedModel
from iqe.core.training.batches import pack
from iqe.core.training.examples import Share, digest, encode_exchange, gather, thread_of
from iqe.core.training.export import restore
from iqe.core.training.objectives import Teachers, teach
from iqe.core.training.personal import FEWEST_REPLAYED, replaying
from support.planted import planted_pairs, shipped


def posts(exchanges):
    return {exchange.pairs[0].post_id for exchange in exchanges}


@pytest.mark.parametrize("subject", ["Boat shed", "RE: AW: boat  shed", "[club] Re[2]: Boat shed!"])
def test_a_thread_keeps_its_number_for_good(subject):
    assert thread_of(subject, "any") == 17332493104292554


def test_more_mail_moves_no_thread_out_of_the_reserve():
    pairs = planted_pairs(400)

    early, late = gather(pairs[:200]), gather(pairs[::-1])

    assert 30 < len(early[Share.RESERVED]) < 70
    for share in Share:
        assert posts(early[share]) <= posts(late[share])


def test_a_reply_that_opens_a_reserved_thread_is_not_trained_on():
    shares = gather(pairs := planted_pairs(50))
    pair = next(p for p in pairs if p.post_id in posts(shares[Share.TRAINING]))

    branched = replace(pair, reply_subject=shares[Share.RESERVED][0].post.subject)

    assert not any(gather([branched]).values())


def test_the_users_replies_weigh_most_and_their_quotes_win():
    (pair,) = planted_pairs(1)
    replies = [replace(pair, quoted=(1,)), replace(pair, quoted=(4,), by_user=True)]
    (exchange,) = (e for share in gather(replies).values() for e in share)

    example = encode_exchange(exchange, shipped().vocabulary())

    assert example.quoted.tolist() == [0, 0, 0, 0, 1, 0]
    assert example.reply_weights[1] > example.reply_weights[0]


def test_a_round_has_the_new_and_the_users_pairs_and_replays_older_ones():
    training = gather(planted_pairs(2000))[Share.TRAINING]
    training[5].pairs[0] = replace(training[5].pairs[0], by_user=True)
    learned = {digest(exchange.pairs[0].reply_id) for exchange in training[:-10]}
    draw, random = replaying(training, learned), np.random.default_rng(0)

    first, second = set(draw(random)), set(draw(random))

    assert first & second >= {5, *range(len(training) - 10, len(training))}
    assert len(first) == 11 + FEWEST_REPLAYED
    assert first != second


def test_a_round_may_thin_out_only_the_unquoted_posts_of_others():
    pairs = planted_pairs(300)
    pairs[100:] = [replace(pair, quoted=()) for pair in pairs[100:]]
    pairs[200:] = [replace(pair, by_user=True) for pair in pairs[200:]]
    training = gather(pairs)[Share.TRAINING]
    kept = {i for i, e in enumerate(training) if e.quoted or e.pairs[0].by_user}

    drawn = set(replaying(training, set(), unquoted_share=0.5)(np.random.default_rng(0)))

    assert kept < drawn < set(range(len(training)))


def test_a_packed_batch_gives_each_post_what_it_gets_when_served_alone():
    lengths = [3, 6, 4, 5] * 3
    pairs = [
        replace(pair, post=(*pair.post[:length], pair.reply[0], replace(pair.post[0], text="Ok.")))
        for pair, length in zip(planted_pairs(12, quoting=False), lengths, strict=True)
    ]
    exchanges = gather(pairs)[Share.TRAINING]
    model = ServedModel(shipped())
    examples = [encode_exchange(exchange, model.vocabulary) for exchange in exchanges]
    batch = pack(examples, np.random.default_rng(0), torch.device("cpu"))

    attention = teach(restore(shipped()).iqe, batch, Teachers(), 2).attention.detach()

    sentences = sum(len(exchange.post.sentences) + 1 for exchange in exchanges)
    assert sum(map(len, batch.buckets)) == sentences
    for row, exchange in zip(attention, exchanges, strict=True):
        alone = model.weigh(encode_post(exchange.post, model.vocabulary)).quotability
        np.testing.assert_allclose(row[: len(alone)], alone, atol=1e-4)
