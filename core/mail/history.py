"""Find the earlier messages inside a message: quotes, attributions, header blocks, forwards."""

import re
from dataclasses import dataclass
from itertools import accumulate, compress

from iqe.core.mail import phrases, subjects
from iqe.core.mail.message import Zone
from iqe.core.mail.plain import Row

LONGEST_LINE = 300  # No banner or attribution is longer.
LONGEST_BLOCK = 150
DEEPEST_MARKS = 60
_FOREIGN_FIELDS = 4
_FIELD = re.compile(r"[ \t*]*+([^\s:：*][^:：*\n]{0,15})\*?[:：]")
_TABLED_FIELD = re.compile(r"\| ([\u4e00-\u9fff]{2,4}) \|")  # NetEase's plain part.
# A time, a year or a date. Starting with one class of characters makes the search fast.
_DATED = re.compile(r"\d(?::\d\d|[/.]\d\d?[/.]\d|(?<!\w\d)[90](?<=19|20)\d\d(?!\d))")
_TIMED = re.compile(r"\d:\d\d")
_ADDRESS = re.compile(r"@(?<=\w@)[\w-]|<[^<> ]++ (?:at|en) [\w-]")
_NOTES_STAMP = re.compile(
    r"\d\d?[/.]\d\d?[/.]\d{2,4},? +\d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{3})?$"
)
_ONE_LINE_BLOCK = re.compile(r"\d:\d\d(?: [AP]M)?\s++To:.{0,2000}?\scc:")
_GROUPWISE = re.compile(r"\d:\d\d(?::\d\d)? ?(?:[AP]M)? >>>$")
_AUTHOR = re.compile(r"(?:^|\d(?: [AP]M)?+)(\D++)$")
_SNIP = re.compile(r"[\[<(](?:\.\.\.|…|snip(?:ped)?)[\]>)]", re.IGNORECASE)
_RECIPIENTS = re.compile(r"[@;,/<>]")
_BARE_ENDINGS = ("wrote", "wrote.", "wrote...", ">", "---")
_DECORATION = " \t-_=*—–<>[]:：#"


@dataclass(frozen=True, slots=True)
class _Heading:
    """Lines that introduce an earlier message."""

    start: int
    end: int
    encloses: bool = True  # Unmarked text below it belongs to that message.
    forward: bool = False
    block: bool = True  # A banner or header fields, as against "… wrote:".


def find_history(rows: list[Row], subject: str) -> tuple[list[Zone], list[int]]:
    """Return each row's zone and depth; all of the author's own text is PROSE so far."""
    marks = [count if count < DEEPEST_MARKS else DEEPEST_MARKS for count, _ in rows]
    texts = [text.strip() for _, text in rows]
    history = _History(marks, texts, subject)
    done = 0
    candidates = [
        index
        for index, text in enumerate(texts)
        if text and (":" in text or "：" in text or "--" in text or text.endswith(_BARE_ENDINGS))
    ]
    for index in candidates:
        if index >= done and (heading := _heading_at(marks, texts, index, done)):
            history.add_text(done, heading.start)
            history.add_heading(heading)
            done = heading.end
    history.add_text(done, len(rows))
    return history.zones, history.depths


