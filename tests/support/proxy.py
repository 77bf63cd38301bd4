"""A TCP proxy before a Dovecot, which drops, stalls and answers as troubled servers do."""

import socket
import threading
from contextlib import suppress
from functools import partial

from support.dovecot import HOST


class Link:
    """One client's connection."""

    def __init__(self, client, server):
        self.client = client
        self.server = server

    def answer(self, data):
        self.client.sendall(data)

    def drop(self):
        for end in (self.client, self.server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Proxy:
    """`with Proxy(dovecot) as proxy`. Hooks see whole lines, unless `tls` hides them.

    `on_command(line, link)` may return bytes to send to the server in the line's place.
    `edit_reply(line)` returns what the client gets. `drop_after` counts down the server's bytes.
    """

    def __init__(self, dovecot, tls=False):
        self._dovecot = dovecot
        self._tls = tls
        self._links = []
        self._flowing = threading.Event()
        self._flowing.set()
        self.refusing = False
        self.connections = 0
        self.commands = []
        self.downloaded = 0
        self.drop_after = None
        self.on_command = lambda line, link: None
        self.edit_reply = lambda line: line

    def __enter__(self):
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.drop()
        self.resume()

    def account_options(self):
        options = self._dovecot.account_options("tls" if self._tls else "none")
        options[options.index("--port") + 1] = str(self.port)
        return options

    def drop(self):
        for link in list(self._links):
            link.drop()

    def stall(self):
        """Let nothing more through to any client, and close nothing."""
        self._flowing.clear()

    def resume(self):
        self._flowing.set()

    def _accept(self):
        port = self._dovecot.tls_port if self._tls else self._dovecot.port
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                if self.refusing:
                    client.close()
                    continue
                link = Link(client, socket.create_connection((HOST, port)))
                threading.Thread(target=self._serve, args=[link], daemon=True).start()

    def _serve(self, link):
        with link.client, link.server:
            for end in (link.client, link.server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._links.append(link)
            replies = threading.Thread(
                target=self._relay, args=[link, link.server, self._pass_reply], daemon=True
            )
            replies.start()
            self._relay(link, link.client, self._pass_command)
            replies.join()
            self._links.remove(link)

    def _relay(self, link, source, pass_on):
        try:
            with suppress(OSError), source.makefile("rb") as stream:
                for piece in iter(partial(stream.read1, 4096), b"") if self._tls else stream:
                    pass_on(piece, link)
        finally:
            link.drop()

    def _pass_command(self, line, link):
        self.commands.append(line)
        replacement = self.on_command(line, link)
        link.server.sendall(line if replacement is None else replacement)

    def _pass_reply(self, line, link):
        self._flowing.wait()
        line = self.edit_reply(line)
        self.downloaded += len(line)
        if self.drop_after is not None:
            self.drop_after -= len(line)
            if self.drop_after < 0:
                line, self.drop_after = line[: self.drop_after], None
                link.answer(line)
                link.drop()
                return
        link.answer(line)


def answer(link, command, text):
    """Answer a command in the server's place; return this from `on_command`."""
    link.answer(b"%b %b\r\n" % (command.split()[0], text))
    return b""


def downloads(command):
    """Return the UIDs whose text a command asks for."""
    words = command.split()
    return list(map(int, words[3].split(b","))) if b"BODY.PEEK" in command else []
