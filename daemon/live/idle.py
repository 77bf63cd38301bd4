"""IMAP's IDLE (RFC 2177), spoken on the socket itself.

IMAPClient's own fails if news comes before the server's "+", and overlooks news that comes in
one packet with it. Both happen just when mail arrives in a burst.
"""

import re
import socket
import time

from iqe.daemon.live.bell import Bell

LONGEST_LINE = 1 << 20

_TAG = b"idle"
_NEWS = re.compile(rb"\* (\d+ (EXISTS|EXPUNGE)|VANISHED)\b", re.IGNORECASE)


class IdleRefusedError(Exception):
    """The server offers IDLE, but not now or not here."""


def idle(connection: socket.socket, bell: Bell, seconds: float) -> None:
    """Return when the open folder changes, the bell rings or the time is up."""
    deadline = time.monotonic() + seconds
    server = _Server(connection)
    connection.sendall(_TAG + b" IDLE\r\n")
    while not (server.idling or server.done):
        server.hear()
    while not (server.news or server.done) and (left := deadline - time.monotonic()) > 0:
        if not bell.wait(left, also=connection):
            break
        server.hear()
    if not server.done:
        connection.sendall(b"DONE\r\n")
    while not server.done:
        server.hear()
    if not server.idling:
        raise IdleRefusedError


class _Server:
    """What the server has said since the command."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self.idling = self.news = self.done = False

    def hear(self) -> None:
        """Read up to the end of a line, so that no half of one is left for IMAPClient."""
        heard = bytearray()
        while not heard.endswith(b"\n"):
            # More than a TLS record holds, so that nothing stays behind in its buffer.
            chunk = self._connection.recv(1 << 16)
            if not chunk or len(heard) > LONGEST_LINE:
                raise ConnectionResetError
            heard += chunk
        for line in heard.splitlines():
            self.idling |= line.startswith(b"+")
            self.done |= line.startswith(_TAG + b" ")
            self.news |= bool(_NEWS.match(line))
