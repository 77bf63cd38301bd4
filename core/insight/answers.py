"""The quoted line that a sentence of an inline answer responds to."""

from collections.abc import Iterator, Sequence

from iqe.core.insight.asks import find_asks
from iqe.core.insight.inline import Rejoinder, rejoinders
from iqe.core.insight.topics import topic_words
from iqe.core.mail.limits import RefusedError
from iqe.core.mail.message import Kind, Reading, Sentence, Zone
from iqe.core.mail.sentences import find_sentences
from iqe.core.mail.zones import refine

LONGEST_LINE = 160
# A quote of more sentences than this was not trimmed to what the answer is about.
TRIMMED_SENTENCES = 5
# Of a long quote, the lines next to the answer are searched.
MOST_LINES = 80
MOST_ANSWERS = 200
FEWEST_SHARED_WORDS = 2
# In shared words: what it counts that a sentence asks, and that it is the quote's last.
ASK_WORTH = 2.0
LAST_WORTH = 1.5


def answered_lines(reading: Reading) -> dict[str, str]:
    """Map own sentences under a quote to the quoted sentence that they answer, cut if long."""
    found: dict[str, str] = {}
    for rejoinder, answer in _answers(reading):
        for text, line in _match(_quoted_prose(rejoinder), answer):
            found.setdefault(text, _shorten(line))
    return found


def _answers(reading: Reading) -> Iterator[tuple[Rejoinder, list[Sentence]]]:
    """Pair each quote with the sentences under it."""
    groups: list[list[Sentence]] = []
    for sentence in reading.sentences:
        if sentence.after_quote and not sentence.forwarded:
            groups.append([])
        if groups:
            groups[-1].append(sentence)
    places = list(rejoinders(reading.lines)) if groups else []
    written = [_squeeze("".join(line.text for line in place.answer)) for place in places]
    start = 0
    for group in groups[:MOST_ANSWERS]:
        opening = _squeeze(group[0].text)
        found = next((i for i in range(start, len(places)) if opening in written[i]), None)
        if found is not None:
            start = found + 1
            yield places[found], group


def _quoted_prose(rejoinder: Rejoinder) -> list[str]:
    """Read the end of a quote as its author's own text, so that a signature is no candidate."""
    depth = next((line.depth for line in reversed(rejoinder.quote) if line.text.strip()), 0)
    lines = rejoinder.quote[-MOST_LINES:]
    texts = [line.text for line in lines]
    zones = [
        Zone.PROSE if line.depth == depth and line.zone is Zone.QUOTE else Zone.EMPTY
        for line in lines
    ]
    try:
        refine(texts, zones, "", Kind.CONVERSATION)
        return [sentence.text for sentence in find_sentences(texts, zones)]
    except RefusedError:
        return []


def _match(quoted: Sequence[str], answer: Sequence[Sentence]) -> Iterator[tuple[str, str]]:
    """An answer's first paragraph responds to a trimmed quote; all else has to share its words."""
    if not quoted:
        return
    topics, asks = list(map(topic_words, quoted)), find_asks(quoted)
    worth = [ASK_WORTH * ask for ask in asks]
    worth[-1] += LAST_WORTH
    pointed = len(quoted) <= TRIMMED_SENTENCES or asks[-1]
    paragraphs: dict[int, list[str]] = {}
    for sentence in answer:
        paragraphs.setdefault(sentence.paragraph, []).append(sentence.text)
    for number, texts in enumerate(paragraphs.values()):
        own = topic_words(" ".join(texts))
        shared = [len(own & topic) for topic in topics]
        best = max(reversed(range(len(quoted))), key=lambda i: shared[i] + worth[i])
        if pointed and not number:
            yield from ((text, quoted[best]) for text in texts)
        else:
            for text in texts:
                if len(topic_words(text) & topics[best]) >= FEWEST_SHARED_WORDS:
                    yield text, quoted[best]


def _shorten(text: str) -> str:
    if len(text) <= LONGEST_LINE:
        return text
    return (text[:LONGEST_LINE].rpartition(" ")[0] or text[: LONGEST_LINE - 1]) + "…"


def _squeeze(text: str) -> str:
    return "".join(text.split())
