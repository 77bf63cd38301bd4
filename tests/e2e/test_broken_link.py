"""When the link to the daemon is broken, the add-on says how to mend it, and then recovers."""

import json
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from support.letters import letter


@pytest.fixture
def without_native_messaging(thunderbird, user):
    next(user.folder.rglob("iqe_daemon.json")).unlink()
    thunderbird.call("restartAddOn")
    yield
    user.setup()


def speaking(version, xpi):
    """Return a copy of the extension that speaks another version of the messages."""
    copy = xpi.with_stem(f"version-{version}")
    with zipfile.ZipFile(xpi) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(b"VERSION = 1", b"VERSION = %d" % version)
            )
    return copy


@contextmanager
def stranger_on(port):
    """Listen where the daemon did, agree to everything, and yield the routes posted to."""
    routes = []

    class Stranger(BaseHTTPRequestHandler):
        def do_OPTIONS(self):
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.send_header("Access-Control-Allow-Headers", "Authorization, Content-Type")
            self.end_headers()

        def do_POST(self):
            routes.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            self.do_OPTIONS()
            self.wfile.write(json.dumps({"proofs": ["0" * 64], "token": "any"}).encode())

    with HTTPServer(("127.0.0.1", port), Stranger) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield routes
        finally:
            server.shutdown()


@pytest.mark.usefixtures("without_native_messaging")
def test_with_no_daemon_the_panel_says_what_to_run_and_can_try_again(thunderbird, panel, user):
    assert "iqe-daemon setup" in thunderbird.show(letter("No daemon"))["text"]
    thunderbird.save_screenshot("no-daemon.png")

    user.setup()
    panel.click("button", "Try Again")

    panel.wait_for(".chosen")


def test_after_a_crash_the_next_message_gets_a_new_bridge(thunderbird, user, xpi):
    xpi.with_name("bridge").write_text("#!/bin/sh\nhead -c 4 >/dev/null\nexit 1\n")
    thunderbird.call("restartAddOn")

    assert "iqe-daemon setup" in thunderbird.show(letter("Crash"))["text"]

    user.setup()
    assert thunderbird.show(letter("After the crash"))["sentences"]


def test_a_mismatch_says_which_side_to_upgrade(thunderbird, panel, xpi):
    thunderbird.show(letter("Mismatch"))

    for version, advice in [(2, "Upgrade iqe-daemon"), (0, "upgrade the add-on")]:
        thunderbird.install(speaking(version, xpi))
        panel.wait_for(".problem", advice)

    thunderbird.install(xpi)
    panel.wait_for(".chosen")


@pytest.mark.usefixtures("without_native_messaging")
def test_a_sandboxed_thunderbird_is_paired_by_a_code(thunderbird, panel, user):
    thunderbird.show(letter("Sandboxed"))
    code = user.run("pair").strip()

    def enter(typed):
        page.call("type", "#code", typed)
        page.click("button", "Pair")

    with user.running_daemon():
        panel.click("button", "Settings")
        page = thunderbird.page("options")
        page.wait_for("#state", "iqe-daemon setup")
        enter("tomorrow")
        page.wait_for("#pairing-problem", "A code looks like")
        user.wait_for_door(code)
        enter(f"{code[:-9]}AAAA-AAAA")
        page.wait_for("#pairing-problem", "That code is wrong")
        thunderbird.save_screenshot("pairing.png")
        enter(f" {code.lower()} ")
        page.wait_for("#state", "Connected, by pairing")
        thunderbird.call("closeOthers")
        panel.wait_for(".chosen")

        # With no bridge to keep it awake, Thunderbird suspends the add-on.
        assert thunderbird.call("suspendAddOn") == "stopped"
        panel.click(".reject")
        panel.wait_for(".notice", "not important")
        assert thunderbird.call("suspendAddOn") == "stopped"
        assert thunderbird.show(letter("Through the door"))["sentences"]

    assert "iqe-daemon service install" in thunderbird.show(letter("Door shut"))["text"]
    with stranger_on(int(code.partition("-")[0])) as routes, thunderbird.options() as page:
        page.wait_for("#state", "iqe-daemon pair")
        enter(code)
        page.wait_for("#pairing-problem", "That code is wrong")
        assert set(routes) == {"/prove"}

        page.click("#unpair")
        page.wait_for("#state", "iqe-daemon setup")
