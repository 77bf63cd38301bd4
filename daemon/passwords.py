"""Passwords and tokens, from a command or the system keyring, which is slow to import."""

import subprocess
from collections.abc import Callable

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.terminal import notify

SERVICE = "iqe-daemon"
COMMAND_SECONDS = 120  # Enough to type a passphrase.
_NO_KEYRING = (
    "The system keyring is missing or locked. Unlock it, or add the account with"
    " --password-command."
)


def password_of(account: Account) -> str:
    """Return the account's password, or its access token."""
    if account.token_command:
        return _run(account.token_command, "token").strip()
    if account.password_command:
        return _run(account.password_command, "password")
    if password := _stored(account):
        return password
    raise IqeError(
        "The keyring has no password for this account. Run `account add` again with --replace."
    )


def save_password(account: Account, ask: Callable[[], str]) -> None:
    import keyring
    from keyring.errors import KeyringError

    _stored(account)  # Without a keyring, fail before the user types.
    try:
        keyring.set_password(SERVICE, _entry(account), ask())
    except KeyringError:
        raise IqeError(_NO_KEYRING) from None


def forget_password(account: Account) -> None:
    if account.uses_keyring:
        import keyring
        from keyring.errors import KeyringError

        try:
            if keyring.get_password(SERVICE, _entry(account)) is not None:
                keyring.delete_password(SERVICE, _entry(account))
        except KeyringError:
            notify(
                "Warning: The system keyring is missing or locked, so the password may still be in"
                f" it. Delete the entry {_entry(account)} of {SERVICE} there."
            )


def forget_replaced_password(old: Account, new: Account) -> None:
    if not new.uses_keyring or _entry(new) != _entry(old):
        forget_password(old)


def _entry(account: Account) -> str:
    return f"{account.name}:{account.user}@{account.host}"


def _stored(account: Account) -> str | None:
    import keyring
    from keyring.errors import KeyringError

    try:
        return keyring.get_password(SERVICE, _entry(account))
    except KeyringError:
        raise IqeError(_NO_KEYRING) from None


def _run(command: str, secret: str) -> str:
    # The command and its output may hold the secret, so no error repeats them.
    try:
        done = subprocess.run(
            command, shell=True, capture_output=True, check=False, timeout=COMMAND_SECONDS
        )
    except subprocess.TimeoutExpired:
        fault = f"did not end within {COMMAND_SECONDS} s"
    else:
        if done.stdout and not done.returncode:
            return done.stdout.splitlines()[0].decode("utf-8-sig", "replace")
        fault = f"ended with status {done.returncode}" if done.returncode else "printed nothing"
    raise IqeError(f"The {secret} command {fault}. Run it by hand to see why.")
