"""How well does `touched` tell what a reply answers? Real inline replies stand in for drafts.

    python benchmarks/drafts.py LIST.mbox.xz...

Each reply of the newest 15% that quotes a part of a post is tried with its quotes taken out,
as if it were top-posted. An ask that it quoted is taken for answered.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from iqe.core.insight.asks import find_asks
from iqe.core.insight.drafts import touched
from iqe.core.mail.message import Pair
from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from iqe.daemon.sources.files import raw_messages

OLDER_SHARE = 0.85


def outcomes(pairs: Sequence[Pair]) -> Iterator[tuple[str, bool]]:
    for number, pair in enumerate(pairs):
        texts = [sentence.text for sentence in pair.post]
        places = [place for place, asks in enumerate(find_asks(texts)) if asks]
        asks = [texts[place] for place in places]
        stranger = pairs[number - len(pairs) // 2]
        own, other = ("\n\n".join(s.text for s in each.reply) for each in (pair, stranger))
        for place, done in zip(places, touched(asks, own), strict=True):
            yield "that the reply quoted" if place in pair.quoted else "that it left out", done
        for done in touched(asks, other):
            yield "under another thread's reply", done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, nargs="+")
    table = defaultdict(list)
    for path in parser.parse_args().lists:
        raws = list(raw_messages(path))
        readings = [read_message(raw) for raw in raws[int(len(raws) * OLDER_SHARE) :]]
        for kind, done in outcomes([pair for pair in mine_pairs(readings) if pair.quoted]):
            table[kind].append(done)
    for kind, marks in sorted(table.items()):
        print(f"{len(marks):5} asks {kind}: {fmean(marks):.0%} touched")


if __name__ == "__main__":
    main()
