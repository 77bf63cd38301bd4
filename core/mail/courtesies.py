"""Greetings, sign-offs and signatures."""

import re
from itertools import islice, takewhile

from iqe.core.mail import phrases
from iqe.core.mail.classifier import is_known, judge
from iqe.core.mail.draft import Draft, has_contact, reads_as_sentence
from iqe.core.mail.message import Zone

LONGEST_SIGNATURE = 16
_LONGEST_COURTESY = 70
_LONGEST_BOX = 6
_LONGEST_OPENING = 5  # In lines.
_DELIMITERS = ("--", "- --")
_NAME_WORD = re.compile(r"[^\W\d_]++")
_PARTICLES = frozenset("and de del der van von da di la y & und i.A. i.V. ppa.".split())  # noqa: SIM905
_CLAUSE_END = re.compile(r"[,:;!，：！]|(?<=\w{4})\. | --? ")
_TRIMMINGS = " \t,.!:;-–—~/*_()，。！、"
_SECOND_SENTENCE = re.compile(r"[.?!] (?!.*(?:brevity|typos))(?:\w++ ){3}")
_BULLETED = re.compile(r"[-*•+] |\d\d?[.)] ")
# The classifier's log-odds that a run of closing lines must reach to be a signature.
_SURE = 2.5


def mark_delimited(draft: Draft) -> None:
    """Zone what follows the "-- " line, unless the dashes only divide the author's text."""
    for index in draft.own:
        if draft.texts[index] not in _DELIMITERS or draft.zones[index] is not Zone.LAYOUT:
            continue
        lines = [
            at for at in islice(draft.below(index), 2 * LONGEST_SIGNATURE) if draft.is_open(at)
        ]
        # Many gateways strip the space, so without it a signature has to show itself.
        sure = draft.raw[index].endswith("-- ") or (
            bool(lines)
            and not _is_authors(draft, lines[0])
            and judge(draft.raw[lines[0]]).signature > 0
        )
        signed = index > 0 and Zone.SIGN_OFF in draft.zones[max(index - 3, 0) : index]
        doubtful = not (sure or signed) or len(lines) > LONGEST_SIGNATURE
        draft.zones[index] = Zone.SIGNATURE
        for at in lines:
            opens = draft.zones[at - 1] is Zone.EMPTY or (at == lines[0] and not (sure or signed))
            if phrases.POSTSCRIPT.match(draft.texts[at].lower()):
                break
            if opens and doubtful and _is_authors(draft, at):
                break
            draft.zones[at] = Zone.SIGNATURE


def mark_greeting(draft: Draft) -> None:
    """Zone the salutation, which may also open the answer to a first quote."""
    lines = draft.open_lines()[: _LONGEST_OPENING + 1]
    texts = [draft.texts[index] for index in lines]
    titled = False  # A heading may stand above "Hi Ann,".
    for place, (index, text) in enumerate(zip(lines[:_LONGEST_OPENING], texts, strict=False)):
        if len(text) > _LONGEST_COURTESY:
            return
        below = texts[place + 1] if place + 1 < len(texts) else ""
        if titled:
            greets = text[-1] == "," and is_greeting(text) and not is_sign_off(text)
        else:
            greets = (
                is_greeting(text)
                or (place < 2 and bool(below) and _is_addressee(text, below))
                or _frames_greeting(texts[place - 1] if place else "", text, below)
            )
        if greets:
            draft.zones[index] = Zone.GREETING
        elif titled or text[-1] in ".?!:。":
            return
        else:
            titled = True


def _frames_greeting(above: str, text: str, below: str) -> bool:
    if "お世話" in above or "お疲れ" in above:
        return phrases.INTRODUCTION.match(text) is not None
    return below.endswith(("様", "さま", "殿", "御中")) and phrases.FIRM.match(text) is not None


def mark_closings(draft: Draft, author: str) -> None:
    """Zone each sign-off with the name and the signature below it."""
    names = {word.lower() for word in _NAME_WORD.findall(author) if len(word) > 1}
    for index in draft.open_lines():
        text = draft.texts[index]
        if len(text) > 2 * _LONGEST_COURTESY or draft.zones[index] is not Zone.PROSE:
            continue
        lower = text.lower()
        if _is_device_note(lower):
            draft.zones[index] = Zone.SIGNATURE
        elif phrases.FORMULA.match(lower):
            last = index + (text[-1] != "." and draft.is_open(index + 1))
            draft.mark([index, last], Zone.SIGN_OFF)
            _mark_below(draft, last, named=False)
        elif len(text) > _LONGEST_COURTESY or _continues(draft, index):
            continue
        elif is_sign_off(text) or _leads_to_name(draft, index):
            draft.zones[index] = Zone.SIGN_OFF
            _mark_below(draft, index, named=False)
        elif _is_own_name(text, names) and (index != draft.own[0] or _heads_card(draft, index)):
            draft.zones[index] = Zone.SIGN_OFF
            _mark_below(draft, index, named=True)


