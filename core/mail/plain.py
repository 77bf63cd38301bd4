"""Plain text as lines, each with the number of its quote marks."""

import re
import unicodedata
from collections import Counter
from itertools import compress, count
from operator import gt

from iqe.core.mail import limits

# A line's count of quote marks, and its text without them.
Row = tuple[int, str]

_MARKS = re.compile(r"[ \t]{0,8}>(?:[ \t]{0,3}>)*+ ?")
# Supercite puts the author's name before the mark; some Unix and Japanese clients use others.
_OTHER_MARK = re.compile(
    r" {0,4}+(?:(?P<name>[A-Z][A-Za-z]{1,11})>(?: |$)|＞ ?"
    r"|\|(?: ?[|>]){0,9}+(?![-_=+\\/]|[^|]*+\|(?: *+$|[^|]*+\|)) ?)"  # No table, and no drawing.
)
# Some phones write their plain part without the line ends around what they add.
_RUN_ON = re.compile(
    r"(-{8} [^-]{4,30} -{8})(?=\w)|(?<=[.!?a-z])(Sent from my )(?=[A-Zi])|(> wrote:)  ++(?=\S)"
)
# Apart, each starts with fixed text, which is found fast.
_RUN_ON_HINTS = tuple(
    map(re.compile, (r" --------\w", r"Sent from my (?<=\SSent from my )", r"> wrote:  ++\S"))
)
_SUPERCITE_MARKS = 5
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffc]"
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+[A-Za-z]")
_ACCENT_PILE = re.compile(r"[^\x00-\u02ff][^\w\x00-\u02ff\u2000-\u20cf\u2100-\u2bff]{100}")
_INVISIBLE_BYTES = bytes(code for code in range(256) if _INVISIBLE.match(chr(code)))
_TYPED = re.compile(
    r"(?:import|from|def|class|for|if|with|print|del|assert|try|while|lambda)\b.*[(:=]"
    r"|import [\w.]+$|from [\w.]+ import |[\w.\[\]]++(?:, \w++)*+ ?(?:<-|[-+*]?=(?!=)) ?\S"
    r"|[\w.]++[(\[]|[-\d.]++ ?[-+*/%<=]|[\[({'\"].*[\])}'\"]$|\w++$"
)
_NAMED_MARK = re.compile(r"> (?<=[A-Za-z]> )")
_LONGEST_COMMAND = 200


def clean(text: str) -> str:
    """Give text plain line ends, and take out what cannot be seen or would drive a terminal."""
    limits.enforce(len(text), limits.MAX_TEXT_CHARS)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    # Most Western mail fits one byte a character, and so has no accents to compose.
    if len(narrow := text.encode("latin-1", "ignore")) == len(text):
        return narrow.translate(None, _INVISIBLE_BYTES).decode("latin-1").replace("\xa0", " ")
    text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u2028", "\n")
    # Putting a long pile of accents in order would take quadratic time.
    return text if _ACCENT_PILE.search(text) else unicodedata.normalize("NFC", text)


def plain_rows(text: str, flowed: bool = False, delsp: bool = False) -> list[Row]:
    """Split text into rows; `flowed` and `delsp` are as in RFC 3676."""
    text = clean(text).rstrip()
    lines = text.split("\n")
    limits.enforce(len(lines) - 1, limits.MAX_TEXT_LINES)
    if len(text) > limits.MAX_LINE_CHARS:
        limits.enforce(max(map(len, lines)), limits.MAX_LINE_CHARS)
    rows = split_marks(lines)
    if "--------" in text or "Sent from my " in text or "> wrote:  " in text:
        rows = _part_run_ons(rows, text)
    if ">>>>> " in text and " writes:" in text:
        _unmark_supercite(rows)
    barred = "|" in text and ("\n|" in text or "\n |" in text)
    if barred or "＞" in text or (">" in text and _NAMED_MARK.search(text)):
        _split_other_marks(rows)
    if flowed:
        rows = _unflow(rows, delsp)
    _adopt_orphans(rows)
    return rows


def split_marks(lines: list[str]) -> list[Row]:
    """Take the quote marks off each line."""
    rows: list[Row] = []
    doubtful: list[int] = []
    for line in lines:
        if ">" not in line:
            rows.append((0, line))
        elif line[:2] == "> " and line[2:3].isalpha():  # Most quoted lines.
            rows.append((1, line[2:]))
        elif line in (">", "> "):
            rows.append((1, ""))
        elif line[:3] == ">> " and line[3:4].isalpha():
            rows.append((2, line[3:]))
        elif marks := _MARKS.match(line):
            prefix = marks[0]
            if prefix in (">>> ", ">"):
                doubtful.append(len(rows))
            rows.append((prefix.count(">"), line[len(prefix) :]))
        else:
            rows.append((0, line))
    for index in doubtful:
        if _is_escape(lines, rows, index):
            rows[index] = (0, lines[index][1:])
        elif _is_prompt(lines, rows, index):
            rows[index] = (0, lines[index])
    return rows


