"""A moment in the past, as people type it."""

import re
import warnings
from datetime import date, datetime, timedelta
from typing import Any

from dateutil import parser
from dateutil.relativedelta import relativedelta

from iqe.core.errors import IqeError

LONGEST = 100

_UNITS = {
    "seconds": "s|secs?|seconds?",
    "minutes": "mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|wks?|weeks?",
    "months": "mos?|months?",
    "years": "y|yrs?|years?",
}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {word: count for count, word in enumerate(_NUMBERS, 1)}
_COUNTS |= dict.fromkeys(("a", "an", "last", "past"), 1)
_SPAN = re.compile(rf"(\d+(?:[.,]\d\d?)?|(?:{'|'.join(_COUNTS)})\b)[ .]?([a-z]+)[ .,]*(?:and )?")
_DOTTED = re.compile(r"(?<![\d.:])(\d+)\.(\d+)(?![\d.])( ?[ap]\.?m)?")
_CLOCK_WORDS = {"noon": "12:00", "midnight": "0:00"}


def past_moment(typed: str, now: datetime) -> datetime:
    """Return the moment, with its zone. `now` is local time without one."""
    try:
        if len(typed) > LONGEST:
            raise ValueError
        text = " ".join(typed.lower().split()).removeprefix("since ").removeprefix("the ")
        moment = (_span_before(text, now) or _date(text, now)).astimezone()
    except (ValueError, OverflowError, OSError, parser.UnknownTimezoneWarning):
        raise IqeError(
            f"Cannot read {typed[:LONGEST]!r} as a time. Write it like 90min, '3 days', yesterday,"
            " monday, 14:30, '3 March' or '2025-03-03 14:30 +0100'."
        ) from None
    if moment > now.astimezone():
        raise IqeError(f"{typed!r} lies in the future. Give an earlier time.")
    return moment


def past_day(typed: str, now: datetime) -> date:
    return past_moment(typed, now).date()


def _span_before(text: str, now: datetime) -> datetime | None:
    text = re.sub(r"^(-|(last|past) (?=\d))|[ .]ago$", "", text)
    if not text or _SPAN.sub("", text):
        return None
    moment = now
    for count, word in _SPAN.findall(text):
        if word == "m" and "h" not in text:
            raise IqeError(f"{count}m could be minutes or months. Write {count}min or {count}mo.")
        word = "min" if word == "m" else word
        unit = next((unit for unit, forms in _UNITS.items() if re.fullmatch(forms, word)), None)
        if unit is None:
            return None
        span: dict[str, Any] = {unit: _COUNTS.get(count) or float(count.replace(",", "."))}
        if unit in ("seconds", "minutes", "hours"):  # These go by the clock through summer time.
            moment = (moment.astimezone() - timedelta(**span)).astimezone().replace(tzinfo=None)
        else:
            moment -= relativedelta(**span)
    return moment


def _date(text: str, now: datetime) -> datetime:
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    text = _spelled_out(text, today)
    if re.fullmatch(r"(19|20)\d\d", text):
        text += "-01-01"
    elif re.fullmatch(r"\d{1,7}", text):
        raise ValueError  # Days, hours or a date?
    last = text.startswith("last ")
    text = text.removeprefix("last ")

    def read(default: datetime, *, dayfirst: bool = False) -> datetime:
        with warnings.catch_warnings(action="error"):
            return parser.parse(text.upper(), default=default, dayfirst=dayfirst)

    # Whatever differs between two defaults was left out.
    one, other = read(datetime(2004, 1, 1)), read(datetime(2008, 3, 3))
    if not re.match(r"\d{4}", text) and one != read(datetime(2004, 1, 1), dayfirst=True):
        raise IqeError(f"In {text!r} the day could come first or the month. Write YYYY-MM-DD.")
    if one.year == other.year:
        return one
    if one.month == other.month:
        step, moment = relativedelta(years=1), read(today.replace(month=1, day=1))
    elif one.day == other.day:
        days = (today - timedelta(back) for back in range(62))
        step, moment = relativedelta(months=1), read(next(d for d in days if d.day == one.day))
    else:
        step, moment = relativedelta(days=7 if one.weekday() == other.weekday() else 1), read(today)
    too_late = moment.astimezone() > now.astimezone() or (last and moment.date() == today.date())
    return moment - step if too_late else moment


def _spelled_out(text: str, today: datetime) -> str:
    """Rewrite what dateutil would refuse, or worse, misread."""
    days = {
        "today": today,
        "this morning": today,
        "yesterday": today - timedelta(1),
        "this week": today - timedelta(today.weekday()),
        "this month": today.replace(day=1),
        "this year": today.replace(month=1, day=1),
    }
    for word, day in days.items():
        text = text.replace(word, f"{day:%Y-%m-%d}")
    for word, clock in _CLOCK_WORDS.items():
        text = text.replace(word, clock)
    text = re.sub(r"(utc|gmt) ?(?=[-+]\d)", "", text)  # It takes UTC+2 for two hours west.
    return _DOTTED.sub(_clock, text)


def _clock(dotted: re.Match[str]) -> str:
    hour, minute, half_of_day = dotted.groups("")
    if len(minute) != 2:
        raise ValueError
    if not half_of_day and 1 <= int(minute) <= 12:
        raise IqeError(f"{dotted[0]!r} could be a time or a day. Write HH:MM or YYYY-MM-DD.")
    return f"{hour}:{minute}{half_of_day}"
