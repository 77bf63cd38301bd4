"""Time the reader beside mail-parser + email-reply-parser + nltk's sentence split.

    pip install email-reply-parser
    python benchmarks/reading.py LIST.mbox.xz ...

The two take turns on the same messages, and each has its best processor time of seven rounds.
"""

import argparse
import logging
import lzma
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import mailparser
from email_reply_parser import EmailReplyParser
from nltk.tokenize.punkt import PunktSentenceTokenizer

from iqe.core.mail import classifier, headers, punkt
from iqe.core.mail.reader import read_message

ROUNDS = 7
SPLITTER = PunktSentenceTokenizer()


def peer(raw: bytes) -> object:
    text = "\n".join(mailparser.parse_from_bytes(raw).text_plain)
    return SPLITTER.tokenize(EmailReplyParser.parse_reply(text))


def sample(path: Path, size: int) -> list[bytes]:
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    messages = re.split(rb"(?m)^From .*\d{4}\n", data)[1:]
    return messages[:: max(len(messages) // size, 1)][:size]


def milliseconds(read: Callable[[bytes], object], messages: list[bytes]) -> float:
    # No round may profit from the lines and senders that an earlier one has seen.
    classifier.judge.cache_clear()
    headers.read_sender.cache_clear()
    punkt.ends_sentence.cache_clear()
    start = time.process_time()
    for raw in messages:
        read(raw)
    return (time.process_time() - start) * 1000 / len(messages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="+", type=Path)
    parser.add_argument("--messages", type=int, default=500, help="how many of each list")
    options = parser.parse_args()
    logging.getLogger("mailparser").setLevel(logging.ERROR)
    print(f"{'ms a message':20} {'reader':>7} {'peer':>7} {'ratio':>7}")
    times = {}
    for path in options.lists:
        messages = sample(path, options.messages)
        rounds = [
            (milliseconds(read_message, messages), milliseconds(peer, messages))
            for _ in range(ROUNDS)
        ]
        times[path.name.partition(".")[0]] = [min(column) for column in zip(*rounds, strict=True)]
    times["mean"] = [fmean(column) for column in zip(*times.values(), strict=True)]
    for name, (ours, theirs) in times.items():
        print(f"{name:20} {ours:7.2f} {theirs:7.2f} {ours / theirs:7.2f}")


if __name__ == "__main__":
    main()
