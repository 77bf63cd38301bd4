"""Try each link between the mailbox and the panel, and name the fix for any that is broken."""

import http.client
import io
import json
import subprocess
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.health import health_of
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf
from iqe.daemon.live import status
from iqe.daemon.live.faults import as_problem
from iqe.daemon.live.training import Attempt, hindrance
from iqe.daemon.settings import load_settings
from iqe.daemon.setup.profiles import Profile, find_profiles, profile_at, read_text
from iqe.daemon.setup.service import service_of
from iqe.daemon.sources.imap import Mailbox
from iqe.daemon.sources.imap_login import logged_in
from iqe.daemon.sources.local import local_folders
from iqe.daemon.sources.source import choose_folders
from iqe.daemon.store import open_store
from iqe.daemon.store.connection import connect
from iqe.daemon.thunderbird import install, xpi
from iqe.daemon.thunderbird.frames import read_frames, write_frame
from iqe.daemon.thunderbird.pairing import LOOPBACK, Pairing
from iqe.daemon.thunderbird.protocol import VERSION

PATIENCE_SECONDS = 60
SET_UP = "Run `iqe-daemon setup`."
START = "Run `iqe-daemon service install`, or `iqe-daemon run`."


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    BROKEN = "broken"


@dataclass(frozen=True)
class Finding:
    link: str
    verdict: Verdict
    text: str


class _NoteError(Exception):
    """Nothing is broken, but the link is not in use."""


def examine(home: Home, profile_path: Path | None) -> Iterator[Finding]:
    """Yield each finding as it is made. A check returns what works, or raises what does not."""
    accounts: list[Account] = []
    profiles: list[Profile] = []
    yield _try("home", partial(_home, home))
    yield _try("settings", partial(_settings, home))
    yield _try("store", partial(_store, home, accounts))
    yield _try("model", partial(_model, home))
    for account in accounts:
        yield _try(f"account {account.name}", partial(_account, home, account))
    yield _try("daemon", partial(_daemon, home, bool(accounts)))
    yield _try("training", partial(_training, home))
    yield _try("Thunderbird", partial(_thunderbird, profile_path, profiles))
    if profiles:
        yield _try("add-on", partial(_add_on, profiles[0]))
    sandboxed = bool(profiles and profiles[0].sandbox)
    if sandboxed or Pairing(home).path.exists():
        yield _try("door", partial(_door, home))
    if not sandboxed and (profiles or install.own_folder(home).exists()):
        yield _try("bridge", partial(_bridge, home))


