"""HTML's kinds of tags, and whether a page of them is small enough to parse."""

import re
from collections import defaultdict

from iqe.core.mail import limits

PARAGRAPHS = frozenset("p h1 h2 h3 h4 h5 h6 ul ol dl table pre blockquote tr td th".split())  # noqa: SIM905
BLOCKS = PARAGRAPHS | frozenset(
    "div li dt dd center section article header footer aside nav main address figure"  # noqa: SIM905
    " figcaption caption form fieldset legend details summary hr".split()
)
_NOT_NESTING = frozenset(
    "br hr img meta link input col area base wbr source p li td th tr dt dd option".split()  # noqa: SIM905
)
_FORMATTING = re.compile(r"a|b|i|u|s|em|strong|font|big|small|tt|code|strike|nobr")
# Inside these, an end tag does not reach a formatting tag that was opened outside.
_WALLS = frozenset(
    "table object marquee applet template select textarea title style script xmp iframe noembed"  # noqa: SIM905
    " noframes".split()
)
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][^\s/>]*+)((?:[^>=]++|=\"[^\"]*+\"|='[^']*+'|=)*+)", re.DOTALL
)
_ATTRIBUTE = re.compile(r"[^\s/=]++(?:=(?:\"[^\"]*+\"|'[^']*+'|\S*+))?")
_HARMLESS_CHARS = 5_000
_CHARS_PER_COPY = 50  # A reopened tag is copied with its attributes.


def check_size(html: str, spent: limits.HtmlSpent) -> None:
    """Refuse before parsing, which takes quadratic time in nesting and in attributes."""
    spent.chars += len(html)
    if spent.chars <= _HARMLESS_CHARS:
        return
    spent.tags += html.count("<")
    limits.enforce(spent.tags, limits.MAX_HTML_TAGS)
    # Of each open element, what it costs to reopen and how many walls stand around it.
    unclosed: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    depth = walls = formatting = 0
    for closing, name, attributes in _TAG.findall(html):
        name = name.lower()
        if len(attributes) > 2 * limits.MAX_HTML_ATTRIBUTES:
            limits.enforce(len(_ATTRIBUTE.findall(attributes)), limits.MAX_HTML_ATTRIBUTES)
        spent.reopenings += formatting * bool(closing or name in BLOCKS)
        if not name or name in _NOT_NESTING:
            continue
        if unclosed[name] and (closing or name == "a"):  # A link ends the one before it.
            cost, walls_then = unclosed[name].pop()
            formatting -= cost * (walls <= walls_then)
            depth, walls = depth - 1, walls - (name in _WALLS)
        if not closing and not (":" in name and attributes.endswith("/")):
            cost = 1 + len(attributes) // _CHARS_PER_COPY if _FORMATTING.fullmatch(name) else 0
            unclosed[name].append((cost, walls))
            formatting += cost
            depth, walls = depth + 1, walls + (name in _WALLS)
            limits.enforce(depth, limits.MAX_HTML_DEPTH)
    limits.enforce(spent.reopenings, limits.MAX_HTML_REOPENINGS)
