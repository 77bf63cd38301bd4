"""A thread's summary, for people and as one line of JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from itertools import groupby

from click import style

from iqe.daemon.insight.threads import ThreadSentence
from iqe.daemon.terminal import printable
from iqe.daemon.views import item, local_time


def thread_json(message_id: str, sentences: Sequence[ThreadSentence]) -> str:
    return json.dumps({"message_id": message_id, "sentences": list(map(asdict, sentences))})


def thread_text(sentences: Sequence[ThreadSentence]) -> str:
    lines = []
    for (author, date, _), own in groupby(sentences, lambda s: (s.author, s.date, s.message_id)):
        when = f" · {local_time(datetime.fromisoformat(date)):%Y-%m-%d %H:%M}" if date else ""
        lines.append(style(printable(author + when), bold=True))
        lines += (
            item("•", "[forwarded] " * sentence.forwarded + sentence.text) for sentence in own
        )
    return "\n".join(lines) or style("  No summary: no text.", dim=True)
