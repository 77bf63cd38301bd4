"""Which text of an HTML part its styles hide."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from iqe.core.mail import limits

Attributes = dict[str, str | None]

_HIDING = re.compile(
    r"(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|mso-hide:all"
    r"|opacity:(?:0++(?:\.0*+)?|\.0++)(?![.\d])|(?:(?:margin-)?left|top|text-indent):-\d{3}"
    r"|clip:rect\((?:[01](?:px)?,?){4}\)|transform:scale[xy]?\(0\))"
)
_FLAT = re.compile(r"(?:^|;)(?:max-)?(?:height|width):[01](?:px|pt|em)?(?:[;!]|$)")
_FONT_SIZE = re.compile(r"(?:^|;)font(?:-size:|:(?=0(?:px)?/))([\d.]*+)([a-z%]*+)")
_COLOUR = re.compile(r"(?:^|;)color:([^;!]++)")
_BACKGROUND = re.compile(r"(?:^|;)background(?:-color|-image)?:([^;!]++)")
_CLIPPING = re.compile(r"overflow(?:-y)?:hidden")
_HEX = re.compile(r"#([0-9a-f]{6}|[0-9a-f]{3})(?:none)?")
_RGB = re.compile(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(?:,([\d.]++))?\)")
_NAMED_COLOURS = {"white": "#ffffff", "black": "#000000"}
_FAINTEST = 8  # Of 255: a smaller difference from the background cannot be read.
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_ON_ANY_SCREEN = re.compile(r"@media (?:only )?(?:screen|all) ?\{", re.IGNORECASE)
_NAME = re.compile(r"[.#]?[\w-]++|\[[\w-]++\]")
_STEP = re.compile(f"(?:{_NAME.pattern})++")
_MOST_COMPOUND_RULES = 50
_MOST_STEPS = 5
_MOST_NAMES = 20
_LONGEST_RULE = 500


class Look(NamedTuple):
    """What an element's style hands down to those inside it."""

    tiny: bool = False
    colour: str = "#000000"
    background: str = "#ffffff"
    preformatted: bool = False
    scopes: frozenset[str] = frozenset()  # The names around it that some rule asks for.

    @property
    def legible(self) -> bool:
        return not self.tiny and _stands_out(self.colour, self.background)

    def styled(self, style: str) -> "Look":
        tiny, colour, background = self.tiny, self.colour, self.background
        if size := _FONT_SIZE.search(style):
            number = size[1].rstrip("0").rstrip(".") if "." in size[1] else size[1]
            if size[2] in ("em", "%"):
                tiny = tiny or (bool(size[1]) and number in ("", "0"))
            else:
                least = ("", "0") if size[2] == "rem" else ("", "0", "1")
                tiny = bool(size[1]) and number in least
        if colours := _COLOUR.findall(style):
            colour = _colour(colours[-1])
        backgrounds = list(map(_colour, _BACKGROUND.findall(style)[-1:]))
        if backgrounds and backgrounds[-1] not in ("transparent", "none", "inherit", "initial"):
            background = backgrounds[-1]
        preformatted = self.preformatted or "white-space:pre" in style
        return Look(tiny, colour, background, preformatted, self.scopes)


