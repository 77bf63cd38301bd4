"""A message's MIME tree, cut down to the headers and the text that a reader needs."""

import codecs
import email.message
import re
from collections.abc import Iterator
from email.feedparser import BytesFeedParser
from itertools import count
from typing import cast

from iqe.core.mail import limits
from iqe.core.mail.charsets import decode

KEPT_HEADERS = frozenset(
    """
    message-id in-reply-to references thread-index thread-topic from sender reply-to to cc date
    subject return-path list-id list-post list-unsubscribe mailing-list x-mailing-list x-beenthere
    precedence auto-submitted x-autoreply x-autorespond x-failed-recipients feedback-id x-mailer
    user-agent content-language mime-version content-type content-transfer-encoding
    content-disposition x-iqe-refused
    """.split()  # noqa: SIM905
)
# Parsing a header's parameters or addresses takes more than linear time.
LONGEST_HEADER = 2_000
_LISTING_HEADERS = frozenset({"references", "to", "cc"})
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_ENVELOPE = re.compile(rb"\s*+(?:>?From (?![ \t]*+:)[^\n]*+\n)?")
_FIELD = re.compile(rb"^([!-9;-~]++)[ \t]*+:", re.MULTILINE)
_WHOLE_FIELD = re.compile(r"([!-9;-~]*+):[ \t]*+(.*+(?:\n[ \t].*+)*+)\n?")
_MAIL_FIELDS = frozenset(
    b"from to date subject message-id received return-path delivered-to mime-version content-type"
    b" dkim-signature x-mozilla-status".split()
)
# Programs write these labels without looking at the text, so w3lib does better without them.
_DEFAULT_CHARSETS = ("us-ascii", "utf-8")
_FEED_BYTES = 2**16


class Part(email.message.Message):
    """A MIME part that holds only the needed headers, and refuses to grow past the limits."""

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, str] = {}  # As sent, by lower-case name.
        self._content_type = ""
        self._depth = 0
        self._numbers = count(1)

    def set_raw(self, name: str, value: str) -> None:
        key = name.lower()
        if key in KEPT_HEADERS and key not in self.fields:
            self.fields[key] = (
                value if key in _LISTING_HEADERS else value[:LONGEST_HEADER]
            ).strip()
            super().set_raw(name, self.fields[key])

    def get_content_type(self) -> str:
        """The parser and the reader ask many times, and the header never changes."""
        if "content-type" not in self.fields:
            return self.get_default_type()
        self._content_type = self._content_type or super().get_content_type()
        return self._content_type

    def attach(self, payload: "email.message.Message | str") -> None:
        child = cast("Part", payload)
        child._depth, child._numbers = self._depth + 1, self._numbers
        limits.enforce(child._depth, limits.MAX_MIME_DEPTH)
        limits.enforce(next(self._numbers), limits.MAX_MIME_PARTS)
        super().attach(child)

    @property
    def children(self) -> list["Part"]:
        return cast("list[Part]", self.get_payload()) if self.is_multipart() else []

    @property
    def sent_text(self) -> str:
        """A leaf's body as sent; `get_payload` would apply the charset label to it."""
        return cast("str", vars(self)["_payload"] or "")

    def text(self) -> str:
        """Return a leaf's decoded text."""
        labelled = "charset" in self.fields.get("content-type", "").lower()
        charset = self.get_content_charset() if labelled else None
        if charset in _DEFAULT_CHARSETS and self.get_content_subtype() != "html":
            charset = None
        if "content-transfer-encoding" not in self.fields:
            return decode(self.sent_text.encode("ascii", "surrogateescape"), charset)
        return decode(cast("bytes", self.get_payload(decode=True)), charset)


