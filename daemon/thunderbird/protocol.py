"""The envelope of the requests and replies that docs/bridge.md defines."""

import base64
import json
import logging
from collections.abc import Callable
from typing import Any, TypeVar

from iqe.core.errors import IqeError
from iqe.daemon.thunderbird.frames import LARGEST_REPLY_BYTES, LARGEST_REQUEST_BYTES

OLDEST_VERSION = 1
VERSION = 1
LARGEST_ID = 2**53 - 1

Reply = dict[str, Any]
T = TypeVar("T")

log = logging.getLogger(__name__)


class RefusalError(Exception):
    """A request that is not carried out: `error` is for the extension, `detail` for people."""

    def __init__(self, error: str, detail: str) -> None:
        super().__init__(detail)
        self.fields = {"error": error, "detail": detail}


class Fields:
    """A JSON object from outside, whose fields are checked as they are read."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def optional(self, name: str, kind: type[T]) -> T | None:
        return None if self._values.get(name) is None else self.required(name, kind)

    def required(self, name: str, kind: type[T]) -> T:
        return _checked(name, self._values.get(name), kind)

    def each(self, name: str, kind: type[T], limit: int) -> list[T]:
        """Return a list's items. A list that is left out is empty."""
        items = self.optional(name, list) or []
        if len(items) > limit:
            raise RefusalError("too large", f'Send at most {limit:,} "{name}" at a time.')
        return [_checked(name, item, kind) for item in items]

    def raw(self) -> bytes:
        return decode(self.required("raw", str))


class Request(Fields):
    def __init__(self, frame: bytes | None) -> None:
        """Read a frame; None stands for one that was too large to read."""
        if frame is None:
            limit = LARGEST_REQUEST_BYTES >> 20
            detail = f"The request is over {limit} MiB. Leave out attachments."
            raise RefusalError("too large", detail)
        try:
            values = json.loads(frame)
        except (ValueError, RecursionError):
            values = None
        match values:
            case {"version": int(version), "id": int(number)} if 0 <= number <= LARGEST_ID:
                super().__init__(values)
                self.id, self._version = number, version
            case _:
                detail = 'Send a JSON object with the integers "version" and "id".'
                raise RefusalError("malformed", detail)

    def kind(self) -> str:
        if self._version > VERSION:
            raise RefusalError("daemon too old", "The add-on is newer. Upgrade iqe-daemon.")
        if self._version < OLDEST_VERSION:
            raise RefusalError("extension too old", "iqe-daemon is newer. Upgrade the add-on.")
        return self.required("type", str)


def decode(raw: str) -> bytes:
    try:
        return base64.b64decode(raw, validate=True)
    except ValueError:
        raise RefusalError("malformed", 'A "raw" message must be in base64.') from None


def answer(request: Request, handle: Callable[[Request], Reply]) -> bytes:
    """Return the handler's reply, or the error that it ran into."""
    try:
        reply = encode(request.id, handle(request))
        if len(reply) > LARGEST_REPLY_BYTES:
            raise RefusalError("too large", "The reply is over 1 MiB. Ask for less at a time.")
        return reply
    except RefusalError as refusal:
        return encode(request.id, refusal.fields)
    except (IqeError, OSError) as error:
        return encode(request.id, {"error": "failed", "detail": str(error)})
    except Exception as error:  # noqa: BLE001 - one message must not end the bridge.
        # Only the kind is told, since the exception's text may quote the mail.
        kind = type(error).__name__
        log.error("A request failed with %s.", kind)
        detail = f"iqe-daemon failed with {kind}. Run iqe-daemon doctor."
        return encode(request.id, {"error": "failed", "detail": detail})


def fits(reply: Reply) -> bool:
    return len(encode(LARGEST_ID, reply)) <= LARGEST_REPLY_BYTES


def encode(request_id: int | None, reply: Reply) -> bytes:
    return json.dumps({"version": VERSION, "id": request_id, **reply}, allow_nan=False).encode()


def _checked(name: str, value: object, kind: type[T]) -> T:
    if isinstance(value, str) and not value.isascii():
        # JavaScript's strings may hold half a surrogate pair, which SQLite would not take.
        value = value.encode(errors="replace").decode()
    if not isinstance(value, kind):
        raise RefusalError("malformed", f'The field "{name}" is missing or has a wrong type.')
    return value
