import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iqe.core.errors import IqeError
from iqe.core.summary import Summary, SummarySentence
from iqe.daemon.thunderbird.protocol import answer


def echo(raw):
    return Summary("id", (SummarySentence(raw.decode("latin-1"), 1, 1.0, {}),), None, "echo")


def ask(summarize=echo, **changes):
    request = {"version": 1, "id": 7, "type": "summarize", "raw": "SGku"} | changes
    return json.loads(answer(json.dumps(request).encode(), summarize))


def raising(error):
    def summarize(_raw):
        raise error

    return summarize


def test_a_reply_has_the_version_the_id_and_the_summary():
    assert ask(later="is ignored") == {"version": 1, "id": 7, "summary": echo(b"Hi.").to_json()}


@pytest.mark.parametrize(("version", "error"), [(2, "daemon too old"), (0, "extension too old")])
def test_another_version_is_told_which_side_is_behind(version, error):
    reply = ask(version=version, type="of that version")

    assert (reply["id"], reply["error"]) == (7, error)


@pytest.mark.parametrize(
    "changes",
    [
        {"version": "1"},
        {"id": None},
        {"id": 2**53},
        {"type": "other"},
        {"raw": None},
        {"raw": "not base64"},
        {"raw": "é"},
    ],
)
def test_a_wrong_field_is_refused(changes):
    assert ask(**changes)["error"] == "malformed"


@pytest.mark.parametrize("frame", [b"", b"\xff", b"[]", b"{}", b"null", b"[" * 100_000], ids=len)
def test_a_frame_that_is_no_request_is_refused(frame):
    assert json.loads(answer(frame, echo))["error"] == "malformed"


@settings(derandomize=True, deadline=None)
@given(st.binary())
def test_any_bytes_get_a_reply(frame):
    assert json.loads(answer(frame, echo))["version"] == 1


def test_a_frame_past_the_limit_is_told_the_limit():
    reply = json.loads(answer(None, echo))

    assert reply["error"] == "too large"
    assert "48 MiB" in reply["detail"]


def test_a_summary_that_would_pass_1_mib_once_escaped_becomes_a_reason():
    summary = ask(lambda _: echo(b"\xe9" * 200_000))["summary"]

    assert (summary["sentences"], summary["reason"]) == ([], "too large")


def test_an_error_that_the_user_can_mend_is_passed_on():
    reply = ask(raising(IqeError("The model is damaged. Roll it back.")))

    assert (reply["error"], reply["detail"]) == ("failed", "The model is damaged. Roll it back.")


def test_another_error_puts_no_mail_text_in_the_reply_or_the_log(caplog):
    reply = ask(raising(KeyError("private words")))

    assert "KeyError" in reply["detail"]
    assert "KeyError" in caplog.text
    assert "private" not in json.dumps(reply) + caplog.text
