"""Read a message: from its bytes to its headers, its lines' zones and its own sentences."""

import hashlib
from collections.abc import Sequence
from itertools import repeat

from iqe.core.mail import limits, mime
from iqe.core.mail.body import Texts, identifying_text, read_body
from iqe.core.mail.headers import identify, read_headers
from iqe.core.mail.history import author_in, find_history
from iqe.core.mail.limits import RefusedError
from iqe.core.mail.message import Kind, Line, Message, Reading, Reason, Sentence, Zone
from iqe.core.mail.sentences import find_sentences
from iqe.core.mail.technical import mark_prompts
from iqe.core.mail.zones import refine

# Stands, in what is kept of a message, for a body that could not be taken apart.
_REFUSED = "x-iqe-refused"
_DEEPEST_FORWARD = 5


def read_message(raw: bytes) -> Reading:
    """Read any bytes. What cannot be read has a reason in place of sentences."""
    return _read(_parse(raw))


def read_and_keep(raw: bytes) -> tuple[Reading, bytes]:
    """Also return a message without attachments and needless headers that reads the same."""
    root = _parse(raw)
    return _read(root), mime.serialize(root)


def looks_like_mail(head: bytes) -> bool:
    """Say whether the first few kilobytes of a file open a message."""
    return mime.opens_message(mime.normalize(head))


def recover_post(reading: Reading) -> tuple[Sentence, ...]:
    """Return the own prose of the message that a reply answers, from the reply's copy of it."""
    try:
        return _prose_at(reading.lines, 1, Zone.QUOTE)
    except RefusedError:
        return ()


def _parse(raw: bytes) -> mime.Part:
    oversize = len(raw) > limits.MAX_MESSAGE_BYTES
    raw = mime.normalize(raw[: limits.MAX_HEADER_BYTES] if oversize else raw)
    if not mime.opens_message(raw):
        digest = hashlib.sha256(raw.rstrip()).hexdigest()
        return _refuse(mime.Part(), f"{Reason.UNREADABLE}; {digest}")
    head = mime.parse_head(raw)
    if oversize:
        return _refuse(head, Reason.TOO_LARGE)
    try:
        return mime.parse_body(raw, head)
    except RefusedError as refusal:
        return _refuse(head, refusal.reason)
    except Exception:  # noqa: BLE001 - One bad message never stops the rest.
        return _refuse(head, Reason.UNREADABLE)


def _refuse(head: mime.Part, why: str) -> mime.Part:
    head.set_payload("")
    head.set_raw("mime-version", "1.0")  # So that it has a mail header, whatever else it lacks.
    head.set_raw(_REFUSED, why)
    return head


def _read(root: mime.Part) -> Reading:
    message, text = Message(), root.fields.get(_REFUSED, "")
    try:
        message = read_headers(root)
        if text:
            raise RefusedError(Reason(text.partition(";")[0]))
        texts = Texts()
        text = identifying_text(root, texts)
        return _read_text(identify(message, text), message, root, texts)
    except RefusedError as refusal:
        reason = refusal.reason
    except Exception:  # noqa: BLE001 - One bad message never stops the rest.
        reason = Reason.UNREADABLE
    return Reading(identify(message, text), message, reason=reason)


def _read_text(identity: str, message: Message, root: mime.Part, decoded: Texts) -> Reading:
    body = read_body(root, decoded, prefer_html=message.kind is Kind.NEWSLETTER)
    texts = [text for _, text in body.rows]
    zones, depths = find_history(body.rows, message.subject)
    if not message.ancestors and Zone.QUOTE in zones and Zone.ATTRIBUTION not in zones:
        mark_prompts(texts, zones, depths)
    refine(texts, zones, message.sender_name or message.sender.partition("@")[0], message.kind)
    own = find_sentences(texts, zones)
    # Twice as fast as calling Line, and a reply may quote hundreds of lines.
    lines = tuple(map(tuple.__new__, repeat(Line), zip(texts, zones, depths, strict=True)))
    forwarded = _forwarded_prose(lines) if Zone.FORWARDED in zones else ()
    if body.enclosed and not forwarded and message.kind is not Kind.BOUNCE:
        inner = _read_text(identity, read_headers(body.enclosed[0]), body.enclosed[0], decoded)
        lines += tuple(
            Line(line.text, Zone.FORWARDED if line.text.strip() else Zone.EMPTY, line.depth + 1)
            for line in inner.lines
        )
        forwarded = tuple(
            Sentence(s.text, s.paragraph, s.after_quote, s.listed, True) for s in inner.sentences
        )
    if own or forwarded:
        return Reading(identity, message, lines, own or forwarded, forwarded if own else ())
    if body.encrypted:
        return Reading(identity, message, lines, reason=Reason.ENCRYPTED)
    written = not {Zone.PROSE, Zone.GREETING, Zone.SIGN_OFF}.isdisjoint(zones)
    return Reading(identity, message, lines, reason=Reason.TOO_SHORT if written else Reason.NO_TEXT)


def _forwarded_prose(lines: Sequence[Line]) -> tuple[Sentence, ...]:
    """A forward may hold a bare forward in turn: take the first message that says something."""
    found = (_prose_at(lines, depth, Zone.FORWARDED) for depth in range(1, _DEEPEST_FORWARD + 1))
    return next(filter(None, found), ())


def _prose_at(lines: Sequence[Line], depth: int, zone: Zone) -> tuple[Sentence, ...]:
    """Read the lines of an earlier message as if they were a message of their own."""
    texts, zones = [], []
    for line in lines:
        texts.append(line.text)
        if line.depth == depth and line.zone is zone:
            zones.append(Zone.PROSE)
        elif line.depth > depth and line.zone is not Zone.EMPTY:
            zones.append(Zone.QUOTE)
        else:
            zones.append(Zone.EMPTY)
    heading = [line.text for line in lines if line.depth == depth and line.zone is Zone.ATTRIBUTION]
    refine(texts, zones, author_in(heading), Kind.CONVERSATION)
    return find_sentences(texts, zones, forwarded=zone is Zone.FORWARDED)
