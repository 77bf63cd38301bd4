import json
from queue import SimpleQueue
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from iqe.core.errors import IqeError
from iqe.daemon.thunderbird import desk
from support.bridge import encoded, frame
from support.letters import letter

RAW = encoded(letter("Office move"))
seeded = settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture
def handle(monkeypatch):
    """Put a function behind the request type `test`."""

    def route(function):
        monkeypatch.setitem(desk.ROUTES, "test", ("feed", lambda _home, _request: function()))

    return route


def test_a_reply_has_the_version_and_the_id(bridge):
    reply = bridge("summarize", raw=RAW, later="is ignored")

    assert (reply["version"], reply["id"], reply["length"]) == (1, 7, 3)


@pytest.mark.parametrize(("version", "error"), [(2, "daemon too old"), (0, "extension too old")])
def test_another_version_is_told_which_side_is_behind(bridge, version, error):
    reply = bridge("of that version", version=version)

    assert (reply["id"], reply["error"]) == (7, error)


@pytest.mark.parametrize(
    "changes",
    [
        {"version": "1"},
        {"id": None},
        {"id": 2**53},
        {"type": "other"},
        {"type": []},
        {"raw": None},
        {"raw": "not base64"},
        {"raw": "é"},
    ],
)
def test_a_wrong_field_is_refused(bridge, changes):
    assert bridge("summarize", **{"raw": RAW} | changes)["error"] == "malformed"


@pytest.mark.parametrize("sent", [b"", b"\xff", b"[]", b"{}", b"null", b"[" * 100_000], ids=len)
def test_a_frame_that_is_no_request_is_refused(bridge, sent):
    assert bridge.send(sent)["error"] == "malformed"


@seeded
@given(st.binary())
def test_any_bytes_get_a_reply(bridge, sent):
    assert bridge.send(sent)["error"] == "malformed"


NAMES = "raw raws text important folder folders key keys messages message_id date draft unread"
fields = st.sampled_from(NAMES.split())
values = st.recursive(
    st.sampled_from([None, True, -1, 1.5, "", "SGku", "\ud800", "0001-01-01T00:00+23:00"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(fields, inner),
)


@seeded
@given(
    st.sampled_from(sorted(set(desk.ROUTES) - {"report", "train", "rollback"})),
    st.dictionaries(fields, values, min_size=6),
)
def test_no_fields_make_a_handler_stumble(bridge, kind, given_fields):
    assert "failed with" not in bridge(kind, **given_fields).get("detail", "")


def test_a_frame_or_a_list_past_its_limit_is_told_the_limit(bridge):
    whole, part = bridge.send(None), bridge("lookup", messages=[{}] * 251)

    assert whole["error"] == part["error"] == "too large"
    assert "48 MiB" in whole["detail"]
    assert "250" in part["detail"]


def test_a_reply_that_would_pass_1_mib_once_escaped_becomes_an_error(bridge, handle):
    handle(lambda: {"text": "é" * 200_000})

    assert bridge("test")["error"] == "too large"


def raising(error):
    def fail():
        raise error

    return fail


def test_an_error_that_the_user_can_mend_is_passed_on(bridge, handle):
    handle(raising(IqeError("The disk is full. Free some space.")))
    reply = bridge("test")

    assert (reply["error"], reply["detail"]) == ("failed", "The disk is full. Free some space.")


def test_another_error_puts_no_mail_text_in_the_reply_or_the_log(bridge, handle, caplog):
    handle(raising(KeyError("private words")))
    reply = bridge("test")

    assert "KeyError" in reply["detail"]
    assert "KeyError" in caplog.text
    assert "private" not in json.dumps(reply) + caplog.text


def test_slow_requests_are_bounded_and_never_hold_up_a_summary(bridge, handle):
    freed, replies = Event(), SimpleQueue()
    handle(lambda: {"freed": freed.wait(60)})
    for _ in range(desk.MOST_WAITING):
        bridge.desk.take(frame("test"), replies.put)

    assert bridge("test")["error"] == "busy"
    assert bridge("summarize", raw=RAW)["length"]
    assert replies.empty()
    freed.set()
    assert all(json.loads(replies.get(timeout=60))["freed"] for _ in range(desk.MOST_WAITING))
    assert bridge("test")["freed"]


def test_work_goes_on_while_a_reply_is_not_read(bridge, handle):
    worked, replies, reading = SimpleQueue(), SimpleQueue(), Event()
    handle(lambda: worked.put(True) or {})

    def send(reply):
        reading.wait()
        replies.put(json.loads(reply)["id"])

    try:
        for number in range(3):
            bridge.desk.take(frame("test", id=number), send)
        assert all(worked.get(timeout=10) for _ in range(3))
    finally:
        reading.set()

    assert [replies.get(timeout=10) for _ in range(3)] == [0, 1, 2]