class _History:
    """Follows how deep in the conversation each line stands."""

    def __init__(self, marks: list[int], texts: list[str], subject: str) -> None:
        self.zones: list[Zone] = []
        self.depths: list[int] = []
        self._marks, self._texts = marks, texts
        self._forwarding = subjects.FORWARD.match(subject) is not None
        self._answering = subjects.REPLY.match(subject) is not None
        # For each count of marks: how many unmarked messages have opened there, and the depth.
        self._opened = [0] * (max(marks, default=0) + 2)
        self._depth_of = list(range(len(self._opened)))
        self._earlier = Zone.QUOTE
        self._headed = -1  # The marks under the last heading, while no text has followed it.
        self._seen: set[int] = set()

    def add_text(self, start: int, end: int) -> None:
        marks, texts = self._marks[start:end], self._texts[start:end]
        depths = [self._depth_of[count] for count in marks]
        earlier, prose, empty = self._earlier, Zone.PROSE, Zone.EMPTY
        self.depths += depths
        self.zones += [
            (earlier if depth else prose) if text else empty
            for depth, text in zip(depths, texts, strict=True)
        ]
        if any(texts):
            self._headed = -1
            self._seen.update(compress(marks, texts))

    def add_heading(self, heading: _Heading) -> None:
        own = self._marks[heading.start]
        below = _next_filled(self._texts, heading.end)
        under = self._marks[below] if below < len(self._marks) else own
        if heading.block and phrases.FORWARD_END.search(self._texts[heading.start].lower()):
            self._open(own, -1 if self._opened[own] else 0)
            depth = self._depth_of[own] + 1
        elif under > own:
            depth = self._depth_of[own] + 1
        elif self._headed == own or (own and own not in self._seen and self._opens_quote(heading)):
            depth = self._depth_of[own]
        elif heading.encloses and not self._is_own_memo(heading):
            self._open(own, 1)
            depth = self._depth_of[own]
        else:
            depth = self._depth_of[own] + 1
        # With no note above and no "Re:", an enclosed message can only be a forward.
        passed_on = heading.block and self._opened[0] and not (self._seen or self._answering)
        if depth == 1 and (heading.forward or self._forwarding or passed_on):
            self._earlier = Zone.FORWARDED
        self._headed = max(own, under) if depth == self._depth_of[max(own, under)] else -1
        for text in self._texts[heading.start : heading.end]:
            self.zones.append(Zone.ATTRIBUTION if text else Zone.EMPTY)
            self.depths.append(depth)

    def _opens_quote(self, heading: _Heading) -> bool:
        """Apple Mail and Outlook put a message's heading inside its own quote."""
        return heading.start == 0 or self._marks[heading.start] > max(self._seen, default=0)

    def _is_own_memo(self, heading: _Heading) -> bool:
        """A memo or a patch opens with header fields of its own."""
        first = self._texts[heading.start]
        fresh = not (self._seen or self._forwarding or self._answering or heading.forward)
        return fresh and heading.block and _role(first) is not None

    def _open(self, marks: int, step: int) -> None:
        self._opened[marks] += step
        self._opened[marks + 1 :] = [0] * (len(self._opened) - marks - 1)
        self._depth_of = [count + more for count, more in enumerate(accumulate(self._opened))]


def author_in(heading: list[str]) -> str:
    """Return the part of a heading that names the author."""
    for text in map(str.strip, heading):
        if _role(text) == "from":
            return text.partition(":")[2].partition("<")[0][:LONGEST_LINE]
    named = _AUTHOR.search(" ".join(heading)[:LONGEST_LINE].partition("<")[0])
    return named[1] if named else ""


def _next_filled(texts: list[str], index: int) -> int:
    while index < len(texts) and not texts[index]:
        index += 1
    return index


def _role(text: str) -> str | None:
    """Which header field a line is, if any."""
    field = (_TABLED_FIELD if text[:1] == "|" else _FIELD).match(text)
    if not field:
        return None
    name = field[1].lower().rstrip()
    return phrases.HEADER_FIELDS.get(name if name.isascii() else name.replace("\u3000", ""))


def _heading_at(marks: list[int], texts: list[str], index: int, floor: int) -> _Heading | None:
    """The heading that the line at `index` is part of; it starts no earlier than `floor`."""
    text = texts[index]
    if text.startswith(("http", "<http")) and " " not in text:
        return None
    if _role(text):
        return _header_block(marks, texts, index, floor)
    if "To:" in text and _ONE_LINE_BLOCK.search(text, 0, 10 * LONGEST_LINE):
        return _Heading(
            index, index + 1 if "Subject:" in text else _fields(marks, texts, index + 1)[0]
        )
    if len(text) > LONGEST_LINE:
        return None
    if index and texts[index - 1].startswith("_____") and _is_foreign_block(texts, index):
        end = index + _FOREIGN_FIELDS
        return _Heading(index, end + (end < len(texts) and bool(_FIELD.match(texts[end]))))
    if (text[0] in "-_=*—" or text[-1] in ":：") and (banner := _banner(marks, texts, index)):
        return banner
    if text[-1] in ":：])" or text.endswith(_BARE_ENDINGS):
        return _attribution(marks, texts, index, floor)
    return None


