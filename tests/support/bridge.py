"""The add-on's side of the bridge, in this process."""

import base64
import json
from queue import SimpleQueue

from iqe.daemon.thunderbird.desk import Desk


def encoded(message):
    return base64.b64encode(bytes(message)).decode()


def frame(kind, **fields):
    return json.dumps({"version": 1, "id": 7, "type": kind} | fields).encode()


class Caller:
    def __init__(self, home):
        self.desk = Desk(home)

    def send(self, frame):
        replies = SimpleQueue()
        self.desk.take(frame, replies.put)
        return json.loads(replies.get(timeout=120))

    def __call__(self, kind, **fields):
        return self.send(frame(kind, **fields))

    def feed(self, *messages, folder="Inbox", **fields):
        """Hand over messages, keyed by their Message-IDs."""
        fed = [{"key": message["Message-ID"], "raw": encoded(message)} for message in messages]
        return self("feed", folder=folder, messages=fed, **fields)