def _split_other_marks(rows: list[Row]) -> None:
    """A rarer mark counts only where it recurs, or where a colon introduces it."""
    found = [
        (index, mark)
        for index, (marks, text) in enumerate(rows)
        if not marks and (mark := _OTHER_MARK.match(text))
    ]
    uses = Counter(mark["name"] for _, mark in found)
    barred = []
    for index, mark in found:
        introduced = any(text.rstrip().endswith(":") for _, text in rows[max(index - 2, 0) : index])
        if uses[mark["name"]] > 1 or introduced or "＞" in mark[0]:
            deeper, text = split_marks([mark.string[mark.end() :]])[0]
            rows[index] = (deeper + max(mark[0].count("|") + mark[0].count(">"), 1), text)
            # Inside a quote, a line with several bars is no table.
            if "|" in mark[0] and index + 1 < len(rows) and rows[index + 1][1].startswith("| "):
                barred.append(index + 1)
    for index in barred:
        if not rows[index][0]:
            deeper, text = split_marks([rows[index][1][2:]])[0]
            rows[index] = (deeper + 1, text)


def _part_run_ons(rows: list[Row], text: str) -> list[Row]:
    def parted(found: re.Match[str]) -> str:
        banner, device, verb = found.groups()
        return f"\n{banner}\n" if banner else f"\n{device}" if device else f"{verb}\n"

    if not any(hint.search(text) for hint in _RUN_ON_HINTS):
        return rows
    rows = [(marks, part) for marks, line in rows for part in _RUN_ON.sub(parted, line).split("\n")]
    limits.enforce(len(rows) - 1, limits.MAX_TEXT_LINES)
    return rows


def _unmark_supercite(rows: list[Row]) -> None:
    """Supercite decorates its attribution, of one line or two, with ">>>>>"."""
    for index, (marks, text) in enumerate(rows):
        if marks >= _SUPERCITE_MARKS and text.rstrip().endswith(" writes:"):
            second = index > 0 and text.startswith("    on ") and rows[index - 1][0] == marks
            if second:
                text = f"{rows[index - 1][1].rstrip()} {text.lstrip()}"
                rows[index - 1] = (marks - _SUPERCITE_MARKS, "")
            if second or " == " in text:
                rows[index] = (marks - _SUPERCITE_MARKS, text)


def _adopt_orphans(rows: list[Row]) -> None:
    """Give a quoted line's tail the marks that a client lost when it wrapped the line again."""
    counts = [marks for marks, _ in rows]
    for index in compress(count(1), map(gt, counts, counts[1:-1])):
        text = rows[index][1]
        above, wrapped = rows[index - 1]
        if text and counts[index + 1] >= above:
            wrapped = wrapped.rstrip()
            overflowed = len(wrapped) + 2 * above + len(text.partition(" ")[0]) >= 68
            unfinished = not wrapped.endswith((".", "?", "!", ":"))
            if overflowed and unfinished and (text[0].islower() or text.count(" ") < 2):
                rows[index] = (above, text)


def _is_escape(lines: list[str], rows: list[Row], index: int) -> bool:
    """An mbox's ">From ", unless its neighbours are quoted in the same tight way."""
    if not lines[index].startswith(">From "):
        return False
    around = lines[max(index - 1, 0) : index] + lines[index + 1 : index + 2]
    return not any(
        line.startswith(">") and not line.startswith(("> ", ">From ")) and len(line) > 1
        for line in around
    )


def _is_prompt(lines: list[str], rows: list[Row], index: int) -> bool:
    """Python's ">>> ", and not the third level of a quote."""
    if not lines[index].startswith(">>> "):
        return False
    if index and rows[index - 1][0]:
        return False
    if index and lines[index - 1].startswith(">>> "):
        return True
    return _TYPED.match(rows[index][1][:_LONGEST_COMMAND]) is not None


def _unflow(rows: list[Row], delsp: bool) -> list[Row]:
    joined: list[Row] = []
    pieces: list[str] = []
    for index, (marks, text) in enumerate(rows):
        if not marks:
            text = text.removeprefix(" ")
        next_marks, next_text = rows[index + 1] if index + 1 < len(rows) else (-1, "")
        soft = text.endswith(" ") and text != "-- " and not text.isspace()
        if soft and next_marks == marks and next_text.strip() and next_text != "-- ":
            pieces.append(text[:-1] if delsp else text)
        else:
            joined.append((marks, "".join(pieces) + text))
            pieces.clear()
    return joined
