"""Time `summarize`, from raw bytes to summary, beside a peer.

    pip install email-reply-parser sumy
    python benchmarks/summarizing.py LIST.mbox.xz

The peer is mail-parser + email-reply-parser + sumy's TextRank. Both choose three sentences of every
message of the same uncompressed mbox. Ours is timed as a whole process, start-up included; the peer
with its imports done and the messages in memory.
"""

import argparse
import logging
import lzma
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import mailparser
import numpy as np
from email_reply_parser import EmailReplyParser
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.text_rank import TextRankSummarizer

from iqe.core.mail.reader import read_message
from iqe.core.summary import summarize
from iqe.daemon.home import Home
from iqe.daemon.learning.shelf import load_model
from iqe.daemon.sources.files import raw_messages

PROGRAM = Path(sys.executable).with_name("iqe-daemon")


class Tokenizer:
    """The nltk tokenizers that sumy uses, without their downloaded data."""

    language = "english"
    to_sentences = staticmethod(PunktSentenceTokenizer().tokenize)
    _words = NLTKWordTokenizer()

    def to_words(self, sentence: str) -> list[str]:
        return [word for word in self._words.tokenize(sentence) if word[0].isalpha()]


def peer(raw: bytes) -> object:
    text = EmailReplyParser.parse_reply("\n".join(mailparser.parse_from_bytes(raw).text_plain))
    return TextRankSummarizer()(PlaintextParser.from_string(text, Tokenizer()).document, 3)


def time_each(label: str, work: Callable[[bytes], object], messages: list[bytes]) -> float:
    times = []
    for raw in messages:
        start = time.perf_counter()
        work(raw)
        times.append(time.perf_counter() - start)
    median, slow = np.percentile(times, [50, 99]) * 1000
    rate = len(times) / sum(times)
    print(f"{label:20} {rate:6.0f} messages/s, median {median:.1f} ms, 99th {slow:.1f} ms")
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbox", type=Path)
    mbox = parser.parse_args().mbox
    logging.getLogger("mailparser").setLevel(logging.ERROR)
    messages = list(raw_messages(mbox))
    with TemporaryDirectory() as folder:
        model = load_model(Home(Path(folder)))
        theirs = time_each("peer", peer, messages)
        time_each("ours, one core", lambda raw: summarize(read_message(raw), model, 3), messages)
        plain = Path(folder, "input.mbox")
        data = mbox.read_bytes()
        plain.write_bytes(lzma.decompress(data) if mbox.suffix == ".xz" else data)
        command = [str(PROGRAM), "--home", folder, "summarize", "--json", "-n", "3", str(plain)]
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        ours = len(messages) / (time.perf_counter() - start)
    print(f"{'ours, the command':20} {ours:6.0f} messages/s, {ours / theirs:.2f} x the peer")


if __name__ == "__main__":
    main()
