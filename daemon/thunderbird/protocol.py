"""The versioned requests and replies that docs/thunderbird.md defines."""

import base64
import json
import logging
from collections.abc import Callable
from typing import Any

from iqe.core.errors import IqeError
from iqe.core.mail.message import Reason
from iqe.core.summary import Summary
from iqe.daemon.thunderbird.frames import LARGEST_REPLY_BYTES, LARGEST_REQUEST_BYTES

OLDEST_VERSION = 1
VERSION = 1
LARGEST_ID = 2**53 - 1

log = logging.getLogger(__name__)


class RefusalError(Exception):
    """A request that gets no summary: `error` is for the extension, `detail` for people."""

    def __init__(self, error: str, detail: str) -> None:
        super().__init__(detail)
        self.fields = {"error": error, "detail": detail}


def answer(frame: bytes | None, summarize: Callable[[bytes], Summary]) -> bytes:
    """Return the reply to any frame; None stands for one that was too large to read."""
    request_id = None
    try:
        request = _parse(frame)
        request_id = request["id"]
        summary = summarize(_raw_message(request))
        reply = _encode(request_id, summary=summary.to_json())
        if len(reply) > LARGEST_REPLY_BYTES:
            too_large = Summary("", (), Reason.TOO_LARGE, summary.model)
            return _encode(request_id, summary=too_large.to_json())
        return reply
    except RefusalError as refusal:
        return _encode(request_id, **refusal.fields)
    except IqeError as error:
        return _encode(request_id, error="failed", detail=str(error))
    except Exception as error:  # noqa: BLE001 - one message must not end the bridge.
        # Only the kind is told, since the exception's text may quote the mail.
        kind = type(error).__name__
        log.error("A summary failed with %s.", kind)
        detail = f"iqe-daemon failed with {kind}. Save the message and run iqe-daemon summarize."
        return _encode(request_id, error="failed", detail=detail)


def _parse(frame: bytes | None) -> dict[str, Any]:
    if frame is None:
        limit = LARGEST_REQUEST_BYTES >> 20
        raise RefusalError("too large", f"The request is over {limit} MiB. Leave out attachments.")
    try:
        request = json.loads(frame)
    except (ValueError, RecursionError):
        request = None
    match request:
        case {"version": int(), "id": int(request_id)} if 0 <= request_id <= LARGEST_ID:
            return dict(request)
    raise RefusalError("malformed", 'Send a JSON object with the integers "version" and "id".')


def _raw_message(request: dict[str, Any]) -> bytes:
    if request["version"] > VERSION:
        raise RefusalError("daemon too old", "The add-on is newer. Upgrade iqe-daemon.")
    if request["version"] < OLDEST_VERSION:
        raise RefusalError("extension too old", "iqe-daemon is newer. Upgrade the add-on.")
    if request.get("type") != "summarize":
        raise RefusalError("malformed", 'The "type" must be "summarize".')
    try:
        return base64.b64decode(request["raw"], validate=True)
    except (KeyError, TypeError, ValueError):
        raise RefusalError("malformed", 'The "raw" message must be in base64.') from None


def _encode(request_id: int | None, **fields: object) -> bytes:
    return json.dumps({"version": VERSION, "id": request_id, **fields}, allow_nan=False).encode()
