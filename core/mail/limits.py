"""How much of everything the reader takes on. Past any of these a message is "too large"."""

from dataclasses import dataclass

from iqe.core.mail.message import Reason

MAX_MESSAGE_BYTES = 64 * 2**20  # Holds an attachment of 45 MB.
MAX_MESSAGE_LINES = 1_000_000
MAX_HEADER_BYTES = 2**20
MAX_MIME_PARTS = 1_000
MAX_MIME_DEPTH = 20
MAX_TEXT_BYTES = 8 * 2**20  # All text parts together, as sent.
MAX_HTML_TAGS = 60_000
MAX_HTML_DEPTH = 1_000
MAX_HTML_ATTRIBUTES = 500  # Of one element.
MAX_HTML_REOPENINGS = 300_000  # A parser opens each unclosed <b> or <font> again in every block.
MAX_STYLE_RULES = 50_000  # Each selector of a list counts.
MAX_TEXT_CHARS = 2_000_000  # What is left of the text parts once markup is gone.
MAX_TEXT_LINES = 50_000
MAX_LINE_CHARS = 1_000_000
MAX_SENTENCES = 5_000


class RefusedError(Exception):
    """The reader goes no further with this message."""

    def __init__(self, reason: Reason = Reason.TOO_LARGE) -> None:
        super().__init__(reason)
        self.reason = reason


def enforce(amount: int, limit: int) -> None:
    """Refuse the message if `amount` is past `limit`."""
    if amount > limit:
        raise RefusedError


@dataclass(slots=True)
class HtmlSpent:
    """What a message's HTML parts have used up: they share the limits."""

    chars: int = 0
    tags: int = 0
    reopenings: int = 0
    rules: int = 0
