"""What a subject line says: reply or forward, and about what."""

import re

from iqe.core.mail.alignment import words

_REPLY = "re|aw|sv|antw|res|r|rif|odp|ответ|отв|回复|回覆|答复|返信"
_FORWARD = "fwd?|wg|tr|rv|enc|i|doorst|пересл|转发|轉寄|転送"
_COLON = r"\.?(?:\[\d{1,3}\])? ?[:：]"
_TAGS = r"(?:\[[^\]:]{1,40}\] ?){0,3}"
REPLY = re.compile(rf"{_TAGS}(?:{_REPLY}){_COLON}", re.IGNORECASE)
FORWARD = re.compile(rf"{_TAGS}\[?(?:{_FORWARD}){_COLON}|.*\(fwd\)$", re.IGNORECASE)
# List archives drop "Re:", so behind a list's tag "Fwd:" may be an answer to a forward.
OWN_FORWARD = re.compile(rf"(?:{_FORWARD}){_COLON}", re.IGNORECASE)
_PREFIX = re.compile(rf"\s*(?:(?:{_REPLY}|{_FORWARD}){_COLON}|\[[^\]]{{0,40}}\])", re.IGNORECASE)
_OLD_SUBJECT = re.compile(r"[(\[]\s?was\b:?(.*)", re.IGNORECASE)
_ACCENTED = re.compile("[\xc0-\u024f]")


def topic(subject: str) -> str:
    """Return what the subjects of one thread have in common."""
    start = 0
    while prefix := _PREFIX.match(subject, start):
        start = prefix.end()
    # Folding puts spaces into long subjects, some clients cut them short, and some garble accents.
    return _ACCENTED.sub("", "".join(words(subject[start:])))[:40]


def topics(subject: str) -> list[str]:
    """Return the topic, and the former one of "New (was: Old)"."""
    return [topic(each) for each in (subject, *_OLD_SUBJECT.findall(subject))]
