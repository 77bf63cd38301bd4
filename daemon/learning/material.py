"""What training and the report card read of a store: the same amount, however large it is."""

from itertools import islice

from iqe.core.training.examples import Exchange, Share, gather
from iqe.daemon.store import Store

# More than the rounds of one run can use in its usual ten minutes.
MOST_PAIRS = 20_000
MOST_LABELLED_MESSAGES = 5_000


def newest_shares(store: Store) -> dict[Share, list[Exchange]]:
    """Return the newest pairs and the user's labels, each share oldest first."""
    pairs = islice(store.pairs(newest_first=True), MOST_PAIRS)
    shares = gather(pairs, islice(store.labels.all(), MOST_LABELLED_MESSAGES))
    return {share: exchanges[::-1] for share, exchanges in shares.items()}
