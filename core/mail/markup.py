"""What a person sees of an HTML part, as lines with their depth of quoting."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from iqe.core.mail import limits
from iqe.core.mail.plain import Row, clean, split_marks
from iqe.core.mail.styles import Attributes, Look, Sheet
from iqe.core.mail.tags import BLOCKS, PARAGRAPHS, check_size

_UNSEEN = frozenset(
    "head title style script template noscript svg math iframe object select textarea button"  # noqa: SIM905
    " xml video audio datalist noembed noframes dialog del rt rp -comment".split()
)
_SIGNATURES = (
    "gmail_signature",
    "Signature",
    "ms-outlook-mobile-signature",
    "moz-signature",
    "AppleMailSignature",
)
_WORDS_RULE = "border:none;border-top:solid"  # Outlook draws it above a header block.
# The words of a button or a menu entry.
_LABEL = re.compile(r"[^\s./@。]{1,12}(?: [^\s./@]{1,12}){0,2}")
_LETTER = re.compile(r"\w")
_FENCE = "```"
_LONGEST_LABEL = 30
_SPACES = re.compile(r"[ \t\r\n]+")
_RULE = "________________________________"


def html_rows(html: str, spent: limits.HtmlSpent) -> list[Row]:
    """Lay out the visible text; a quoting element counts as one mark."""
    check_size(html, spent)
    tree = LexborHTMLParser(html)
    layout = _Layout(Sheet(tree, spent))
    if tree.body is not None:
        layout.walk(tree.body)
    return layout.finish()


class _Context(NamedTuple):
    """What an element hands down to those inside it."""

    depth: int
    marks: int
    link: bool
    look: Look


class _Layout:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._rows: list[Row] = []
        self._pieces: list[str] = []
        self._marks = 0
        self._verbatim = False
        self._bullet = ""
        self._worded = False  # The line has more than the labels of links.
        self._written = False  # Some line so far could be a sentence.

    def walk(self, body: LexborNode) -> None:
        # A string on the stack is the tag of a block that ends there.
        stack: list[tuple[LexborNode | str, _Context]] = [(body, _Context(0, 0, False, Look()))]
        while stack:
            node, context = stack.pop()
            if isinstance(node, str):
                self._break(node)
                if node == _FENCE:
                    self._rows.append((context.marks, _FENCE))
            elif (tag := node.tag or "") == "-text":
                if context.look.legible:
                    self._write(node.text_content or "", context)
            elif tag == "br":
                self._end_line(context.marks)
            elif tag not in _UNSEEN and (inner := self._enter(node, tag, context)):
                if tag in BLOCKS:
                    stack.append((self._open_block(node, tag, inner), inner))
                children = list(node.iter(include_text=True))
                stack.extend((child, inner) for child in reversed(children))

    def finish(self) -> list[Row]:
        self._break("div")
        limits.enforce(len(self._rows), limits.MAX_TEXT_LINES)
        lines = [text for _, text in self._rows]
        limits.enforce(sum(map(len, lines)), limits.MAX_TEXT_CHARS)
        limits.enforce(max(map(len, lines), default=0), limits.MAX_LINE_CHARS)
        typed = zip(self._rows, split_marks(lines), strict=True)
        return [(marks + more, text) for (marks, _), (more, text) in typed]

    def _enter(self, node: LexborNode, tag: str, outer: _Context) -> _Context | None:
        """Return the context inside an element, or None if the element is hidden."""
        limits.enforce(outer.depth + 1, limits.MAX_HTML_DEPTH)
        attributes = node.attributes
        if not (entered := self._sheet.enter(tag, attributes, outer.look)):
            return None
        look, style = entered
        if tag == "pre":
            look = look._replace(preformatted=True)
        marks = outer.marks + (tag == "blockquote" and _is_quote(attributes, style))
        marks += "yahoo_quoted" in (attributes.get("class") or "")
        # People type inside a signature's box, so it counts only below some text.
        signature = attributes.get("class") in _SIGNATURES or attributes.get("id") in _SIGNATURES
        if signature and self._written and not marks:
            self._break("div")
            self._rows.append((0, "-- "))
        elif tag == "div" and style.startswith(_WORDS_RULE):
            self._break("div")
            self._rows.append((marks, _RULE))
        link = outer.link or (tag == "a" and "href" in attributes)
        return _Context(outer.depth + 1, marks, link, look)

    def _open_block(self, node: LexborNode, tag: str, context: _Context) -> str:
        """Start a block, and return the tag that says how it ends."""
        if tag == "p" and "mso" in (node.attributes.get("class") or "").lower():
            tag = "div"  # Word makes a paragraph of every line.
        self._break(tag)
        if tag == "hr":
            self._rows.append((context.marks, _RULE))
        elif tag == "li":
            self._bullet = "* "
        elif tag == "pre" and node.child is not None and node.child.tag == "code":
            self._rows.append((context.marks, _FENCE))
            return _FENCE
        return tag

    def _write(self, text: str, context: _Context) -> None:
        if not self._pieces and not context.look.preformatted and not text.strip(" \t\r\n"):
            return
        first, *rest = text.split("\n") if context.look.preformatted else [text]
        limits.enforce(len(self._rows) + len(rest), limits.MAX_TEXT_LINES)
        self._marks, self._verbatim = context.marks, context.look.preformatted
        if not self._worded and _LETTER.search(text):
            self._worded = not (context.link and _LABEL.fullmatch(text.strip()))
        if first:
            self._pieces.append(first)
        for line in rest:
            self._end_line(context.marks)
            self._verbatim = self._worded = True
            if line:
                self._pieces.append(line)

    def _end_line(self, marks: int) -> None:
        text = "".join(self._pieces)
        if not self._verbatim:
            text = _SPACES.sub(" ", text).lstrip(" ")
        text = clean(text).replace("\n", " ")
        menu = not self._worded and _LETTER.search(text)
        self._worded = False
        self._written = self._written or text.count(" ") > 3
        if menu or not text.strip(" \u200c\u200d\u2007\u2800"):
            text = ""
            self._bullet = "" if menu else self._bullet
        elif self._bullet:
            text, self._bullet = self._bullet + text, ""
        self._rows.append((marks, text))
        self._pieces.clear()

    def _break(self, tag: str) -> None:
        if self._pieces:
            if tag in ("td", "th") and sum(map(len, self._pieces)) < _LONGEST_LABEL:
                self._pieces.append(" ")  # A short cell labels the next one.
                return
            self._end_line(self._marks)
        if tag in ("tr", "td", "th") and self._rows and ": " in self._rows[-1][1][:_LONGEST_LABEL]:
            return  # Header fields in a table stay together.
        if tag in PARAGRAPHS and self._rows and self._rows[-1][1]:
            self._rows.append((self._rows[-1][0], ""))


def _is_quote(attributes: Attributes, style: str) -> bool:
    """Gmail and Apple Mail also indent the author's own text with a borderless blockquote."""
    cited = attributes.get("type") == "cite" or "quote" in (attributes.get("class") or "")
    indented = "border:none" in style and "border-left" not in style
    return cited or not indented
