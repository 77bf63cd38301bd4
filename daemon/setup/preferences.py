"""The mail accounts that a Thunderbird profile's preferences describe."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.account import DEFAULT_PORTS, Account
from iqe.daemon.setup.profiles import Profile, read_text

_STRING = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
# Comments and lone strings are matched too, so that nothing inside them passes for a preference.
_TOKEN = re.compile(
    rf"""user_pref \s*+ \( \s*+ ({_STRING}) \s*+ , \s*+ ({_STRING} | [-+\w]++) \s*+ \)
    | /\* (?s:.*?) (?:\*/|\Z) | (?://|\#) .*+ | {_STRING} | ["'] .*+""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})++|\\x[0-9a-fA-F]{2}|\\.")

_KINDS = {"imap": "IMAP", "pop3": "POP", "none": "local", "ews": "Exchange", "movemail": "local"}
_SECURITY = {"0": "none", "1": "starttls", "2": "starttls", "3": "tls"}
# Anything else is OAuth, Kerberos, NTLM or a certificate.
_BY_PASSWORD = ("2", "3", "4", "8", "9")


@dataclass(frozen=True)
class Found:
    """One of Thunderbird's accounts, and the ways in which we could follow it."""

    title: str
    kind: str
    on_server: Account | None  # If a password is all that it takes.
    on_disk: Account | None  # Thunderbird's own copy.

    def named(self, name: str) -> "Found":
        server, disk = (way and replace(way, name=name) for way in (self.on_server, self.on_disk))
        return Found(name, self.kind, server, disk)


def accounts_of(profile: Profile) -> list[Found]:
    preferences = read_preferences(profile.preferences)
    if (overrides := profile.path / "user.js").is_file():
        preferences |= read_preferences(overrides)
    keys = _items(preferences.get("mail.accountmanager.accounts", ""))
    described = (_describe(profile, preferences, key) for key in dict.fromkeys(keys))
    return [found for found in described if found]


def read_preferences(path: Path) -> dict[str, str]:
    """Return each value as text."""
    matches = _TOKEN.finditer(read_text(path))
    return {_unquote(match[1]): _unquote(match[2]) for match in matches if match[1]}


def _describe(profile: Profile, preferences: Mapping[str, str], key: str) -> Found | None:
    server = preferences.get(f"mail.account.{key}.server")

    def value(name: str) -> str:
        return preferences.get(f"mail.server.{server}.{name}", "")

    if value("type") not in _KINDS or value("hidden") == "true":
        return None
    identities = _items(preferences.get(f"mail.account.{key}.identities", ""))
    addresses = (preferences.get(f"mail.identity.{name}.useremail") for name in identities)
    own = tuple(filter(None, addresses))
    # Before version 102, a changed host or user went into a second preference.
    host = value("realhostname") or value("hostname")
    title = value("name").lstrip(": ").strip() or next(iter(own), host.strip() or key)

    relative = value("directory-rel")
    folder = profile.path / relative.removeprefix("[ProfD]") if relative else None
    folder = folder or (Path(value("directory")) if value("directory") else None)
    on_disk = None
    if folder and folder.is_dir():
        on_disk = Account(title, path=str(folder), addresses=own)

    on_server = None
    kind = _KINDS[value("type")]
    if kind == "IMAP" and (value("authMethod") or "3") in _BY_PASSWORD:
        security = _SECURITY.get(value("socketType"), "none")
        port = int(value("port")) if re.fullmatch("[0-9]{1,5}", value("port")) else 0
        user = value("realuserName") or value("userName")
        try:
            on_server = Account(
                title, host, port or DEFAULT_PORTS[security], user, security, addresses=own
            )
        except IqeError:
            kind = "IMAP, unencrypted" if security == "none" else kind
    elif kind == "IMAP" and value("authMethod") == "10":
        kind = "IMAP with OAuth"
    return Found(title, kind, on_server, on_disk)


def _items(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def _unquote(literal: str) -> str:
    return _ESCAPE.sub(_unescape, literal[1:-1]) if literal[0] in "\"'" else literal


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if len(escape) == 2:
        return {"n": "\n", "r": "\r"}.get(escape[1], escape[1])
    return str(json.loads('"' + escape.replace("\\x", "\\u00") + '"'))
