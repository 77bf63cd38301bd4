"""Text that software adds to a message: list footers, disclaimers, archive notes."""

import re
from itertools import islice

from iqe.core.mail import phrases
from iqe.core.mail.courtesies import is_greeting
from iqe.core.mail.draft import LONGEST_SAMPLE, Draft, has_contact, reads_as_sentence
from iqe.core.mail.message import Zone

_ARCHIVE_NOTE = re.compile(
    r"-{6,20} (?:next part|próxima parte|[\w ]{4,30}) -{6,20}$|\[\[alternative \w+ version deleted"
    r"|An? [\w -]{4,40} was scrubbed\.\.\.$|Se ha borrado (?:un|el) |\[Non-text portions"
)
_SCRUBBED = re.compile(r"scrubbed|borrado|alternative \w+ version|Non-text")
_LIST_NAME = re.compile(
    r"(?:\S++ ){1,3}[Mm]ailing [Ll]ist(?: -++ \S++| \(\S++\))?$|Lista de correo \S++$"
)
_SERVICE = re.compile(
    r"/listinfo/|/mailman3?/|unsubscribe|mailing list|yahoo|hotmail|msn\.com|sf\.net|virus|avast"
    r"|posting.guide|sponsor|archives?\b|list-?serv|majordomo"
)
_LONGEST_FOOTER = 12
_GAPS = (Zone.EMPTY, Zone.LAYOUT)
_LONGEST_NOTICE = 3000
_LEGAL_SIGNS = 3
_LONGEST_BANNER = 500
_LONGEST_IMPRINT = 600
_MEETING_HINTS = ("Teams", "Zoom", "Google Meet", "Webex")
_NEWSLETTER_PHRASES = (phrases.NEWSLETTER_FOOTER, phrases.NEWSLETTER_NOTE, phrases.FOOTER)
_CLOSINGS = (Zone.SIGN_OFF, Zone.SIGNATURE)
_FIRST_PERSON = re.compile(r"(?<!\S)(?:i|my|me|ich|je|yo)(?=[ ',])")


def mark_boilerplate(draft: Draft, newsletter: bool) -> None:
    """Zone footers and disclaimers; a newsletter's are recognized on less evidence."""
    texts, zones = draft.texts, draft.zones
    prose, layout = Zone.PROSE, Zone.LAYOUT
    for index in draft.own:
        text = texts[index]
        if zones[index] is layout:
            if len(text) > 20:
                _ruled_footer(draft, index)
        elif len(text) < 100 and zones[index] is prose:
            if _ARCHIVE_NOTE.match(text):
                _archive_note(draft, index)
            elif "ist" in text and _LIST_NAME.match(text):
                _list_footer(draft, index)
    if prose not in zones:
        return
    _mark_banners(draft)
    paragraphs = draft.paragraphs()
    whole = " ".join(map(draft.joined, paragraphs))
    if _has_any(whole, _MEETING_HINTS):
        _mark_meetings(draft)
    if newsletter or _has_any(whole.lower(), phrases.FOOTER_HINTS + phrases.LEGAL_HINTS):
        _mark_notices(draft, paragraphs, newsletter)
    if Zone.FOOTER in zones:
        _widen_footers(draft)
        if newsletter:
            _mark_imprint(draft)


def mark_small_print(draft: Draft) -> None:
    """Below a name and a signature, a firm's notices are known on little evidence."""
    if Zone.SIGN_OFF not in draft.zones and Zone.SIGNATURE not in draft.zones:
        return
    signed, previous = False, 0
    for lines in draft.paragraphs():
        between = draft.zones[previous : lines.start]
        if Zone.QUOTE in between:
            signed = False
        elif previous and sum(map(between.count, _CLOSINGS)) > 1:
            signed = True
        previous = lines.stop
        if signed:
            text = draft.joined(lines)[:_LONGEST_NOTICE].lower()
            if phrases.SMALL_PRINT.search(text) and not phrases.POSTSCRIPT.match(text):
                draft.mark(lines, Zone.DISCLAIMER)
            else:
                signed = False  # The author has resumed.


def _mark_notices(draft: Draft, paragraphs: list[range], newsletter: bool) -> None:
    body = paragraphs[1:] if paragraphs and _is_salutation(draft, paragraphs[0]) else paragraphs
    for lines in paragraphs:
        text = draft.joined(lines)[-_LONGEST_NOTICE:].lower()
        # A message that opens with such words, and goes on, is about them.
        opening = len(body) > 1 and lines is body[0]
        if newsletter and any(pattern.search(text) for pattern in _NEWSLETTER_PHRASES):
            _mark_from(draft, lines, _NEWSLETTER_PHRASES, Zone.FOOTER)
        elif _has_any(text, phrases.FOOTER_HINTS) and _is_footer(text, opening):
            _mark_from(draft, lines, (phrases.FOOTER,), Zone.FOOTER)
        elif not opening and _has_any(text, phrases.LEGAL_HINTS) and _is_disclaimer(text):
            _mark_from(draft, lines, (phrases.LEGAL,), Zone.DISCLAIMER)


def _is_salutation(draft: Draft, lines: range) -> bool:
    text = draft.texts[lines.start]
    return len(lines) == 1 and len(text) < LONGEST_SAMPLE and is_greeting(text)


