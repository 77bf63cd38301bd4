"""A large message put together from its headers and its text, with empty attachments.

The reader drops attachments anyway, so this reads as the whole message does, identity included.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from iqe.core.mail import limits, mime

SECTIONS_AT_ONCE = 100

Fetch = Callable[[Sequence[str]], dict[str, bytes]]  # Gives those of the sections that it can.


class OddStructureError(Exception):
    """The server sees the message otherwise than the reader would, so it is needed whole."""


@dataclass(frozen=True)
class Node:
    """A MIME part, as the sections that hold its headers and, in a leaf, its body."""

    head: str
    body: str = ""
    size: int = 0
    children: tuple["Node", ...] = ()
    is_message: bool = False

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def without_attachments(structure: Any, size: int, fetch: Fetch) -> bytes:
    """`structure` is the message's BODYSTRUCTURE, and `size` its RFC822.SIZE."""
    try:
        root = _node(structure, "HEADER", "", is_top=True)
    except (IndexError, TypeError, ValueError, AttributeError, RecursionError):
        raise OddStructureError from None
    nodes = list(root.walk())
    if len(nodes) > limits.MAX_MIME_PARTS or 2 * sum(node.size for node in nodes) < size:
        raise OddStructureError
    heads = _fetch_all(fetch, [node.head for node in nodes])
    heads = {section: mime.normalize(head).rstrip(b"\n") for section, head in heads.items()}
    parts = {section: mime.parse_head(head + b"\n") for section, head in heads.items()}
    texts = [n for n in nodes if n.size and mime.is_text(parts[n.head], is_root=n is root)]
    if sum(node.size for node in texts) > limits.MAX_MESSAGE_BYTES:
        raise OddStructureError
    bodies = _fetch_all(fetch, [node.body for node in texts])

    def written(node: Node) -> bytes:
        part = parts[node.head]
        head = heads[node.head] + b"\n\n" if heads[node.head] else b"\n"
        if node.is_message:
            return head + written(node.children[0])
        if not node.children:
            is_container = part.get_content_type() == "message/rfc822"
            if is_container or part.get_content_maintype() == "multipart":
                raise OddStructureError
            return head + bodies.get(node.body, b"")
        if not (boundary := part.get_boundary()) or not boundary.isascii():
            raise OddStructureError
        line = b"--" + boundary.encode()
        # The line end before a boundary is the boundary's, and must not merge with a lone CR.
        body = b"".join(b"%b\n%b\r\n" % (line, written(child)) for child in node.children)
        return b"%b%b%b--\n" % (head, body, line)

    return written(root)


def _node(structure: Any, head: str, number: str, *, is_top: bool = False) -> Node:
    """`is_top` is set for the body of a message, whose number is that of the message."""
    prefix = f"{number}." if number else ""
    if isinstance(structure[0], (list, tuple)):
        # IMAPClient gathers the parts in a list, but not within an enclosed message.
        is_gathered = isinstance(structure[0], list)
        parts = structure[0] if is_gathered else takewhile(_is_part, structure)
        children = (
            _node(part, f"{prefix}{at}.MIME", f"{prefix}{at}") for at, part in enumerate(parts, 1)
        )
        return Node(head, children=tuple(children))
    own = f"{prefix}1" if is_top else number
    if (structure[0].lower(), structure[1].lower()) == (b"message", b"rfc822"):
        enclosed = _node(structure[8], f"{own}.HEADER", own, is_top=True)
        return Node(head, children=(enclosed,), is_message=True)
    return Node(head, own, int(structure[6]))


def _is_part(field: object) -> bool:
    return isinstance(field, tuple)


def _fetch_all(fetch: Fetch, sections: list[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for start in range(0, len(sections), SECTIONS_AT_ONCE):
        found |= fetch(sections[start : start + SECTIONS_AT_ONCE])
    if len(found) < len(sections):
        raise OddStructureError
    return found
