"""How often is the true parent found without threading headers, and how many pairs are mined?

    python benchmarks/threads.py LIST.mbox.xz... [--first N]

The truth is the parent that a message's headers name. They are then dropped from every message.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from iqe.core.mail.message import Reading, Zone
from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from iqe.core.mail.threads import find_parents
from iqe.daemon.sources.files import raw_messages
from iqe.daemon.workers import Workers


def read_batch(raws: list[bytes]) -> list[Reading]:
    return [read_message(raw) for raw in raws]


def report_stripped(readings: list[Reading]) -> None:
    present = {reading.message.message_id for reading in readings}
    stripped = [replace(r, message=replace(r.message, ancestors=())) for r in readings]
    tally: Counter[str] = Counter()
    for reading, parent in zip(readings, find_parents(stripped), strict=True):
        if not reading.message.ancestors:
            tally["unverifiable"] += parent is not None
            continue
        truth = reading.message.ancestors[-1]
        right = parent is not None and parent.message.message_id == truth
        tally["linked"] += parent is not None
        tally["right"] += right
        tally["absent"] += parent is not None and truth not in present
        if truth in present and any(line.zone is Zone.QUOTE for line in reading.lines):
            tally["quoting"] += 1
            tally["found"] += right
    if tally["quoting"]:
        print(
            f"  headers stripped: recall {tally['found'] / tally['quoting']:.1%} of"
            f" {tally['quoting']:,} quoting replies, precision"
            f" {tally['right'] / max(tally['linked'], 1):.2%} of {tally['linked']:,} links\n"
            f"  {tally['linked'] - tally['right']:,} links count as wrong, {tally['absent']:,} of"
            " them because the headers name an ID that the list lacks;"
            f" {tally['unverifiable']:,} more links from mail that names no parent"
        )


def report_pairs(readings: list[Reading]) -> None:
    start = time.perf_counter()
    pairs = mine_pairs(readings)
    print(
        f"  {len(pairs):,} pairs in {time.perf_counter() - start:.1f} s:"
        f" {sum(pair.recovered for pair in pairs):,} recovered from the reply's copy,"
        f" {sum(bool(pair.quoted) for pair in pairs):,} with quote labels"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mboxes", type=Path, nargs="+")
    parser.add_argument("--workers", type=int, help="how many further processes read the mail")
    parser.add_argument("--first", type=int, help="use only this many messages of each")
    options = parser.parse_args()
    with Workers(options.workers) as workers:
        for path in options.mboxes:
            batches = workers.map(read_batch, islice(raw_messages(path), options.first), len)
            readings = list({r.identity: r for r in chain.from_iterable(batches)}.values())
            print(f"{path.name}: {len(readings):,} messages")
            report_stripped(readings)
            report_pairs(readings)


if __name__ == "__main__":
    main()