def _heads_card(draft: Draft, index: int) -> bool:
    """The name opens a signature that is all the author sent."""
    texts = [draft.texts[at] for at in islice(draft.below(index), LONGEST_SIGNATURE)]
    return any(map(has_contact, texts)) and not any(map(reads_as_sentence, texts))


def _is_authors(draft: Draft, index: int) -> bool:
    """A sentence, and no motto in quotation marks."""
    text = draft.texts[index]
    return text[0] not in '"“«' and reads_as_sentence(text)


def _is_name(text: str, most_words: int = 4) -> bool:
    words = text.strip(_TRIMMINGS).split()
    return (
        0 < len(words) <= most_words
        and words[-1] not in _PARTICLES
        and all(
            word in _PARTICLES or (word[0].isalpha() and not word[0].islower()) for word in words
        )
    )


def is_greeting(text: str) -> bool:
    """Say whether a line or a sentence is a salutation and nothing more."""
    found = phrases.GREETING.match(text.lower())
    if not found:
        whom, _, words = text.partition(", ")  # "Ann, good morning!"
        greets = phrases.GREETING.fullmatch(words.strip(_TRIMMINGS).lower()) if words else None
        return greets is not None and _is_name(whom, 3)
    whom, *more = _CLAUSE_END.split(text[found.end() :].strip(_TRIMMINGS), maxsplit=1)
    if more:
        rest = more[0].strip()
        courteous = _is_name(rest) or is_greeting(rest) or phrases.PLEASANTRY.match(rest.lower())
        return whom.count(" ") < 3 and bool(courteous)
    if "?" in whom:
        return phrases.PLEASANTRY.match(whom.lower()) is not None
    count = len(whom.split())
    return count <= 1 + (text[-1] != ".") or _is_name(whom, 6) or (count <= 5 and text[-1] in ",:")


def _is_bare_name(text: str) -> bool:
    """A last line such as "Kim Roe" or "kim"; words that prose often has are no name."""
    if (
        text[-1] in ".?!:"
        or len(text) > _LONGEST_COURTESY
        or (not text.isascii() and text.lower() == text.upper())
    ):
        return False
    words = text.strip(_TRIMMINGS).split()
    shaped = _is_name(text, 3) or (len(words) == 1 and words[0].isalpha())
    return shaped and not all(map(is_known, words))


def _is_addressee(text: str, below: str) -> bool:
    """A bare name: "Ann," anywhere, but "Ann:" could also head a list."""
    if text[-1] == "," and text.count(" ") < 3 and not below[0].islower():
        return not is_sign_off(text)  # A greeting in any language.
    if not text.endswith((",", "-", ":")) or not _is_name(text) or is_sign_off(text):
        return False
    return text[-1] != ":" or (" " not in text and reads_as_sentence(below) and below[0].isupper())


def is_sign_off(text: str) -> bool:
    text = text.strip(_TRIMMINGS)
    found = phrases.SIGN_OFF.match(text.lower())
    if not found:
        return False
    rest = text[found.end() :]
    more = rest.strip(_TRIMMINGS)
    if joint := phrases.CONJUNCTION.match(more):
        more = more[joint.end() :]
    if (
        not rest
        or phrases.ORIGIN.match(more)
        or (len(more) < _LONGEST_COURTESY and is_sign_off(more))
    ):
        return True
    return rest[0] in ",.!-" and _is_name(rest, 2)


def _leads_to_name(draft: Draft, index: int) -> bool:
    """A few words and a comma, with a name below: a sign-off in any language."""
    text = draft.texts[index]
    if text[-1] != "," or text.count(" ") > 5 or index == draft.own[0] or draft.is_open(index - 1):
        return False
    below = next(draft.below(index), None)
    return below is not None and draft.texts[below][-1] != "," and _is_bare_name(draft.texts[below])


def _is_device_note(lower: str) -> bool:
    if not phrases.DEVICE_OPENING.match(lower) or _SECOND_SENTENCE.search(lower):
        return False
    return (lower.startswith("sent from my ") and lower.count(" ") < 6) or bool(
        phrases.DEVICE.search(lower)
    )


