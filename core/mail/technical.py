"""Code, patches, logs and layout that their own structure gives away."""

import re
from collections.abc import Callable

from iqe.core.mail.draft import LONGEST_SAMPLE, Draft, reads_as_sentence
from iqe.core.mail.message import Zone

_OPENING = re.compile(
    # Most lines start with plain words, and need not be tried against all that follows.
    r"(?!(?!checking |Error )[A-Za-z][a-zà-ÿ]*+,? [a-zà-ÿ]++[, ])(?:"
    r"(?P<fence>```|\{\{\{$|\{code|\{noformat\})"
    r"|(?P<armour>-----BEGIN [A-Z ]++-----)"
    r"|(?P<patch>diff -|Index: \S++$|--- \S|\*\*\* \S++\s++\w{3} |@@ -\d|=== \w++ file ')"
    r"|(?P<traceback>Traceback \(most recent|File \"[^\"]++\", line \d)"
    r"|(?P<session>>>>(?: |$)|In \[\d++\]:|\(gdb\) |\(Pdb\) "
    r"|(?:\w++@[\w.-]++[: ]\S*? ?)?\$ [\w./~]++(?<!\d)"
    r"|[A-Z]:\\[^>]*+> ?\w)"
    r"|(?P<log>\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d(?::\d\d| [-+]\d{4})"
    r"|\[?\d\d:\d\d:\d\d[\].,]? ?[-\[A-Z\d]"
    r"|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S++ \S+:|\[ *+\d++\.\d{3,}+\]|#\d++ ++0x|==\d++=="
    r"|\[?(?:DEBUG|INFO|WARN|ERROR|FATAL|TRACE|SEVERE)\b[\]:]|at [\w$]++(?:\.[\w$<>+`]++)++ ?\("
    r"|[\w./\\+-]++:\d++:(?:\d++:)? |g?make(?:\[\d++\])?: "
    r"|(?:\w++\.)*+[A-Z]\w{1,40}(?:Error|Exception): "
    r"|Error (?:in|en) [\w.]++\(|Warning messages?:|checking .{1,80}\.\.\. )"
    r"|(?P<query>SELECT |INSERT INTO |CREATE TABLE |DELETE FROM |UPDATE \w++ SET )"
    r"|(?P<trailer>(?:Signed-off|Acked|Reviewed|Tested|Reported|Co-authored)-[bB]y: )"
    r"|(?P<paths>(?:Modified|Added|Removed|Deleted|Changed)(?: [Ff]iles"
    r"| [Pp]aths)?:(?: ++\S*/\S++)?$)"
    r"|(?P<data>[A-Za-z0-9+/=]{60,}+$|begin [0-7]{3} \S)"
    r"|(?P<layout>[\W_]++$|[\[<(](?:cid:|image:|IMAGE\]|snip|Inline image"
    r"|Embedded )[^\]>)]*+[\]>)]?$"
    r"|\[[^\]]{0,150}(?:automatically generated|AI-generated content may be incorrect\.)\]$"
    r"|<< ?(?:File: |OLE )?[^<>]++>>$|(?:- "
    r"|\(See attached file: )[^:]{1,80}\.(?i:doc|xls|pdf|ppt|zip|jpg|gif|htm)x?\)?$))"
)
_PATCH_LINE = re.compile(
    r"[-+ !@\\\t<=*]|diff |[Ii]ndex:? |(?:new|deleted|old) (?:file )?mode|rename |similarity "
    r"|RCS file|retrieving |Binary files|Only in |\d++(?:,\d++)?[acd]\d"
)
_DIFFSTAT = re.compile(r"\S++ ++\| ++\d++ ?[-+]*+$|\d++ files? changed")
_COMMAND = re.compile(r"[\w.:$]++\(.*[),{]$|[\w.$\[\]]++ ?<- ?\S|#")
_PATH = re.compile(r"(?:[A-Z] ++)?(?:[\w+-]*+[./][\w./+-]++ *+)++")
_CLAUSE = re.compile(r"(?:FROM|WHERE|VALUES|(?:\w++ )?JOIN|(?:ORDER|GROUP) BY|AND|LIMIT) ")
_FENCE_ENDS = ("```", "}}}", "{code}", "{noformat}")
_LONGEST_FENCE = 400


def mark_structures(draft: Draft) -> None:
    """Zone each block that opens in a known way."""
    texts, zones = draft.texts, draft.zones
    prose = Zone.PROSE
    for index in draft.own:
        if zones[index] is not prose:
            continue
        text = texts[index]
        if opening := _OPENING.match(text, 0, 10 * LONGEST_SAMPLE):
            _READERS[opening.lastgroup or ""](draft, index)
        elif ("|" in text or "changed" in text) and _DIFFSTAT.match(text, 0, LONGEST_SAMPLE):
            zones[index] = Zone.PATCH


