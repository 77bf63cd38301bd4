"""Choose among a message's text parts, and make one run of lines of them."""

import re
from dataclasses import dataclass, field

from iqe.core.mail import limits
from iqe.core.mail.markup import html_rows
from iqe.core.mail.mime import Part, is_encrypted
from iqe.core.mail.plain import Row, plain_rows

_HTML = "text/html"
_LONGEST_STUB = 600
_STUB = re.compile(
    r"html|https?://|browser|navigat|navega|браузер|浏览器|ブラウザ|plain.text"
    r"|e-?mail (?:client|program)",
    re.IGNORECASE,
)
_ARMOUR = "-----BEGIN PGP MESSAGE-----"


@dataclass(slots=True)
class Body:
    """The text of one message."""

    rows: list[Row] = field(default_factory=list)
    enclosed: list[Part] = field(default_factory=list)  # Messages forwarded as attachments.
    encrypted: bool = False


class Texts(dict[int, str]):
    """Decodes each part once, and keeps count of the HTML that the message has had laid out."""

    def __init__(self) -> None:
        self.spent = limits.HtmlSpent()

    def of(self, part: Part) -> str:
        if id(part) not in self:
            self[id(part)] = part.text()
        return self[id(part)]


def identifying_text(part: Part, texts: Texts) -> str:
    """Return the message's own text parts, of alternatives the first. This must never change."""
    if part.get_content_maintype() == "message":
        return ""
    if not part.is_multipart():
        return texts.of(part)
    alternative = part.get_content_subtype() == "alternative"
    children = part.children[:1] if alternative else part.children
    return "".join(identifying_text(child, texts) for child in children)


def read_body(part: Part, texts: Texts, prefer_html: bool = False) -> Body:
    """Gather the lines of the parts that a mail client would show."""
    content_type = part.get_content_type()
    if not part.is_multipart():
        if content_type == _HTML:
            return Body(html_rows(texts.of(part), texts.spent))
        if not part.sent_text:
            return Body(encrypted=is_encrypted(part))
        text = texts.of(part)
        flowed = "flowed" in part.fields.get("content-type", "").lower()
        delsp = flowed and str(part.get_param("delsp", "")).lower() == "yes"
        return Body(plain_rows(text, flowed, delsp), encrypted=_ARMOUR in text)
    if content_type == "message/rfc822":
        return Body(enclosed=part.children)
    if content_type == "multipart/alternative":
        return _best_alternative(part.children, texts, prefer_html)
    whole = Body()
    for child in part.children:
        body = read_body(child, texts, prefer_html)
        whole.rows += [(0, ""), *body.rows] if whole.rows and body.rows else body.rows
        whole.enclosed += body.enclosed
        whole.encrypted |= body.encrypted
        limits.enforce(len(whole.rows), limits.MAX_TEXT_LINES)
    return whole


def _best_alternative(parts: list[Part], texts: Texts, prefer_html: bool) -> Body:
    """Plain text is cheaper and has the surer quote marks, unless it is a stub."""
    if len(parts) == 1:
        return read_body(parts[0], texts, prefer_html)
    plain = next((part for part in parts if part.get_content_type() == "text/plain"), parts[0])
    rich = next(part for part in reversed(parts) if part is not plain)
    if prefer_html:
        body = read_body(rich, texts, prefer_html)
        return body if _length(body) else read_body(plain, texts)
    body = read_body(plain, texts)
    length = _length(body)
    if length > _LONGEST_STUB:
        return body
    points_away = any(_STUB.search(text) for _, text in body.rows)
    if not points_away and length > _LONGEST_STUB / 3:
        return body
    other = read_body(rich, texts)
    return other if _length(other) > (0 if points_away else 2 * length) else body


def _length(body: Body) -> int:
    return sum(len(text.strip()) for _, text in body.rows)
