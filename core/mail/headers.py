"""A message's headers as a Message, and the hash by which it is known."""

import email.message
import hashlib
import logging
import re
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime
from functools import lru_cache

import mailparser

from iqe.core.mail.charsets import decode
from iqe.core.mail.kinds import find_kind
from iqe.core.mail.message import Message
from iqe.core.mail.mime import Part

# Below this level it logs addresses and file names.
logging.getLogger("mailparser").setLevel(logging.ERROR)

IDENTITY_VERSION = 1
MOST_ANCESTORS = 200
_BRACKETED = re.compile(r"<([^<>]++)>")
# Archives write "ann at example.org (Ann Lee)", with "at" in the list's language.
_DISGUISED = re.compile(r"(\S++) (?:at|en|em|bei|op|a|à|на) ([^\s@.]++\.[^\s@]++)(?: \((.*)\))?")
_COMMENTED = re.compile(r"([^<>()\"]++)\((.*)\)")
# The usual forms need no parser, which costs as much as reading the rest of a message.
_PLAIN = re.compile(
    r'(?:"([^"\\<>@]*+)" ?|([\w .-]*+))<([\w.+=-]++@[\w.-]++)>|([\w.+=-]++@[\w.-]++)'
)
_ENCODED_RUN = re.compile(r"(?:=\?[\w.:*-]++\?[bBqQ]\?[ ->@-~]*+\?=(?: (?==\?))?)++", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\s]+")


def read_headers(part: Part) -> Message:
    """Decode the headers that the product needs."""
    fields = part.fields
    sender, sender_name = read_sender(_text(fields.get("from", "")))
    subject = _words(_text(fields.get("subject", "")))
    own = _text(fields.get("message-id", ""))
    message_id = next(iter(_ids(own)), own.strip("<> "))
    return Message(
        message_id=message_id,
        ancestors=_ancestors(fields, message_id),
        sender=sender,
        sender_name=sender_name,
        subject=subject,
        date=_date(fields.get("date", "")),
        kind=find_kind(fields, sender, subject),
    )


def identify(message: Message, text: str) -> str:
    """Hash a message so that no store's line ends, padding or ">From " escapes matter."""
    date = message.date.isoformat() if message.date else ""
    claims = "\0".join((message.message_id, message.sender, date, message.subject, text))
    digest = hashlib.sha256(claims.encode(errors="replace").translate(None, b" \t\r\n>"))
    return f"{IDENTITY_VERSION}:{digest.hexdigest()[:32]}"


def _text(value: str) -> str:
    if not value.isascii():
        value = decode(value.encode("ascii", "surrogateescape"))
    return " ".join(value.split())


@lru_cache(maxsize=4096)
def read_sender(origin: str) -> tuple[str, str]:
    """Return the address and the name in a From header."""
    address = name = ""
    if disguised := _DISGUISED.fullmatch(origin):
        address, name = f"{disguised[1]}@{disguised[2]}", disguised[3] or ""
    elif commented := _COMMENTED.fullmatch(origin):
        address, name = commented[1].replace(" ", ""), commented[2]
    elif plain := _PLAIN.fullmatch(origin):
        address, name = plain[3] or plain[4], plain[1] or plain[2] or ""
    elif origin:
        head = email.message.Message()
        head["From"] = origin
        name, address = next(iter(mailparser.MailParser(head).from_), ("", ""))
        address = address or next(iter(_ids(origin)), origin)
    return _printable(address).lower(), _words(name)


def _words(value: str) -> str:
    """Decode RFC 2047 words, with the charset labels that a body may have."""
    if "=?" in value:
        value = _ENCODED_RUN.sub(_decode_run, value)
    return _printable(value)


def _decode_run(run: re.Match[str]) -> str:
    try:
        chunks = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    return "".join(
        decode(chunk, charset) if isinstance(chunk, bytes) else chunk for chunk, charset in chunks
    )


def _printable(value: str) -> str:
    return value.strip() if value.isprintable() else _CONTROLS.sub(" ", value).strip()


def _ids(value: str) -> list[str]:
    return [found.replace(" ", "") for found in _BRACKETED.findall(value)]


def _ancestors(fields: dict[str, str], own_id: str) -> tuple[str, ...]:
    references = _ids(_text(fields.get("references", "")))
    answered = _text(fields.get("in-reply-to", ""))
    parents = _ids(answered) or ([answered] if "@" in answered and " " not in answered else [])
    # Old clients put the author's address beside the id, so References decides between several.
    if len(parents) == 1 or not references:
        references += parents[:1]
    nearest_first = [name for name in dict.fromkeys(reversed(references)) if name != own_id]
    return tuple(reversed(nearest_first[:MOST_ANCESTORS]))


def _date(value: str) -> datetime | None:
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        try:
            date = parse(value)
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
        except (ValueError, OverflowError, IndexError):
            continue
    return None
