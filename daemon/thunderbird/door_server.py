"""The bridge's requests over loopback HTTP, for a Thunderbird in a sandbox."""

import json
import multiprocessing
import signal
import socket
import sys
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from multiprocessing.connection import wait
from queue import SimpleQueue
from socketserver import ThreadingTCPServer
from threading import BoundedSemaphore, Event, Thread
from typing import Any

from iqe.daemon.home import Home
from iqe.daemon.thunderbird.desk import Desk, warm_up_when
from iqe.daemon.thunderbird.frames import LARGEST_REQUEST_BYTES
from iqe.daemon.thunderbird.pairing import LOOPBACK, Pairing

IDLE_SECONDS = 600
STALL_SECONDS = 10
MOST_CONNECTIONS = 32
LARGEST_STRANGERS_BYTES = 1024
ADD_ON_SCHEME = "moz-extension://"


def serve(home: Home, listener: socket.socket) -> None:
    """Answer until nobody has called for a while, or the process that started this one is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the daemon, which ends this.
    parent = multiprocessing.parent_process()
    assert parent
    with closing(Desk(home)) as desk, _Server(listener, desk, Pairing(home)) as server:
        Thread(target=warm_up_when, args=[server.answered, home], daemon=True).start()
        while wait([listener, parent.sentinel], IDLE_SECONDS) == [listener]:
            server.handle_request()


class _Server(ThreadingTCPServer):
    def __init__(self, listener: socket.socket, desk: Desk, pairing: Pairing) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.desk, self.pairing = desk, pairing
        self.answered = Event()
        self.hosts = {f"{name}:{listener.getsockname()[1]}" for name in (LOOPBACK, "localhost")}
        self._places = BoundedSemaphore(MOST_CONNECTIONS)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        finally:
            self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(error := sys.exception(), ConnectionError):
            print(f"A request at the door failed with {type(error).__name__}.", file=sys.stderr)


class _TurnedAwayError(Exception):
    def __init__(self, status: HTTPStatus, detail: str) -> None:
        self.status = status
        self.body = json.dumps({"error": status.phrase.lower(), "detail": detail}).encode()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = STALL_SECONDS
    disable_nagle_algorithm = True

    def do_OPTIONS(self) -> None:
        """Answer a browser's preflight, so that the add-on needs no host permission."""
        try:
            self._check_caller()
            self._send(HTTPStatus.OK, b"{}")
        except _TurnedAwayError as refusal:
            self._send(refusal.status, refusal.body)

    def do_POST(self) -> None:
        try:
            self._check_caller()
            routes = {"/prove": self._prove, "/pair": self._pair, "/bridge": self._bridge}
            if self.path not in routes:
                raise _TurnedAwayError(HTTPStatus.NOT_FOUND, f"Post to {' or '.join(routes)}.")
            self._send(HTTPStatus.OK, routes[self.path]())
        except _TurnedAwayError as refusal:
            self._send(refusal.status, refusal.body)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: a request line is a stranger's text."""

    def _check_caller(self) -> None:
        # A web page gives itself away by its Origin, or by its own name if that was rebound here.
        if self.headers.get("Host", "").lower() not in self.server.hosts:
            raise _TurnedAwayError(HTTPStatus.FORBIDDEN, f"Call the door as {LOOPBACK}.")
        if "Origin" in self.headers and not self._add_on():
            raise _TurnedAwayError(HTTPStatus.FORBIDDEN, "Only an add-on may call the door.")

    def _add_on(self) -> str | None:
        origin = self.headers.get("Origin", "")
        return origin if origin.startswith(ADD_ON_SCHEME) and origin.isprintable() else None

    def _bridge(self) -> bytes:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not self.server.pairing.admits(token):
            detail = "This add-on is not paired. Run iqe-daemon pair, and enter its code."
            raise _TurnedAwayError(HTTPStatus.UNAUTHORIZED, detail)
        replies = SimpleQueue[bytes]()
        self.server.desk.take(self._body(LARGEST_REQUEST_BYTES), replies.put)
        reply = replies.get()
        self.server.answered.set()
        return reply

    def _prove(self) -> bytes:
        return json.dumps({"proofs": self.server.pairing.proofs(self._field("challenge"))}).encode()

    def _pair(self) -> bytes:
        code = self._field("code")
        if not (token := code and self.server.pairing.redeem(code)):
            detail = "The code is wrong or has lapsed. Run iqe-daemon pair for a new one."
            raise _TurnedAwayError(HTTPStatus.UNAUTHORIZED, detail)
        return json.dumps({"token": token}).encode()

    def _field(self, name: str) -> str:
        try:
            return str(json.loads(self._body(LARGEST_STRANGERS_BYTES))[name])
        except (KeyError, RecursionError, TypeError, ValueError):
            return ""

    def _body(self, limit: int) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise _TurnedAwayError(HTTPStatus.LENGTH_REQUIRED, "Send a Content-Length.")
        if float(length) > limit:
            detail = f"The request is over {limit:,} bytes. Leave out attachments."
            raise _TurnedAwayError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        return self.rfile.read(int(float(length)))

    def _send(self, status: HTTPStatus, body: bytes) -> None:
        self.send_response(status)
        if origin := self._add_on():
            self.send_header("Access-Control-Allow-Origin", origin)
            self.send_header("Access-Control-Allow-Headers", "Authorization, Content-Type")
            self.send_header("Access-Control-Max-Age", "86400")
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
