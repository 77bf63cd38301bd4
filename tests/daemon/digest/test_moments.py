import time
from datetime import datetime

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.digest.moments import past_moment

NOW = datetime(2025, 4, 2, 10, 30)  # A Wednesday, three days into summer time.


@pytest.fixture(autouse=True)
def _in_central_europe():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        ("2025-04-02 09:00", "90min | 1.5h | 1,5 hours | 1h30m | 1 hour and 30 minutes ago | 9am"),
        ("2025-04-02 09:00", "9:00 | today 9:00 | 2025-04-02T07:00:00Z | 9 am | 07:00 UTC"),
        ("2025-04-02 09:30", "9.30 | 9.30am | today 9.30 | 9:30 UTC+2 | 2:30 GMT-5 | 7:30:00.000Z"),
        ("2025-03-31 00:00", "this week | the 31st"),
        ("2025-03-29 10:30", "four days"),
        ("2025-04-02 00:00", "today | TODAY | midnight | since this morning | wednesday"),
        ("2025-04-01 00:00", "yesterday | Tuesday | last tue | 1 April | April 1st | 20250401"),
        ("2025-04-01 12:00", "12:00 | noon | yesterday at noon | Tue, 1 Apr 2025 11:00:00 +0100"),
        ("2025-03-26 10:30", "1w | a week ago | last week | the past 7 days | 7.days.ago | 7D"),
        ("2025-03-26 00:00", "last wednesday | 26.03.2025 | 3/26/25 | 26-Mar-2025 | 2025/3/26"),
        ("2025-03-27 00:00", "thursday | the 27th"),
        ("2025-03-29 09:30", "96h"),
        ("2025-03-02 10:30", "1mo | last month"),
        ("2025-03-01 00:00", "march | March 2025 | 2025-03"),
        ("2025-01-02 00:00", "2025-01-02 | 2 jan"),
        ("2024-12-24 00:00", "24 December | dec 24"),
        ("2024-01-01 00:00", "2024"),
    ],
)
def test_a_time_is_read_as_people_write_it(meant, spellings):
    read = {typed: f"{past_moment(typed, NOW):%F %R}" for typed in spellings.split(" | ")}
    assert read == dict.fromkeys(read, meant)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("01/02/2025", "YYYY-MM-DD"),
        ("14.03", "a time or a day"),
        ("3m", "3min or 3mo"),
        ("2031-01-01", "future"),
        *((typed, "Write it like") for typed in ("", "3", "soon", "2025-02-30", "9:00 XYZ")),
        *((typed, "Write it like") for typed in ("99999 years", "1.5 months", "1" * 101, "3 ds")),
    ],
)
def test_a_doubtful_time_is_refused_with_advice(typed, advice):
    with pytest.raises(IqeError, match=advice):
        past_moment(typed, NOW)
