"""Weigh what speaks for each possible parent of a reply."""

from typing import NamedTuple

from iqe.core.mail.message import Reading

ENOUGH_RUNS = 8  # A shorter post may be a common phrase.
UNCREDITED_SHARE = 0.6  # How much of a quote must match where it is credited to another name.
DELIVERY_MINUTES = 2  # Some clients state when a message came, not when it was sent.
RIVAL_RUNS = 4


class Fit(NamedTuple):
    """How a candidate compares with what a reply quotes, and with the attribution above that."""

    reading: Reading
    size: int  # The runs of its own words.
    quotes: bool  # It quotes others in turn.
    own: int  # The quote's runs that are its own words.
    overlap: int  # Also those that it quotes, as clients flatten a parent and a grandparent.
    names: int  # The words of its author's name in the attribution.
    minutes_off: int | None  # From the attribution's time, if there is one.
    age: int  # Positive if it came before the reply.

    @property
    def stamped(self) -> bool:
        return self.minutes_off is not None and self.minutes_off <= DELIVERY_MINUTES


class _Evidence(NamedTuple):
    """What speaks for a candidate, the weightiest first."""

    quoted_and_credited: bool
    credited_with_time: bool  # "On 3 May at 10:02, Ada wrote" fits its author and its minute.
    quoted: bool
    credited_without_text: bool  # An archive has dropped its text, so no quote can match.
    overlap: int
    earlier: bool
    nearness: int


def best_fit(fits: list[Fit], quote_size: int, attributed: bool) -> tuple[Fit, bool]:
    """Return the fit with the best evidence, and whether that is enough to make it the parent."""
    weighed = ((_weigh(fit, quote_size, attributed), fit) for fit in fits)
    evidence, best = max(weighed, key=lambda pair: pair[0])
    return best, evidence.quoted or evidence.credited_with_time or evidence.credited_without_text


def _weigh(fit: Fit, quote_size: int, attributed: bool) -> _Evidence:
    credited, earlier = fit.names > 0, fit.age > 0
    on_time, untimed = fit.minutes_off == 0, fit.minutes_off is None
    if credited and on_time:
        quoted = fit.own > 0
    elif credited or not attributed:
        quoted = 3 * fit.own > quote_size or 2 * fit.own > fit.size >= ENOUGH_RUNS
    else:
        quoted = on_time and fit.own > UNCREDITED_SHARE * quote_size
    blank = not (fit.reading.sentences or fit.quotes)
    return _Evidence(
        quoted and credited,
        credited and on_time and earlier,
        quoted,
        blank and credited and earlier and (fit.stamped or (untimed and fit.names > 1)),
        fit.overlap if quoted else 0,
        earlier,
        -abs(fit.age),
    )


def is_doubtful(best: Fit, fits: list[Fit], replier: str, attributed: bool) -> bool:
    """Say whether another message may as well be the parent: a wrong pair is worse than none."""
    # Some time zones are half an hour apart.
    if DELIVERY_MINUTES < (best.minutes_off or 0) < 30 - DELIVERY_MINUTES:
        return True
    between = [fit for fit in fits if 0 < fit.age < best.age]
    if between and not attributed:
        return True
    if any(fit.own >= RIVAL_RUNS and fit.overlap > best.overlap for fit in between):
        return True
    # One's own words mostly come back inside another's answer to them.
    senders = {fit.reading.message.sender for fit in between}
    if best.reading.message.sender == replier and senders - {replier}:
        return True
    return any(  # A post that was sent twice.
        fit.own >= best.own > 0
        and fit.overlap >= best.overlap
        and fit.names >= best.names
        and (fit.minutes_off or 0) <= (best.minutes_off or 0)
        for fit in fits
        if fit is not best
    )
