import socket
from contextlib import closing
from threading import Thread

import pytest

from iqe.daemon.live.bell import Bell
from iqe.daemon.live.idle import IdleRefusedError, idle

FOR_EVER = 3600


def converse(*script, seconds=FOR_EVER, ring=False):
    """Idle against a server that answers each line with the next entry; return what it heard."""
    ours, theirs = socket.socketpair()
    heard = []

    def serve():
        with theirs, theirs.makefile("rb") as lines:
            for reply in script:
                heard.append(lines.readline())
                theirs.sendall(reply)

    Thread(target=serve, daemon=True).start()
    with ours, closing(Bell()) as bell:
        if ring:
            bell.ring()
        idle(ours, bell, seconds)
    return heard


@pytest.mark.parametrize(
    "greeting", [b"+ idling\r\n* 3 EXISTS\r\n", b"* 3 exists\r\n+\r\n", b"+\r\n* 1 EXPUNGE\r\n"]
)
def test_news_around_the_servers_go_ahead_ends_the_wait(greeting):
    assert converse(greeting, b"idle OK\r\n") == [b"idle IDLE\r\n", b"DONE\r\n"]


@pytest.mark.parametrize("options", [{"seconds": 0.01}, {"ring": True}])
def test_the_clock_or_the_bell_ends_it_politely(options):
    assert converse(b"+\r\n* OK Still here\r\n", b"idle OK\r\n", **options)[-1] == b"DONE\r\n"


def test_a_refusal_and_a_farewell_are_told_apart():
    with pytest.raises(IdleRefusedError):
        converse(b"idle NO not now\r\n")
    with pytest.raises(ConnectionError):
        converse(b"+\r\n* BYE\r\n")
