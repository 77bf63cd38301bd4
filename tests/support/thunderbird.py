"""A real Thunderbird on a virtual screen, with a profile of its own, driven through Marionette."""

import base64
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from marionette_driver import Wait
from marionette_driver.addons import Addons
from marionette_driver.marionette import Marionette

from iqe.daemon.home import Home
from iqe.daemon.store import open_store
from support.mailboxes import write_mbox
from support.programs import require

PATIENCE_SECONDS = 60
WINDOW_SCRIPTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
DOCUMENT_SCRIPTS = Path(__file__).with_name("thunderbird_document.js").read_text(encoding="utf-8")

# With no name lookups and no proxy, Thunderbird can reach only the addresses that a test gives it.
OFF_THE_NETWORK = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.manage-offline-status": False,
    "offline.autoDetect": False,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.update.enabled": False,
    "mail.inappnotifications.enabled": False,
    "mailnews.start_page.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
QUIET = {
    "extensions.webextOptionalPermissionPrompts": False,
    "mail.accounthub.enabled": False,
    "mail.biff.play_sound": False,
    "mail.biff.show_alert": False,
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.rights.version": 1,
    "mail.shell.checkDefaultClient": False,
    "mail.spam.manualMark": False,
    "mail.server.default.spamLevel": 0,
    "mailnews.database.global.indexer.enabled": False,
    "mailnews.mark_message_read.auto": False,
    "mailnews.start_page_override.mstone": "ignore",
    "mailnews.default_view_flags": 0,
    "marionette.port": 0,
}
LOCAL_ACCOUNT = {
    "mail.accountmanager.accounts": "account1",
    "mail.accountmanager.localfoldersserver": "server1",
    "mail.account.account1.server": "server1",
    "mail.account.account1.identities": "id1",
    "mail.identity.id1.useremail": "you@example.org",
    "mail.server.server1.type": "none",
    "mail.server.server1.hostname": "Local Folders",
    "mail.server.server1.name": "Local Folders",
    "mail.server.server1.userName": "nobody",
}


class Thunderbird:
    """What a user does and sees. Each action is a function of thunderbird.js."""

    def __init__(self, marionette):
        self.marionette = marionette
        self.message = Document(self, None)

    def call(self, function, *arguments):
        return self.evaluate(f"{function}(...arguments)", *arguments)

    def evaluate(self, expression, *arguments):
        script = f"{DOCUMENT_SCRIPTS}\n{WINDOW_SCRIPTS}\nreturn {expression};"
        return self.marionette.execute_script(script, arguments, sandbox="system")

    def wait_for(self, look, what):
        wait = Wait(self.marionette, timeout=PATIENCE_SECONDS, interval=0.05)
        return wait.until(lambda _: look(), message=f"Thunderbird never showed {what}")

    def install(self, xpi):
        Addons(self.marionette).install(str(xpi))

    def install_first(self, xpi):
        """Install the add-on, and return the page that greets a new user."""
        self.install(xpi)
        return self.page("options")

    def add_local(self, *messages, folder="Samples"):
        self.call("addLocalMessages", [bytes(one).decode("latin-1") for one in messages], folder)

    def select(self, name):
        """Select the message with this subject or Message-ID."""
        self.wait_for(lambda: self.call("select", name), f"a message about {name!r}")
        self.wait_for(lambda: self.call("isLoaded", name), f"the text of {name!r}")

    def panel(self):
        """Return what readPanel tells of the panel, or None if there is none."""
        return self.call("readPanel")

    def panel_of(self, name):
        self.select(name)
        return self.wait_for(self.panel, f"a panel for {name!r}")

    def show(self, message):
        """Add a message, select it and return its panel."""
        self.add_local(message)
        return self.panel_of(message["Message-ID"].strip("<>"))

    def page(self, name):
        """Wait for a page of the add-on to be in front."""
        page = Document(self, name)
        self.wait_for(lambda: any(page.texts("h1, main p")), f"the page {name!r}")
        return page

    @contextmanager
    def options(self):
        self.call("openOptions")
        page = self.page("options")
        page.wait_for("#accounts label")
        yield page
        self.call("closeOthers")

    @contextmanager
    def preference(self, name, value):
        self.call("setPreference", name, value)
        try:
            yield
        finally:
            self.call("setPreference", name, None)

    def save_screenshot(self, name):
        """Keep a picture of the screen, if $IQE_SCREENSHOTS names a folder for it."""
        if folder := os.environ.get("IQE_SCREENSHOTS"):
            self.call("settle")
            (Path(folder) / name).write_bytes(base64.b64decode(self.marionette.screenshot()))