def _mark_banners(draft: Draft) -> None:
    """A warning above the text runs on only while it speaks of links and senders."""
    warned = False
    for index in draft.open_lines()[:_LONGEST_FOOTER]:
        text = draft.texts[index].lower()
        if len(text) > _LONGEST_BANNER:
            return
        wrapped = warned and draft.zones[index - 1] is Zone.DISCLAIMER
        wrapped = wrapped and len(draft.texts[index - 1]) > 55 and draft.texts[index][0].islower()
        below = draft.texts[index + 1][:LONGEST_SAMPLE].lower() if draft.is_open(index + 1) else ""
        if not (
            wrapped
            or phrases.BANNER.match(text)
            or (below and phrases.BANNER.match(f"{text} {below}"))
            or (warned and phrases.BANNER_ADVICE.search(text))
        ):
            return
        draft.zones[index], warned = Zone.DISCLAIMER, True


def _mark_meetings(draft: Draft) -> None:
    """An invitation's links and telephone numbers, down to the next sentence."""
    inside = False
    for index in draft.open_lines():
        text = draft.texts[index][:LONGEST_SAMPLE]
        if phrases.MEETING.match(text.lower()):
            inside = any(has_contact(draft.texts[at]) for at in islice(draft.below(index), 6))
        elif inside and reads_as_sentence(text) and not phrases.DIAL_IN.search(text.lower()):
            inside = False
        if inside:
            draft.zones[index] = Zone.FOOTER


def _mark_imprint(draft: Draft) -> None:
    """The little that follows a newsletter's unsubscribe or copyright line is more of the same."""
    above, below = 0, sum(len(draft.texts[index]) for index in draft.open_lines())
    for position, index in enumerate(draft.own):
        text = draft.texts[index]
        if draft.is_open(index):
            above, below = above + len(text), below - len(text)
        elif (
            draft.zones[index] is Zone.FOOTER
            and below < min(_LONGEST_IMPRINT, 3 * above)
            and phrases.NEWSLETTER_FOOTER.search(text[-_LONGEST_NOTICE:].lower())
        ):
            draft.mark(draft.own[position:], Zone.FOOTER)
            return


def _widen_footers(draft: Draft) -> None:
    """Services stack their footers: links that follow one, and an advert ruled off above it."""
    paragraphs = draft.paragraphs()
    for lines in paragraphs[1:]:
        above = [
            zone for zone in draft.zones[max(lines.start - 4, 0) : lines.start] if zone not in _GAPS
        ]
        if above[-1:] == [Zone.FOOTER] and _is_linked_note(draft, lines):
            draft.mark(lines, Zone.FOOTER)
    for lines in reversed(paragraphs[1:]):
        below = [zone for zone in draft.zones[lines.stop : lines.stop + 4] if zone not in _GAPS]
        ruled = (
            draft.zones[lines.start - 1] is Zone.LAYOUT and len(draft.texts[lines.start - 1]) > 20
        )
        if ruled and below[:1] == [Zone.FOOTER] and _is_linked_note(draft, lines):
            draft.mark(lines, Zone.FOOTER)


def _is_linked_note(draft: Draft, lines: range) -> bool:
    texts = draft.texts[lines.start : lines.stop]
    personal = _FIRST_PERSON.search(draft.joined(lines).lower())
    return len(texts) <= _LONGEST_FOOTER and any(map(has_contact, texts)) and not personal


def _has_any(text: str, hints: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, hints))


def _is_footer(text: str, opening: bool) -> bool:
    found = phrases.FOOTER.search(text)
    if not found or text.endswith("?") or _FIRST_PERSON.search(text):
        return False
    # In the opening paragraph, the phrase has to start a sentence.
    return not opening or text[: found.start()].rpartition(". ")[2].count(" ") < 3


def _is_disclaimer(text: str) -> bool:
    signs = len(set(phrases.LEGAL.findall(text)))
    return signs >= _LEGAL_SIGNS + 2 * bool(_FIRST_PERSON.search(text))


def _mark_from(
    draft: Draft, lines: range, patterns: tuple[re.Pattern[str], ...], zone: Zone
) -> None:
    """Mark from the sentence that first matches: prose may stand above it with no gap."""
    start = lines.start
    for index in lines:
        text = draft.texts[index][-_LONGEST_NOTICE:].lower()
        if any(pattern.search(text) for pattern in patterns):
            if zone is Zone.DISCLAIMER or lines.stop - index <= _LONGEST_FOOTER:
                draft.mark(range(start, lines.stop), zone)
                return
            draft.zones[index] = zone  # An article runs on below it.
        if text.endswith((".", "!", "?", "。")) or len(text) < 40:
            start = index + 1
    if len(lines) <= _LONGEST_FOOTER:
        draft.mark(lines, zone)


def _ruled_footer(draft: Draft, rule: int) -> None:
    """A list or a mail service adds a few lines and a link right under a rule."""
    if not draft.is_open(rule + 1):
        return
    end = draft.paragraph_end(rule + 1)
    if end - rule <= _LONGEST_FOOTER:
        text = draft.joined(range(rule + 1, end)).lower()
        linked = "://" in text or "@" in text
        if linked and _SERVICE.search(text) and not _FIRST_PERSON.search(text):
            draft.zones[rule] = Zone.FOOTER
            draft.mark(range(rule, end), Zone.FOOTER)


def _list_footer(draft: Draft, start: int) -> None:
    lines = list(islice(draft.below(start), 3))
    if any("/listinfo/" in draft.texts[index] for index in lines):
        draft.mark(range(start, draft.paragraph_end(start)), Zone.FOOTER)


def _archive_note(draft: Draft, start: int) -> None:
    if _SCRUBBED.search(draft.joined(range(start, start + 2))):
        draft.mark(range(start, draft.paragraph_end(start)), Zone.FOOTER)
    elif "part" in draft.texts[start] and not reads_as_sentence(
        draft.texts[start][:LONGEST_SAMPLE]
    ):
        draft.zones[start] = Zone.LAYOUT