def _is_own_name(text: str, names: set[str]) -> bool:
    if text.count(" ") > 4 or text[-1] in ":?":
        return False
    if text[0] in "-~/" and text.count(" ") <= 1 and text[:2] != "- " and _is_name(text, 2):
        return not is_greeting(text)
    first = _NAME_WORD.search(lower := text.lower())
    if not first or first[0] not in names or is_greeting(text):
        return False
    return not _NAME_WORD.search(lower, first.end()) or _is_name(text)


def _continues(draft: Draft, index: int) -> bool:
    """The line is the wrapped end of a sentence, or an item under a colon."""
    if not draft.is_open(index - 1):
        return False
    above = draft.texts[index - 1]
    wrapped = 55 < len(above) < 100 and (above[-1].isalpha() or above[-1] == ",")
    return above[-1] == ":" or wrapped


def _mark_below(draft: Draft, start: int, named: bool) -> None:
    """Under a sign-off and a name, all is signature until the author resumes."""
    for index in islice(draft.below(start), LONGEST_SIGNATURE):
        text = draft.texts[index]
        if text in _DELIMITERS:
            return
        if draft.zones[index] is not Zone.PROSE:
            continue
        if phrases.POSTSCRIPT.match(text.lower()):
            return
        if named and _is_boxed_contact(draft, index):
            draft.mark(range(index, draft.paragraph_end(index)), Zone.SIGNATURE)
            continue
        if _is_authors(draft, index):
            return
        verdict = judge(draft.raw[index])
        if not named:
            alone = " " not in text.strip(_TRIMMINGS) and text[-1] not in ".?!:"
            if not (alone or verdict.signature > 0 or (_is_name(text) and text[-1] not in "?!:")):
                return
            draft.zones[index], named = Zone.SIGN_OFF, True
        elif draft.zones[index - 1] is Zone.SIGN_OFF and draft.texts[index - 1][-1] == ",":
            draft.zones[index] = Zone.SIGNATURE  # A title that goes on from the name.
        elif text[-1] in ":?" and verdict.signature < 1:
            return
        elif (
            verdict.signature > -1 or _is_name(text, 6) or draft.zones[index - 1] is Zone.SIGNATURE
        ):
            draft.zones[index] = Zone.SIGNATURE
        else:
            return


def _is_boxed_contact(draft: Draft, index: int) -> bool:
    """A few lines with an address in them, joined to a rule or to the signature above."""
    if draft.zones[index - 1] not in (Zone.LAYOUT, Zone.SIGNATURE):
        return False
    lines = list(takewhile(draft.is_open, range(index, index + _LONGEST_BOX + 1)))
    return len(lines) <= _LONGEST_BOX and any(has_contact(draft.texts[at]) for at in lines)


def mark_endings(draft: Draft) -> None:
    """Where nothing announces a signature, ask the classifier about the text's last lines."""
    lines = draft.open_lines()
    for position, index in enumerate(lines):
        if position + 1 < len(lines) and lines[position + 1] - index <= 2:
            continue
        following = next(draft.below(index), None)
        if position + 1 == len(lines) or (following is None and _heads_history(draft, index)):
            _mark_ending(draft, lines[max(position - LONGEST_SIGNATURE, 0) : position + 1])


def _heads_history(draft: Draft, index: int) -> bool:
    return Zone.ATTRIBUTION in draft.zones[index + 1 : index + 6]


def _mark_ending(draft: Draft, lines: list[int]) -> None:
    """Mark the last of these lines that together look most like a signature."""
    best, start, total = _SURE, len(lines), 0.0
    for position in range(len(lines) - 1, 0, -1):
        index = lines[position]
        text = draft.texts[index]
        if reads_as_sentence(text) or _BULLETED.match(text):
            break
        verdict = judge(draft.raw[index])
        total += verdict.signature - max(verdict.technical, 0)
        alone = not draft.is_open(index - 1) or draft.texts[index - 1].endswith((".", "?", "!"))
        if position == len(lines) - 1 and alone and _is_bare_name(text):
            total = max(total, 0) + _SURE
        introduced = draft.texts[lines[position - 1]][-1] in ":："
        if introduced:
            if start == position + 1 or total >= best:
                return
        elif total >= best and not _continues(draft, index):
            best, start = total, position
        if total < -2 * _SURE:
            break
    draft.mark(lines[start:], Zone.SIGNATURE)
