"""Hold the loopback port, and start a server at the first knock: idle, the door costs nothing."""

import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from threading import Thread

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.thunderbird.pairing import LOOPBACK, Pairing

PAUSE_AFTER_CRASH_SECONDS = 5


@contextmanager
def open_door(home: Home) -> Iterator[None]:
    port = Pairing(home).port()
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise IqeError(
            f"Cannot listen on port {port}: {error.strerror}. "
            "Run `iqe-daemon pair --forget`, then pair again."
        ) from None
    closed, closer = socket.socketpair()
    keeper = Thread(target=_keep, args=[home, listener, closed], daemon=True)
    with listener, closed, closer:
        keeper.start()
        try:
            yield
        finally:
            closer.send(b"!")
            keeper.join()


def _keep(home: Home, listener: socket.socket, closed: socket.socket) -> None:
    processes = multiprocessing.get_context("spawn")
    while closed not in wait([listener, closed]):
        server = processes.Process(target=_serve, args=[home, listener])
        server.start()
        if closed in wait([server.sentinel, closed]):
            server.terminate()
        server.join()
        if server.exitcode:
            wait([closed], PAUSE_AFTER_CRASH_SECONDS)


def _serve(home: Home, listener: socket.socket) -> None:
    from iqe.daemon.thunderbird.door_server import serve  # Loads the reader and the model.

    serve(home, listener)
