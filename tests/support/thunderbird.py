"""A real Thunderbird on a virtual screen, with a profile of its own, driven through Marionette."""

import base64
import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from marionette_driver import Wait
from marionette_driver.addons import Addons
from marionette_driver.marionette import Marionette

from support.programs import require

PATIENCE_SECONDS = 60
SCRIPTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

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

    def call(self, function, *arguments):
        script = f"{SCRIPTS}\nreturn {function}(...arguments);"
        return self.marionette.execute_script(script, arguments, sandbox="system")

    def wait_for(self, look, what):
        wait = Wait(self.marionette, timeout=PATIENCE_SECONDS)
        return wait.until(lambda _: look(), message=f"Thunderbird never showed {what}")

    def install(self, xpi):
        Addons(self.marionette).install(str(xpi))

    def add_local(self, message):
        self.call("addLocalMessage", bytes(message).decode("latin-1"))

    def select(self, subject):
        self.wait_for(lambda: self.call("select", subject), f"a message about {subject!r}")
        self.wait_for(lambda: self.call("isLoaded", subject), f"the text of {subject!r}")

    def panel(self):
        """Return what readPanel tells of the panel, or None if there is none."""
        return self.call("readPanel")

    def panel_of(self, subject):
        self.select(subject)
        return self.wait_for(self.panel, f"a panel for {subject!r}")

    def save_screenshot(self, name):
        """Keep a picture of the window, if $IQE_SCREENSHOTS names a folder for it."""
        if folder := os.environ.get("IQE_SCREENSHOTS"):
            self.call("settle")
            (Path(folder) / name).write_bytes(base64.b64decode(self.marionette.screenshot()))


class User:
    """Someone with a home folder of their own, who runs iqe-daemon in a terminal."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        }

    def run(self, *arguments):
        command = [Path(sys.executable).with_name("iqe-daemon"), *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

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