def _banner(marks: list[int], texts: list[str], index: int) -> _Heading | None:
    text = texts[index]
    words = text.strip(_DECORATION).lower()
    if not words:
        return None
    if phrases.FORWARD_END.match(words):
        return _Heading(index, index + 1)
    forward = phrases.FORWARD_BANNER.match(words)
    found = forward or phrases.REPLY_BANNER.match(words)
    if not found:
        return None
    ruled = text[0] in "-_=*—"
    if not ruled and found.end() < len(words):
        return None
    end = index + 1
    if ruled and not text.endswith("-") and end < len(texts) and texts[end].endswith("---"):
        end += 1  # Notes wraps its banner.
    below = _next_filled(texts, end)
    if below < len(texts) and marks[below] == marks[index] and _role(texts[below]):
        end = _fields(marks, texts, below)[0]
    return _Heading(index, end, forward=forward is not None)


def _fields(marks: list[int], texts: list[str], start: int) -> tuple[int, set[str]]:
    """Return where a run of header fields ends, and which fields it has."""
    roles: set[str] = set()
    end, last, strays, blanks = start, "", 0, 0
    for index in range(start, min(start + LONGEST_BLOCK, len(texts))):
        text = texts[index]
        if not text:
            blanks += 1
            if blanks > 3 or strays:
                break
            continue
        role = _role(text)
        if marks[index] != marks[start] and (role or blanks):
            break
        if role:
            complete = "subject" in roles and len(roles) > 2
            if (role in roles and role != "other") or (blanks and complete):
                break
            roles.add(role)
            end, last, strays, blanks = index + 1, role, 0, 0
        elif blanks:
            break
        elif last in ("to", "cc") and "subject" not in roles and _RECIPIENTS.search(text):
            end = index + 1
        elif (strays := strays + 1) > 2:
            break
    wrapped = strays == 1 and last == "subject" and len(texts[end - 1]) > 60
    return end + (wrapped and len(texts[end]) < 50), roles


def _header_block(marks: list[int], texts: list[str], index: int, floor: int) -> _Heading | None:
    end, roles = _fields(marks, texts, index)
    roles.discard("other")
    if len(roles) < 2:
        return None
    start = index if "from" in roles else _notes_opening(texts, index, floor)
    block = " ".join(text[:LONGEST_LINE] for text in texts[start:end])
    if "subject" in roles:
        sure = len(roles) > 2 or start < index or ("from" in roles and _ADDRESS.search(block))
    else:
        sure = {"from", "date"} <= roles and _ADDRESS.search(block) and _TIMED.search(block)
    return _Heading(start, end) if sure else None


def _is_foreign_block(texts: list[str], index: int) -> bool:
    """Outlook's fields in a language that we do not know: a sender, a date, and two more."""
    fields = [text[:LONGEST_LINE] for text in texts[index : index + _FOREIGN_FIELDS]]
    if len(fields) < _FOREIGN_FIELDS or not all(map(_FIELD.match, fields)):
        return False
    return bool(fields[0].endswith(">") and _ADDRESS.search(fields[0]) and _DATED.search(fields[1]))


def _notes_opening(texts: list[str], index: int, floor: int) -> int:
    """Lotus Notes names the author and the time above the fields, with no label."""
    above = [at for at in range(index - 1, max(index - 10, floor - 1), -1) if texts[at]][:3]
    for at in above:
        if stamp := _NOTES_STAMP.search(texts[at][-LONGEST_LINE:]):
            if stamp.start() and texts[at][: stamp.start()].strip() != "on":
                return at
            at -= at > floor and texts[at - 1].startswith("Sent by:")
            return at - (at > floor and 0 < len(texts[at - 1]) < 80)
    return index