class Document:
    """The displayed message's panel, or a page. Each action is one of thunderbird_document.js."""

    def __init__(self, thunderbird, page):
        self._thunderbird = thunderbird
        self._page = page

    def call(self, function, *arguments):
        if self._page is None:
            return self._thunderbird.evaluate(f"inMessage({function}, ...arguments)", *arguments)
        script = f"{DOCUMENT_SCRIPTS}\nreturn {function}(window.document, ...arguments);"
        return self._thunderbird.call("inPage", self._page, script, arguments)

    def texts(self, selector):
        return self.call("texts", selector) or []

    def wait_for(self, selector, words=""):
        """Wait until such an element has these words, and return the texts of all such."""

        def look():
            texts = self.texts(selector)
            return any(words in text for text in texts) and texts

        return self._thunderbird.wait_for(look, f"{selector} with {words!r}")

    def click(self, selector, words=""):
        self._thunderbird.wait_for(
            lambda: self.call("click", selector, words), f"{selector} with {words!r} to click"
        )

    def highlighted(self, name):
        return [found["text"] for found in self.call("highlighted", name) or []]


class User:
    """Someone with a home folder of their own, who runs iqe-daemon in a terminal."""

    def __init__(self, folder):
        self.folder = folder
        self.home = Home(folder / "iqe")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "IQE_HOME": str(self.home.path),
            "LANG": "C.UTF-8",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        }

    def run(self, *arguments):
        command = [Path(sys.executable).with_name("iqe-daemon"), *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def import_mail(self, *messages):
        self.run("import", write_mbox(self.folder / f"{uuid4()}.mbox", map(bytes, messages)))

    def stored_subjects(self):
        with open_store(self.home) as store:
            return {reading.message.subject for reading in store.recent_readings(10**6)}

    @contextmanager
    def running_daemon(self):
        command = [Path(sys.executable).with_name("iqe-daemon"), "run"]
        with _running(command, env=self.environment):
            yield

    def wait_for_door(self, code):
        """Wait until the daemon listens on the port that its pairing code names."""
        address = ("127.0.0.1", int(code.partition("-")[0]))
        wait = Wait(None, timeout=PATIENCE_SECONDS, ignored_exceptions=ConnectionRefusedError)
        wait.until(lambda _: socket.create_connection(address)).close()

    def setup(self):
        """Run `setup`, and return the .xpi that it names."""
        return Path(re.search(r"/.*\.xpi", self.run("setup"))[0])


@contextmanager
def running_thunderbird(user):
    """Start Thunderbird for a User."""
    require("thunderbird", "thunderbird")
    require("Xvfb", "xvfb")
    profile = _new_profile(user.folder)
    with ExitStack() as stack:
        log = stack.enter_context((user.folder / "thunderbird.log").open("wb"))
        screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24"]
        xvfb = stack.enter_context(_running(screen, stdout=subprocess.PIPE, stderr=log))
        environment = user.environment | {
            "DISPLAY": f":{int(xvfb.stdout.readline())}",
            "MOZ_CRASHREPORTER_DISABLE": "1",
            "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
            "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1",
        }
        command = ["thunderbird", "--marionette", "--no-remote", "--profile", str(profile)]
        stack.enter_context(_running(command, env=environment, stdout=log, stderr=log))
        port_file = profile / "MarionetteActivePort"
        port = Wait(None, timeout=PATIENCE_SECONDS, ignored_exceptions=OSError).until(
            lambda _: port_file.read_text(), message=f"Thunderbird did not start: see {log.name}"
        )
        marionette = Marionette("127.0.0.1", port=int(port))
        marionette.start_session()
        stack.callback(marionette.delete_session)
        marionette.set_context("chrome")
        marionette.timeout.script = PATIENCE_SECONDS
        thunderbird = Thunderbird(marionette)
        thunderbird.call("arrangeWindow")
        yield thunderbird


def _new_profile(user_home):
    profile = user_home / "profile"
    profile.mkdir()
    preferences = OFF_THE_NETWORK | QUIET | LOCAL_ACCOUNT
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    return profile


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
