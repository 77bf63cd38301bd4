"""A verified connection to an IMAP server, and the reasons why there may be none."""

import logging
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.faults import LoginRefusedError, PassingError, SetbackError
from iqe.daemon.passwords import password_of
from iqe.daemon.sources.imap_faults import overload

CONNECT_SECONDS = 15
READ_SECONDS = 60
LOGOUT_SECONDS = 2

_PROTON_PORT = 1143
_PROTON = " For Proton Bridge, export its certificate and give the host as 127.0.0.1."

# At DEBUG these loggers write whole messages.
logging.getLogger("imapclient").setLevel(logging.WARNING)


@contextmanager
def logged_in(account: Account) -> Iterator[IMAPClient]:
    context = _tls_context(account)
    password = password_of(account)
    with _explained(account):
        client = IMAPClient(
            account.host,
            account.port,
            ssl=account.security == "tls",
            ssl_context=context,
            timeout=CONNECT_SECONDS,
        )
    try:
        with _explained(account):
            if account.security == "starttls":
                client.starttls(context)
            client.socket().settimeout(READ_SECONDS)
            if account.token_command:
                client.oauth2_login(account.user, password)
            elif (account.user + password).isascii():
                client.login(_as_argument(account.user), password)
            else:
                client.plain_login(account.user, password)
        yield client
        with suppress(IMAPClientError, OSError):
            client.socket().settimeout(LOGOUT_SECONDS)
            client.logout()
    finally:
        with suppress(OSError):
            client.shutdown()


def _as_argument(user: str) -> str:
    """imaplib quotes the password, but sends the name as it is."""
    if re.fullmatch(r"[\w.@+-]+", user):
        return user
    return '"' + re.sub(r'["\\]', r"\\\g<0>", user) + '"'


def _tls_context(account: Account) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=account.ca_file or None)
    except OSError:
        raise IqeError(
            f"{account.ca_file} is missing or holds no certificate. Give --ca-file a PEM file."
        ) from None


@contextmanager
def _explained(account: Account) -> Iterator[None]:
    try:
        yield
    except (IMAPClientError, OSError, UnicodeError) as error:
        raise _diagnosis(account, error) from None


def _diagnosis(account: Account, error: Exception) -> IqeError:
    server = f"{account.host}:{account.port}"
    if isinstance(error, IMAPClientError):
        if busy := overload(error):
            return busy
        if "[UNAVAILABLE]" in str(error).upper():
            return PassingError(f"{server} is out of service for now. Try again later.")
    # IMAPClient reports a connection that drops during the login as a refusal.
    cause = error.__context__ if isinstance(error, LoginError) else error
    is_cut = isinstance(cause, IMAPClientAbortError) and "socket error" in str(cause)
    if is_cut or isinstance(cause, (ssl.SSLEOFError, ConnectionResetError, BrokenPipeError)):
        return SetbackError(
            f"{server} closed the connection. Try again; if it stays so, check --port and"
            " --security."
        )
    if isinstance(error, LoginError):
        return LoginRefusedError(f"{server} refused the login of {account.user}. {_hint(account)}")
    if isinstance(error, ssl.SSLCertVerificationError):
        return IqeError(
            f"The certificate of {server} is not trusted: {error.verify_message.rstrip('.')}."
            " Check --host, or trust a private certificate with --ca-file."
            + (_PROTON if account.port == _PROTON_PORT else "")
        )
    if isinstance(error, (socket.gaierror, UnicodeError)):
        return PassingError(f"Cannot find the host {account.host}. Check --host and the network.")
    if isinstance(error, OSError) and not isinstance(error, ssl.SSLError):
        return PassingError(
            f"Cannot reach {server}: {error.strerror or 'no answer in time'}."
            " Check the network, --host, --port and --security."
        )
    if "BYE" in str(error):
        return PassingError(f"{server} turned the connection away. Try again later.")
    return IqeError(
        f"{server} does not speak IMAP with --security {account.security}."
        " Check --port and --security: tls is usual on 993, starttls on 143."
    )


def _hint(account: Account) -> str:
    if account.token_command:
        return "Check that the token command prints a fresh access token with the IMAP scope."
    if account.host.lower().endswith(("office365.com", "outlook.com")):
        return "Microsoft takes no password: use --token-command, or let the add-on feed the mail."
    return (
        "Check the user name and the password; Gmail, iCloud and Yahoo need an app password,"
        " which needs 2-step verification."
    )
