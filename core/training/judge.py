"""The fixed judge: from one sentence of a post, can it tell the true reply from others?

It learns nothing and knows no model. It goes by the rare words that a sentence shares with each
candidate, so it can rate picks in mail where nobody quotes.
"""

from collections.abc import Sequence

import numpy as np

from iqe.core.models.features import Floats
from iqe.core.training.examples import Example
from iqe.core.training.overlap import similarity

STRANGERS = 30
MOST_REPLIES = 3
# How much the first, second and third pick count.
PICK_WEIGHTS = (4 / 7, 2 / 7, 1 / 7)


def judge_sentences(examples: Sequence[Example]) -> list[Floats]:
    """Return, for each sentence, the share of false replies that it ranks below the true one."""
    random = np.random.default_rng(0)
    verdicts = []
    for example in examples:
        drawn = random.choice(len(examples), min(STRANGERS, len(examples)), replace=False)
        others = [examples[i].replies[0] for i in drawn if examples[i].thread != example.thread]
        if not others:
            verdicts.append(np.full(len(example.quoted), 0.5, np.float32))
            continue
        false = np.array([similarity(example.post.bags, other.bags) for other in others])
        true = [similarity(example.post.bags, r.bags) for r in example.replies[:MOST_REPLIES]]
        wins = [(np.sign(cosines - false).mean(0) + 1) / 2 for cosines in true]
        verdicts.append(np.average(wins, 0, example.reply_weights[:MOST_REPLIES]))
    return verdicts


def judge_picks(order: Sequence[int], verdicts: Floats) -> float:
    """Rate a ranking of three or more sentences: 0.5 is chance, and 1 is never wrong."""
    return float(sum(w * verdicts[i] for w, i in zip(PICK_WEIGHTS, order, strict=False)))
