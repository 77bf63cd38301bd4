"""Which of a message's asks a reply's draft has touched."""

from collections.abc import Sequence

from iqe.core.insight.inline import WRITTEN, rejoinders
from iqe.core.insight.topics import topic_words
from iqe.core.mail.alignment import words
from iqe.core.mail.reader import read_message

_HEAD = b"Subject: Re:\nIn-Reply-To: <post@draft>\nContent-Type: text/plain; charset=utf-8\n\n"


def touched(asks: Sequence[str], draft: str) -> list[bool]:
    """Tell of each ask whether the draft's own words take it up, or stand right under its quote."""
    lines = read_message(_HEAD + draft.encode(errors="replace")).lines
    own = topic_words(" ".join(line.text for line in lines if line.zone in WRITTEN))
    ends = [words(" ".join(line.text for line in r.quote))[-4:] for r in rejoinders(lines)]
    return [
        words(ask)[-4:] in ends or 3 * len(own & topic_words(ask)) >= len(topic_words(ask)) > 0
        for ask in asks
    ]