def mark_prompts(texts: list[str], zones: list[Zone], depths: list[int]) -> None:
    """In a message that answers nothing, commands after ">" are R's prompt and no quote."""
    quoted = [index for index, zone in enumerate(zones) if zone is Zone.QUOTE]
    commands = sum(bool(_COMMAND.match(texts[index], 0, LONGEST_SAMPLE)) for index in quoted)
    if 2 * commands > len(quoted):
        for index in quoted:
            zones[index] = Zone.CODE
        depths[:] = [0] * len(depths)


def _fence(draft: Draft, start: int) -> None:
    text = draft.texts[start]
    if text.count("```") > 1:
        return
    lines = range(start + 1, min(start + _LONGEST_FENCE, len(draft.texts)))
    end = next((at for at in lines if draft.texts[at].endswith(_FENCE_ENDS)), start)
    draft.mark(range(start, end + 1), Zone.CODE)


def _armour(draft: Draft, start: int) -> None:
    end = start + 1
    if "SIGNED MESSAGE" in draft.texts[start]:
        while draft.is_open(end) and draft.texts[end].startswith(("Hash:", "NotDashEscaped:")):
            end += 1
        draft.mark(range(start, end), Zone.LAYOUT)
        return
    zone = Zone.SIGNATURE if "SIGNATURE" in draft.texts[start] else Zone.CODE
    draft.mark([start], zone)
    for index in draft.below(start):
        text = draft.texts[index]
        if " " in text and ": " not in text and not text.startswith("-----END"):
            return
        draft.mark([index], zone)
        if text.startswith("-----END"):
            return


def _patch(draft: Draft, start: int) -> None:
    raw = draft.raw
    if raw[start].lstrip().startswith("--- "):
        following = draft.texts[start + 1 : start + 3]
        if not any(text.startswith("+++ ") for text in following):
            return
    indent = len(raw[start]) - len(raw[start].lstrip())
    draft.mark([start], Zone.PATCH)
    for index in draft.below(start):
        text = raw[index][indent:]
        if text == "-- ":
            return
        after_gap = draft.zones[index - 1] is Zone.EMPTY
        if not _PATCH_LINE.match(text):
            # Mail wraps a patch's long lines, so one stray line does not end it.
            resumes = draft.is_open(index + 1) and _PATCH_LINE.match(raw[index + 1][indent:])
            if after_gap or not resumes:
                return
        draft.mark([index], Zone.PATCH)


def _traceback(draft: Draft, start: int) -> None:
    """It ends with the first line that is neither a frame nor a frame's source."""
    index = start
    while draft.is_open(index):
        draft.zones[index] = Zone.LOG
        framed = any(
            text.startswith("File ") for text in draft.texts[max(index - 1, 0) : index + 1]
        )
        if index > start and not framed and not draft.raw[index][0].isspace():
            return
        index += 1


def _session(draft: Draft, start: int) -> None:
    """A prompt, and the output down to the next gap or sentence."""
    draft.zones[start] = Zone.CODE
    index = start + 1
    while draft.is_open(index):
        text = draft.texts[index]
        if text[0].isupper() and ":" not in text[:30] and reads_as_sentence(text):
            return
        draft.zones[index] = Zone.CODE
        index += 1


def _log(draft: Draft, start: int) -> None:
    """An entry, with the line onto which mail has wrapped it."""
    wrapped = len(draft.texts[start]) > 55 and draft.is_open(start + 1)
    wrapped = wrapped and not reads_as_sentence(draft.texts[start + 1])
    draft.mark(range(start, start + 1 + wrapped), Zone.LOG)


def _paths(draft: Draft, start: int) -> None:
    """A commit notice's list of files."""
    end = start + 1
    while draft.is_open(end) and _PATH.fullmatch(draft.texts[end], 0, LONGEST_SAMPLE):
        end += 1
    if end > start + 1 or "/" in draft.texts[start]:
        draft.mark(range(start, end), Zone.PATCH)


def _query(draft: Draft, start: int) -> None:
    """SQL shows itself by a second clause or by its semicolon."""
    end = start + 1
    while draft.is_open(end) and (_CLAUSE.match(draft.texts[end]) or draft.raw[end][0].isspace()):
        end += 1
    if end > start + 1 or draft.texts[start].endswith(";"):
        draft.mark(range(start, end), Zone.CODE)


def _trailer(draft: Draft, start: int) -> None:
    draft.zones[start] = Zone.SIGNATURE


def _data(draft: Draft, start: int) -> None:
    index = start + 1
    while draft.is_open(index) and " " not in draft.texts[index]:
        index += 1
    draft.mark(range(start, index), Zone.CODE)


def _layout(draft: Draft, start: int) -> None:
    if any(bracket in draft.texts[start] for bracket in "{}") or draft.texts[start] in (")", "]"):
        draft.zones[start] = Zone.CODE
    elif not (draft.texts[start] in (".", "?", "!") and draft.is_open(start - 1)):
        draft.zones[start] = Zone.LAYOUT


_READERS: dict[str, Callable[[Draft, int], None]] = {
    "fence": _fence,
    "armour": _armour,
    "patch": _patch,
    "traceback": _traceback,
    "session": _session,
    "log": _log,
    "query": _query,
    "trailer": _trailer,
    "paths": _paths,
    "data": _data,
    "layout": _layout,
}