def _try(link: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(link, Verdict.OK, check())
    except _NoteError as note:
        return Finding(link, Verdict.NOTE, str(note))
    except Exception as error:  # noqa: BLE001 - the other links are still tried
        return Finding(link, Verdict.BROKEN, str(as_problem(error)))


def _home(home: Home) -> str:
    if not home.path.is_dir():
        raise IqeError(f"There is no folder {home.path}. Check --home, or else: {SET_UP}")
    if problem := status.disk_problem(home):
        raise IqeError(problem)
    if home.is_open_to_others():
        raise IqeError(f"Other users may look into {home.path}. Close it with `chmod 700`.")
    return str(home.path)


def _settings(home: Home) -> str:
    load_settings(home)
    return str(home.settings) if home.settings.exists() else "The defaults."


def _store(home: Home, accounts: list[Account]) -> str:
    if not home.database.exists():
        raise _NoteError("It is made when the first mail comes.")
    with open_store(home) as store:
        accounts += store.accounts.all()
        messages = store.counts().messages
    with connect(home) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise IqeError(
                f"{home.database} is damaged. Move it aside, run `iqe-daemon sync`, and repeat any"
                " `import`. Your accounts and labels stay."
            )
        db.execute("BEGIN IMMEDIATE")  # Fails if it is locked or cannot be written.
        db.execute("ROLLBACK")
    return f"Messages: {messages:,}."


def _model(home: Home) -> str:
    name = shelf.load_model(home).name
    if problem := shelf.problem(home):
        raise IqeError(problem)
    return f"{name} serves."


def _account(home: Home, account: Account) -> str:
    if account.path:
        path = Path(account.path)
        if not path.exists():
            raise IqeError(f"There is no {path}. Mount its disk, or add the account again.")
        count = len(choose_folders(local_folders(path), account.folders))
        way = "are watched on disk"
    else:
        with logged_in(account) as client:
            count = len(choose_folders(Mailbox(client, account).folders(), account.folders))
            way = "announce themselves by IDLE" if client.has_capability("IDLE") else "are polled"
    if problem := health_of(home, account.name).problem:
        raise IqeError(f"It answers now, so run `iqe-daemon sync`. The last sync said: {problem}")
    return f"Folders: {count:,}. New messages {way}."


def _daemon(home: Home, has_accounts: bool) -> str:
    installed = service_of(home).file.exists()
    if status.is_running(home):
        return "It runs, and starts at login." if installed else "It runs, but not as a service."
    if installed:
        raise IqeError(
            f"Its service is installed, but it does not run. See {home.log}, then run"
            " `iqe-daemon service install` again."
        )
    if has_accounts:
        raise _NoteError(f"It does not run, so new mail waits for `sync`. {START}")
    raise _NoteError("It does not run. It is needed only for accounts, and for a sandbox.")


def _training(home: Home) -> str:
    if problem := Attempt.last(home).problem:
        raise IqeError(problem)
    try:
        reason = hindrance(load_settings(home))
    except IqeError:
        reason = "It waits until the settings are mended."
    if reason:
        raise _NoteError(reason)
    return "It starts by itself when there is enough new mail."


def _thunderbird(path: Path | None, profiles: list[Profile]) -> str:
    found, faults = ([profile_at(path)], []) if path else find_profiles()
    profiles += found
    if not found:
        raise faults[0] if faults else _NoteError("Found no profile. Name one with --profile.")
    return f"{found[0].path}" + (f" ({found[0].sandbox.kind})" if found[0].sandbox else "")


def _add_on(profile: Profile) -> str:
    listing = profile.path / "extensions.json"
    try:
        listed = json.loads(read_text(listing))["addons"] if listing.exists() else []
        ours = next((entry for entry in listed if entry["id"] == xpi.extension_id()), None)
    except (ValueError, LookupError, TypeError):
        raise _NoteError(f"Cannot tell: {listing} is not as Thunderbird writes it.") from None
    again = "Run `iqe-daemon setup`, and install the .xpi as it says."
    if not ours:
        raise IqeError(f"It is not installed. {again}")
    if not ours.get("active"):
        raise IqeError("It is switched off. Switch it on under Add-ons and Themes, Extensions.")
    version = json.loads((xpi.SOURCE / "manifest.json").read_bytes())["version"]
    if ours.get("version") != version:
        raise IqeError(f"It has version {ours.get('version')}, but ours is {version}. {again}")
    return f"Version {version}."


def _bridge(home: Home) -> str:
    launcher = install.registered_launcher()
    if not launcher:
        raise IqeError(f"Thunderbird has not been told of it. {SET_UP}")
    if launcher.parent != install.own_folder(home):
        raise IqeError(f"Thunderbird starts {launcher}, which serves another home. {SET_UP}")
    raw = b64encode(b"From: iqe@example.org\n\n" + b"This is only a test of the link. " * 9)
    request = {"version": VERSION, "id": 1, "type": "summarize", "raw": raw.decode()}
    write_frame(frame := io.BytesIO(), json.dumps(request | {"private": True}).encode())
    try:
        done = subprocess.run(
            [launcher], input=frame.getvalue(), capture_output=True, timeout=PATIENCE_SECONDS
        )
        reply = json.loads(next(read_frames(io.BytesIO(done.stdout)), None) or b"")
    except (OSError, ValueError, subprocess.TimeoutExpired):
        raise IqeError(f"{launcher} does not answer, as when Python has moved. {SET_UP}") from None
    if "error" in reply:
        raise IqeError(reply["detail"])
    return "It summarizes a test message."


def _door(home: Home) -> str:
    pairing = Pairing(home)
    pair = "Run `iqe-daemon pair`, and enter the code in the add-on's preferences."
    if not pairing.wanted():
        raise IqeError(f"A sandboxed Thunderbird needs it. {pair}")
    if not status.is_running(home):
        raise IqeError(f"It is open only while the daemon runs. {START}")
    if problem := health_of(home, status.DOOR).problem:
        raise IqeError(problem)
    connection = http.client.HTTPConnection(LOOPBACK, pairing.port(), timeout=PATIENCE_SECONDS)
    try:
        with closing(connection):
            connection.request("POST", "/bridge", b"{}")
            answered = connection.getresponse().status == http.client.UNAUTHORIZED
    except (OSError, http.client.HTTPException):
        answered = False
    if not answered:
        raise IqeError(f"It does not answer on port {pairing.port()}. Start the daemon again.")
    if not pairing.paired():
        raise IqeError(f"It is open, but no add-on is paired. {pair}")
    return f"It is open on port {pairing.port()}, and an add-on is paired."
