"""A stored message's summary, and what others and the user have made of its sentences."""

from collections import defaultdict

from iqe.core.mail.message import Message, Reading
from iqe.core.summary import Summary, rank_message
from iqe.daemon.home import Home
from iqe.daemon.learning.shelf import serving_model
from iqe.daemon.store import Store


def stored_summary(home: Home, store: Store, reading: Reading, model: str | None = None) -> Summary:
    """Return the summary as the user has taught it. Most need no model to be loaded."""
    labels = store.labels.of(reading.identity)
    if not labels and not model and (summary := store.summary_of(reading.identity)):
        return summary
    return rank_message(reading, serving_model(home, model), labels).summary


def quoted_by(store: Store, row: int, reading: Reading) -> dict[str, list[str]]:
    """Return the authors who quoted each sentence, by its text. `reading` is the stored one."""
    authors: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for reply_row, indexes in store.conversations.quoters(row):
        if reply := store.conversations.reading(reply_row):
            for index in indexes:
                authors[reading.sentences[index].text][author_of(reply.message)] = None
    return {text: list(names) for text, names in authors.items()}


def author_of(message: Message) -> str:
    return message.sender_name or message.sender
