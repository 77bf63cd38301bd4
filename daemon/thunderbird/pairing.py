"""Who may use the door: one-time codes, and the tokens that they buy. Only hashes are kept."""

import hmac
import json
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from hashlib import sha256

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.locks import lock

LOOPBACK = "127.0.0.1"
FORMAT = 1
CODE_SECONDS = 600
CODE_TRIES = 5
# Any caller gets a proof to test guesses against, so a code needs some 59 bits.
CODE_GROUPS = 3
KEPT_TOKENS = 10
_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # None looks like another.


@dataclass
class _State:
    port: int = 0
    code: str = ""
    expires: float = 0
    tries: int = 0
    tokens: list[str] = field(default_factory=list)

    def takes_code(self) -> bool:
        return self.tries > 0 and time.time() <= self.expires


class Pairing:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.path = home.path / "pairing.json"

    def wanted(self) -> bool:
        return bool(self.port())

    def port(self) -> int:
        return self._read().port

    def paired(self) -> bool:
        return bool(self._read().tokens)

    def new_code(self) -> str:
        groups = ["".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(CODE_GROUPS)]
        with self._editing() as state:
            state.port = state.port or _free_port()
            code = "-".join([str(state.port), *groups])
            state.code = _hash(_plain(code))
            state.expires, state.tries = time.time() + CODE_SECONDS, CODE_TRIES
        return code

    def redeem(self, code: str) -> str | None:
        """Return a new token for the right code, which then lapses."""
        with self._editing() as state:
            if not state.takes_code():
                return None
            state.tries -= 1
            if not secrets.compare_digest(_hash(_plain(code)), state.code):
                return None
            token = secrets.token_urlsafe(32)
            state.code, state.tries = "", 0
            state.tokens = [*state.tokens, _hash(token)][-KEPT_TOKENS:]
            return token

    def admits(self, token: str) -> bool:
        return any(secrets.compare_digest(_hash(token), known) for known in self._read().tokens)

    def proofs(self, challenge: str) -> list[str]:
        """Show that each token and the code are known here, without giving one away."""
        state = self._read()
        hashes = [*state.tokens, state.code] if state.takes_code() else state.tokens
        text = challenge.encode(errors="replace")
        return [hmac.new(bytes.fromhex(known), text, sha256).hexdigest() for known in hashes]

    def forget(self) -> None:
        self.path.unlink(missing_ok=True)

    def _read(self) -> _State:
        """A damaged file admits nobody, and the next code replaces it."""
        try:
            fields = json.loads(self.path.read_bytes())
            if fields.pop("format") > FORMAT:
                raise IqeError(f"{self.path} was written by a newer iqe-daemon. Upgrade this one.")
            return _State(**fields)
        except (FileNotFoundError, AttributeError, KeyError, TypeError, ValueError):
            return _State()

    @contextmanager
    def _editing(self) -> Iterator[_State]:
        self._home.create()
        with lock(self._home, "pairing"):
            state = self._read()
            before = asdict(state)
            yield state
            if (after := asdict(state)) != before:
                write_atomically(self.path, json.dumps({"format": FORMAT, **after}).encode())


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def _plain(code: str) -> str:
    return "".join(filter(str.isalnum, code)).upper()


def _hash(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
