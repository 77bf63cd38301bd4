"""A wait that another thread, or a signal, can end."""

import selectors
import socket
from contextlib import suppress


class Bell:
    """Unlike an Event, it can be awaited together with a socket and rung by a signal handler."""

    def __init__(self) -> None:
        self._ear, self._clapper = socket.socketpair()
        self._ear.setblocking(False)
        self._clapper.setblocking(False)

    def ring(self) -> None:
        with suppress(OSError):  # It is ringing already, or closed.
            self._clapper.send(b"!")

    def wait(self, seconds: float, also: socket.socket | None = None) -> bool:
        """Wait for a ring, for the time to pass or for `also` to speak. True in the last case."""
        with selectors.DefaultSelector() as selector:
            for source in filter(None, (self._ear, also)):
                selector.register(source, selectors.EVENT_READ)
            ready = [key.fileobj for key, _ in selector.select(max(seconds, 0))]
        if self._ear in ready:
            self._ear.recv(1 << 16)
        return also in ready

    def close(self) -> None:
        self._ear.close()
        self._clapper.close()
