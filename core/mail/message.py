"""A message's headers, and what the reader made of its text."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

# Raise it whenever the same bytes would be read differently: stored mail is then read again.
READER_VERSION = 2


class Reason(StrEnum):
    """Why a message has no summary."""

    TOO_SHORT = "too short"
    ENCRYPTED = "encrypted"
    NO_TEXT = "no text"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"


class Kind(StrEnum):
    """Who or what wrote a message. Only a conversation gives pairs."""

    CONVERSATION = "conversation"
    AUTO_REPLY = "auto-reply"
    BOUNCE = "bounce"
    NEWSLETTER = "newsletter"


class Zone(StrEnum):
    """What a line of the body is."""

    PROSE = "prose"
    EMPTY = "empty"
    QUOTE = "quote"
    ATTRIBUTION = "attribution"
    GREETING = "greeting"
    SIGN_OFF = "sign-off"
    SIGNATURE = "signature"
    DISCLAIMER = "disclaimer"
    FOOTER = "footer"
    CODE = "code"
    LOG = "log"
    PATCH = "patch"
    FORWARDED = "forwarded"
    LAYOUT = "layout"


@dataclass(frozen=True, slots=True)
class Message:
    """The headers that the product needs."""

    message_id: str = ""  # Without brackets; empty if the message has none.
    ancestors: tuple[str, ...] = ()  # From References and In-Reply-To, the parent last.
    sender: str = ""  # The address, in lower case.
    sender_name: str = ""
    subject: str = ""
    date: datetime | None = None  # In UTC.
    kind: Kind = Kind.CONVERSATION


class Line(NamedTuple):
    """A line of the body without its quote marks.

    An attribution has the depth of the message that it introduces.
    """

    text: str
    zone: Zone
    depth: int = 0  # 0 in this message, 1 in the one that it answers, and so on.


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, verbatim but for white space, and its place in the message."""

    text: str
    paragraph: int = 0  # Counts from 0; each item of a list is a paragraph.
    after_quote: bool = False  # It opens the answer to a quote.
    listed: bool = False  # It stands in an item of a list.
    forwarded: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    """One message as the reader understood it."""

    identity: str  # A versioned hash, the same by whichever way the message came.
    message: Message
    lines: tuple[Line, ...] = ()
    sentences: tuple[Sentence, ...] = ()  # Own prose; in a bare forward, the forwarded prose.
    forwarded: tuple[Sentence, ...] = ()  # The forwarded prose below a note.
    reason: Reason | None = None  # Set if and only if there are no sentences.


@dataclass(frozen=True, slots=True)
class Pair:
    """A post and a reply to it: what the model learns from."""

    post_id: str  # The post's identity; for a recovered post, a hash of its words.
    post_subject: str
    post: tuple[Sentence, ...]
    reply_id: str
    reply_subject: str
    reply: tuple[Sentence, ...]
    quoted: tuple[int, ...] = ()  # Indexes into `post`; empty if the reply quoted none or all.
    recovered: bool = False  # The post is known only from the reply's copy of it.
    by_user: bool = False  # The mailbox's owner wrote the reply.