class Sheet:
    """A page's style rules, matched in linear time, which a full selector engine does not keep."""

    def __init__(self, tree: LexborHTMLParser, spent: limits.HtmlSpent) -> None:
        self._styles: dict[str, str] = {}  # By tag, ".class" or "#id".
        # The names that hide an element that has them all, and those that must stand around it.
        self._hiding: list[tuple[frozenset[str], frozenset[str]]] = []
        sheets = [sheet.text().replace("<!--", "") for sheet in tree.css("style")]
        spent.rules += sum(sheet.count("}") + sheet.count(",") for sheet in sheets)
        limits.enforce(spent.rules, limits.MAX_STYLE_RULES)
        for sheet in sheets:
            css = _ON_ANY_SCREEN.sub("", _COMMENT.sub("", sheet))
            nesting = 0
            for rule in css.split("}"):
                pieces = rule.split("{")
                if nesting == 0 and len(pieces) == 2:
                    self._add(pieces[0].lower(), _squeezed(pieces[1])[:_LONGEST_RULE])
                nesting = max(nesting + len(pieces) - 2, 0)
        self._scopes = frozenset().union(*(scope for _, scope in self._hiding))

    def enter(self, tag: str, attributes: Attributes, outer: Look) -> tuple[Look, str] | None:
        """Return the look inside an element and its own style, or None if it is hidden."""
        names = _names(tag, attributes) if self._styles or self._hiding else []
        if not (attributes or names):
            return outer, ""
        style = self._style(attributes, names)
        if "hidden" in attributes or _HIDING.search(style):
            return None
        if "overflow" in style and _CLIPPING.search(style) and _FLAT.search(style):
            return None
        if self._hiding:
            own = frozenset(names)
            if any(step <= own and scope <= outer.scopes for step, scope in self._hiding):
                return None
            if opened := (self._scopes & own) - outer.scopes:
                outer = outer._replace(scopes=outer.scopes | opened)
        return outer.styled(style) if style else outer, style

    def _add(self, selectors: str, declarations: str) -> None:
        hides = _HIDING.search(declarations)
        # A tag's colour or size is mostly overruled by some rule that is not applied here.
        backgrounds = ";".join(f"background:{value}" for value in _BACKGROUND.findall(declarations))
        for selector in selectors.split(","):
            steps = selector.replace(">", " ").split()
            if not 0 < len(steps) <= _MOST_STEPS or not all(map(_STEP.fullmatch, steps)):
                continue
            *around, names = map(_NAME.findall, steps)
            named = [name for name in names if name[0] in ".#["]
            if not around and len(named) == 1:
                self._extend(named[0], declarations)
            elif hides and len(self._hiding) < _MOST_COMPOUND_RULES:
                scope = frozenset().union(*around) - {"html"}
                if len(scope) <= _MOST_NAMES:
                    self._hiding.append((frozenset(names), scope))
            elif backgrounds and not (around or named):
                self._extend(names[0], backgrounds)

    def _extend(self, name: str, declarations: str) -> None:
        self._styles[name] = f"{self._styles.get(name, '')[-_LONGEST_RULE:]};{declarations}"

    def _style(self, attributes: Attributes, names: list[str]) -> str:
        styles = []
        if background := attributes.get("bgcolor") or attributes.get("background"):
            styles.append(_squeezed(f"background:{background}"))
        if colour := attributes.get("color"):
            styles.append(_squeezed(f"color:{colour}"))
        if ruled := ";".join(filter(None, map(self._styles.get, names))):
            styles.append(ruled[-2 * _LONGEST_RULE :])
        if inline := attributes.get("style"):
            styles.append(_squeezed(_COMMENT.sub("", inline)))
        return ";".join(styles)


def _names(tag: str, attributes: Attributes) -> list[str]:
    """Return what a selector can say of an element, the least specific first."""
    classes = (attributes.get("class") or "").lower().split()[:_MOST_NAMES]
    return [
        tag,
        *(f"[{name}]" for name in attributes),
        *(f".{name}" for name in classes),
        f"#{(attributes.get('id') or '').lower()}",
    ]


def _squeezed(css: str) -> str:
    return "".join(css.lower().split())


def _colour(value: str) -> str:
    """Spell a colour in one way, so that text can be compared with its background."""
    if digits := _HEX.fullmatch(value):
        return "#" + "".join(digit * (6 // len(digits[1])) for digit in digits[1])
    if rgb := _RGB.fullmatch(value):
        if rgb[4] and not rgb[4].strip("0."):
            return "transparent"
        if rgb[4] in (None, "1"):
            return "#" + "".join(f"{min(int(part), 255):02x}" for part in rgb.groups()[:3])
    return _NAMED_COLOURS.get(value, value[:_LONGEST_RULE])


@lru_cache(maxsize=64)
def _stands_out(colour: str, background: str) -> bool:
    if _HEX.fullmatch(colour) and _HEX.fullmatch(background):
        channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(background[1:]), strict=True)
        return any(abs(ink - paper) >= _FAINTEST for ink, paper in channels)
    return colour not in (background, "transparent")
