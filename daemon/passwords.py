"""Passwords, from a command or the system keyring."""

import subprocess
from collections.abc import Callable
from contextlib import suppress

import keyring
from keyring.errors import KeyringError

from iqe.core.errors import IqeError
from iqe.daemon.account import Account

SERVICE = "iqe-daemon"
_NO_KEYRING = (
    "The system keyring is missing or locked. Unlock it, or add the account with"
    " --password-command."
)


def password_of(account: Account) -> str:
    if account.password_command:
        return _run(account.password_command)
    if password := _stored(account):
        return password
    raise IqeError(
        "The keyring has no password for this account. Run `account add` again with --replace."
    )


def save_password(account: Account, ask: Callable[[], str]) -> None:
    _stored(account)  # Without a keyring, fail before the user types.
    try:
        keyring.set_password(SERVICE, _entry(account), ask())
    except KeyringError:
        raise IqeError(_NO_KEYRING) from None


def forget_password(account: Account) -> None:
    if account.host and not account.password_command:
        with suppress(KeyringError):
            keyring.delete_password(SERVICE, _entry(account))


def _entry(account: Account) -> str:
    return f"{account.name}:{account.user}@{account.host}"


def _stored(account: Account) -> str | None:
    try:
        return keyring.get_password(SERVICE, _entry(account))
    except KeyringError:
        raise IqeError(_NO_KEYRING) from None


def _run(command: str) -> str:
    # The command and its output may hold the secret, so no error repeats them.
    done = subprocess.run(command, shell=True, capture_output=True, check=False)
    lines = done.stdout.splitlines()
    if done.returncode or not lines:
        fault = f"ended with status {done.returncode}" if done.returncode else "printed nothing"
        raise IqeError(f"The password command {fault}. Run it by hand to see why.")
    return lines[0].decode(errors="replace")
