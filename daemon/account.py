"""An account's settings. They never hold a secret."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from iqe.core.errors import IqeError

DEFAULT_PORTS = {"tls": 993, "starttls": 143, "none": 143}
# These stand for the account of mail that has none.
IMPORTED = ""
FED = ":thunderbird"

_UNDECODED = r"\ud800-\udfff"  # Bytes of an argument that were not in the locale's charset.


@dataclass(frozen=True)
class Account:
    """An IMAP mailbox if it has a host, else mail under a path."""

    name: str
    host: str = ""
    port: int = 0
    user: str = ""
    security: str = "tls"
    password_command: str = ""
    token_command: str = ""  # Prints an OAuth 2 access token.
    ca_file: str = ""
    path: str = ""
    since: str = ""  # An ISO date.
    folders: Sequence[str] = ()  # Globs.
    addresses: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise IqeError("The account's name is empty. Give it one, such as `work`.")
        if re.search(f"[{_UNDECODED}]", self.name):
            raise IqeError("The account's name is not valid text. Choose another.")
        if self.name.startswith(":"):
            raise IqeError("Names that start with a colon are reserved. Choose another.")
        if self.password_command and self.token_command:
            raise IqeError("Give --password-command or --token-command, not both.")
        if bool(self.host) == bool(self.path):
            raise IqeError("Give either --host and --user for IMAP, or --path for local mail.")
        if re.search(r"[/@\s]|^[^:]*:[^:]*$", self.host):
            raise IqeError(
                f"{self.host!r} is no host name. Give the name alone, such as imap.example.org,"
                " and any port with --port."
            )
        if self.host and not self.user:
            raise IqeError("An IMAP account needs a login name. Add --user.")
        if self.host and self.security == "none" and not _is_loopback(self.host):
            raise IqeError(
                f"--security none would send the password to {self.host} unencrypted, and is for"
                " this machine only. Use tls or starttls."
            )

    @property
    def uses_keyring(self) -> bool:
        return bool(self.host and not self.password_command and not self.token_command)

    @property
    def location(self) -> str:
        return self.path or f"{self.user} at {self.host}:{self.port} ({self.security})"


def file_name(account: str) -> str:
    """Return a name for an account's files that any file system takes."""
    return blake2b(account.encode(errors="replace"), digest_size=8).hexdigest()


def bare_address(typed: str) -> str:
    """Return the address in `ada@example.org` or `Ada <ada@example.org>`."""
    from email.utils import parseaddr

    address = parseaddr(typed)[1]
    if not re.fullmatch(rf"[^@\s{_UNDECODED}]+@[^@\s{_UNDECODED}]+", address):
        raise IqeError(f"{typed!r} is not one mail address. Repeat --address for several.")
    return address


def _is_loopback(host: str) -> bool:
    from ipaddress import ip_address

    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