def _attribution(marks: list[int], texts: list[str], index: int, floor: int) -> _Heading | None:
    text = texts[index]
    if text.endswith(">>>") and _GROUPWISE.search(text):
        return _Heading(index, index + 1, block=False)
    colon = text[-1] in ":："
    below = _next_filled(texts, index + 1)
    if text[-1] in "])" and (below == len(texts) or marks[below] <= marks[index]):
        return None
    if text[-1] == ">" and ("<" not in text or text.rpartition("<")[2].startswith("http")):
        return None
    start = _attribution_start(marks, texts, index, floor)
    whole = " ".join(texts[start : index + 1]).lower()
    above_quote = below < len(texts) and marks[below] > marks[start]
    if not (above_quote or "@" in whole or "<" in whole or _TIMED.search(whole)):
        return None
    verb = phrases.WROTE.search(whole)
    bracketed = (
        (colon or whole[0].isdigit())
        and whole.rstrip(":： ").endswith(">")
        and _ADDRESS.search(whole)
    )
    if not (verb or bracketed or above_quote):
        return None
    dated, addressed = _DATED.search(whole), _ADDRESS.search(whole)
    if above_quote:
        if verb:
            sure = len(whole.split()) <= 8 or bool(addressed or dated)
        else:  # A language that we do not know.
            stamped = len(_DATED.findall(whole)) + bool(addressed) > 1
            sure = bool(bracketed or (stamped and (colon or addressed)))
        return _Heading(start, index + 1, block=False) if sure else None
    # Unmarked text is given away only on the evidence that a client leaves.
    if not colon and not verb:
        return None
    closes = verb and (len(whole.rstrip("- ")) - verb.end() < 4 or bracketed)
    if not ((bracketed and dated) or (closes and addressed) or (verb and _is_stamped(whole))):
        return None
    return _Heading(
        start, index + 1, not _quote_follows(marks, texts, start, index + 1), block=False
    )


def _is_stamped(text: str) -> bool:
    opens = phrases.ATTRIBUTION_OPENING.match(text)
    return bool(opens and _TIMED.search(text)) and len(_DATED.findall(text)) > 1


def _attribution_start(marks: list[int], texts: list[str], index: int, floor: int) -> int:
    """Clients wrap a long attribution over as many as three lines."""
    for start in range(index, max(index - 3, floor - 1), -1):
        text = texts[start]
        # Gmail may wrap just before an address's ">", which then looks like a quote mark.
        least = marks[index] - (texts[index].count(" ") < 3)
        if not text or len(text) > LONGEST_LINE or marks[start] < least:
            break
        if start < index and text[-1] in ".!?" and not text.lower().endswith("m."):
            break
        if text.startswith(("In article", "In message")):
            return start
        if ("<" in text or phrases.ATTRIBUTION_OPENING.match(text.lower())) and _DATED.search(text):
            return start
    orphan = len(texts[index].split()) == 1 and index > floor
    return index - (orphan and _ADDRESS.search(texts[index - 1][-LONGEST_LINE:]) is not None)


def _quote_follows(marks: list[int], texts: list[str], start: int, end: int) -> bool:
    """The attribution belongs to a marked or snipped quote further down, not to the text below."""
    below = _next_filled(texts, end)
    if below < len(texts) and _SNIP.fullmatch(texts[below]):
        return True
    # With nothing written above, a second attribution at once is a quote's lost first line.
    stacked = start == _next_filled(texts, 0)
    for at in range(below, min(below + LONGEST_BLOCK, len(texts))):
        text = texts[at][-LONGEST_LINE:]
        if marks[at] > marks[start]:
            return True
        attributes = text.endswith((":", "：")) and phrases.WROTE.search(text.lower())
        if _role(text) or (attributes and not (stacked and at <= below + 1)):
            return False
    return False
