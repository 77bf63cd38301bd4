"""Hand each request to its handler, so that slow work never holds up the panel."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import BoundedSemaphore, Event

from iqe.core.errors import IqeError
from iqe.daemon import jobs
from iqe.daemon.home import Home
from iqe.daemon.thunderbird import control, feed, panel, reading_aids
from iqe.daemon.thunderbird.protocol import RefusalError, Reply, Request, answer, encode

MOST_WAITING = 64
# A summary gives up the interpreter dozens of times. By default each costs 5 ms beside a feed.
SWITCH_SECONDS = 0.0002

Handler = Callable[[Home, Request], Reply]

# Each lane is a thread that keeps its requests in order. With no lane, the caller's thread works.
ROUTES: dict[str, tuple[str | None, Handler]] = {
    "summarize": (None, panel.summarize),
    "teach": ("teach", panel.teach),
    "thread": ("aids", reading_aids.thread),
    "asks": ("aids", reading_aids.asks),
    "lookup": ("aids", reading_aids.lookup),
    "status": ("control", control.status),
    "train": ("control", control.train),
    "rollback": ("control", control.rollback),
    "report": ("report", control.report),
    "feed-plan": ("feed", feed.plan),
    "feed": ("feed", feed.add),
    "feed-remove": ("feed", feed.remove),
    "feed-keep": ("feed", feed.keep),
}


def warm_up_when(answered: Event, home: Home) -> None:
    """Load what only some mail needs, once that no longer delays the first reply."""
    answered.wait()
    with suppress(IqeError):  # A request reports a model that is unreadable.
        jobs.warm_up(home)


class Desk:
    def __init__(self, home: Home) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self._home = home
        self._lanes = {lane: ThreadPoolExecutor(1) for lane, _ in ROUTES.values() if lane}
        # Thunderbird reads no reply while it lists mail, and a full pipe must not stop the lane.
        self._senders = {lane: ThreadPoolExecutor(1) for lane in self._lanes}
        self._places = BoundedSemaphore(MOST_WAITING)

    def take(self, frame: bytes | None, send: Callable[[bytes], object]) -> None:
        """Send one reply to any frame, now or from another thread."""
        request_id = None
        try:
            request = Request(frame)
            request_id = request.id
            self._route(request, send)
        except RefusalError as refusal:
            send(encode(request_id, refusal.fields))

    def close(self) -> None:
        """Finish what was taken."""
        for thread in (*self._lanes.values(), *self._senders.values()):
            thread.shutdown()

    def _route(self, request: Request, send: Callable[[bytes], object]) -> None:
        if request.kind() not in ROUTES:
            raise RefusalError("malformed", f'The "type" must be one of: {", ".join(ROUTES)}.')
        lane, handler = ROUTES[request.kind()]

        def work() -> bytes:
            return answer(request, lambda _: handler(self._home, request))

        if lane is None:
            send(work())
        elif self._places.acquire(blocking=False):
            reply = self._lanes[lane].submit(work)
            sent = self._senders[lane].submit(lambda: send(reply.result()))
            sent.add_done_callback(lambda _: self._places.release())
        else:
            raise RefusalError("busy", "Too many requests wait. Try again when they are answered.")