def normalize(raw: bytes) -> bytes:
    """Undo what saving does to a message: a byte order mark, line ends, an mbox envelope."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raw = raw.decode("utf-16", "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8)
    if b"\r" in raw:
        raw = raw.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    envelope = _ENVELOPE.match(raw)
    return raw[envelope.end() :] if envelope else raw


def opens_message(raw: bytes) -> bool:
    """Say whether normalized bytes start with a block of mail headers."""
    if not _FIELD.match(raw):
        return False
    head = raw[: _head_length(raw)]
    return any(
        field[1].lower() in _MAIL_FIELDS or field[1].lower().startswith((b"x-", b"arc-"))
        for field in _FIELD.finditer(head)
    )


def parse_head(raw: bytes) -> Part:
    """Parse the top headers alone."""
    text = raw[: min(_head_length(raw), limits.MAX_HEADER_BYTES)].decode("ascii", "surrogateescape")
    head, end = Part(), 0
    while field := _WHOLE_FIELD.match(text, end):
        head.set_raw(field[1], field[2])
        end = field.end()
    head.set_payload(text[end:])  # A stray line, and all below it.
    return head


def parse_body(raw: bytes, head: Part) -> Part:
    """Return the whole tree without its attachments; `head` is from `parse_head`."""
    length = _head_length(raw)
    limits.enforce(length, limits.MAX_HEADER_BYTES)
    limits.enforce(raw.count(b"\n"), limits.MAX_MESSAGE_LINES)
    if head.get_content_maintype() in ("multipart", "message") or head.sent_text:
        root = _parse_whole(raw)
    else:  # One part: spare the parser its walk through every line.
        root = head
        root.set_payload(raw[length + 1 :].decode("ascii", "surrogateescape"))
    if not _prune(root, is_root=True):
        root.set_payload("")
    limits.enforce(sum(len(leaf.sent_text) for leaf in _leaves(root)), limits.MAX_TEXT_BYTES)
    return root


def is_encrypted(part: Part) -> bool:
    """Say whether the part is PGP/MIME or S/MIME ciphertext."""
    signed = str(part.get_param("smime-type", "")).lower() == "signed-data"
    return part.get_content_type() in _ENCRYPTED and not signed


def is_text(leaf: Part, is_root: bool) -> bool:
    """Say by its headers whether the reader needs a leaf's body."""
    is_readable = leaf.get_content_type() in ("text/plain", "text/html")
    return is_readable and (is_root or not _is_attached(leaf))


def serialize(part: Part) -> bytes:
    """Write a tree so that parsing gives it back; `email`'s generator would refold headers."""
    return _written(part).encode("ascii", "surrogateescape")


def _written(part: Part) -> str:
    head = "".join(f"{name.title()}: {value}\n" for name, value in part.fields.items())
    if not part.is_multipart():
        return f"{head}\n{part.sent_text}"
    if part.get_content_maintype() == "message":
        return f"{head}\n{_written(part.children[0])}"
    boundary = f"--{part.get_boundary()}"
    body = "".join(f"{boundary}\n{_written(child)}\n" for child in part.children)
    return f"{head}\n{body}{boundary}--\n"


def _head_length(raw: bytes) -> int:
    return raw.find(b"\n\n") + 1 or len(raw)


def _parse_whole(raw: bytes) -> Part:
    """Feeding in pieces spares a second copy of the message."""
    parser = BytesFeedParser(Part)
    for start in range(0, len(raw), _FEED_BYTES):
        parser.feed(raw[start : start + _FEED_BYTES])
    return parser.close()


def _prune(part: Part, is_root: bool = False) -> bool:
    """Drop the attachments below `part`; say whether anything of it is to be kept."""
    content_type = part.get_content_type()
    if content_type in _ENCRYPTED:
        part.set_payload("")
        return True
    if part.is_multipart():
        if content_type.startswith("message/") and content_type != "message/rfc822":
            return False
        part.set_payload([child for child in part.children if _prune(child)])
        return bool(part.children)
    if content_type.startswith("multipart/"):  # Its boundary never came: text under a wrong label.
        part.set_payload(part.sent_text.rstrip("\n"))
        return is_root or not _is_attached(part)
    return is_text(part, is_root)


def _is_attached(part: Part) -> bool:
    disposition = part.get_content_disposition()
    return disposition == "attachment" or (disposition is None and bool(part.get_param("name")))


def _leaves(part: Part) -> Iterator[Part]:
    return (leaf for leaf in cast("Iterator[Part]", part.walk()) if not leaf.is_multipart())
