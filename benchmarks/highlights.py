"""Count the summary sentences that the add-on highlights in a real Thunderbird.

    apt install thunderbird xvfb
    python benchmarks/highlights.py [--seed N] [--misses] FILE...

Of the mbox and .eml files' messages that get a summary, it draws 300: as many with an HTML part as
there are, up to half, and plain ones from each file in turn. A sentence counts if a visible
highlight has its words, links apart: nine tenths of them, in order, and at most a tenth besides.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import chain, islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from iqe.core.mail.reader import read_message
from iqe.core.models.ranker import Ranker
from iqe.core.summary import summarize
from iqe.daemon.learning.shelf import load_model
from iqe.daemon.sources.files import raw_messages

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.thunderbird import User, running_thunderbird

MESSAGES = 300
LEAST_SHARE = 0.9
HTML = re.compile(rb"^content-type:\s*text/html", re.IGNORECASE | re.MULTILINE)
# A message's plain part spells out the links and images of its HTML twin.
LINK = re.compile(r"<(?:https?|mailto):[^<>]*>|\[(?:image|cid):[^\]]*\]")


def drawn(paths: list[Path], seed: int, model: Ranker) -> dict[str, list[bytes]]:
    def summarized(raws: Iterable[bytes]) -> Iterator[bytes]:
        return (raw for raw in raws if summarize(read_message(raw), model).sentences)

    files = [list(raw_messages(path)) for path in paths]
    for raws in files:
        random.Random(seed).shuffle(raws)
    mixed = [raw for raw in chain.from_iterable(zip_longest(*files)) if raw]
    html = list(islice(summarized(raw for raw in mixed if HTML.search(raw)), MESSAGES // 2))
    plain = summarized(raw for raw in mixed if not HTML.search(raw))
    return {"HTML": html, "plain": list(islice(plain, MESSAGES - len(html)))}


def spells(highlight: str, sentence: str) -> bool:
    seen, meant = (re.findall(r"[^\W_]+", LINK.sub(" ", text)) for text in (highlight, sentence))
    blocks = SequenceMatcher(None, seen, meant, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= LEAST_SHARE * max(len(seen), len(meant), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each sentence that is missed")
    options = parser.parse_args()
    found, shown = Counter[str](), Counter[str]()
    with TemporaryDirectory() as folder:
        user = User(Path(folder))
        kinds = drawn(options.files, options.seed, load_model(user.home))
        with running_thunderbird(user) as thunderbird:
            # Thunderbird's animations take most of the time on a virtual screen.
            thunderbird.call("setPreference", "ui.prefersReducedMotion", 1)
            thunderbird.install_first(user.setup()).wait_for("#state", "Connected")
            thunderbird.call("closeOthers")
            for kind, raws in kinds.items():
                thunderbird.add_local(*raws, folder=kind)
                for row in range(len(raws)):
                    sentences = thunderbird.call("panelAt", row)["sentences"]
                    marks = thunderbird.message.highlighted("summary")
                    missed = [s for s in sentences if not any(spells(m, s) for m in marks)]
                    shown[kind] += len(sentences)
                    found[kind] += len(sentences) - len(missed)
                    if missed and options.misses:
                        print(thunderbird.call("shownSubject"), missed, marks, sep="\n  ")
    rows = [(kind, len(raws), found[kind], shown[kind]) for kind, raws in kinds.items() if raws]
    rows.append(("all", sum(map(len, kinds.values())), found.total(), shown.total()))
    for kind, messages, hits, total in rows:
        print(f"{kind:6} {messages:3} messages: {hits} of {total} sentences, {hits / total:.1%}")


if __name__ == "__main__":
    main()
