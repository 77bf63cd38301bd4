"""A verified connection to an IMAP server, and the reasons why there may be none."""

import logging
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.passwords import password_of

CONNECT_SECONDS = 15
READ_SECONDS = 120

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
            if (account.user + password).isascii():
                client.login(account.user, password)
            else:
                client.plain_login(account.user, password)
        yield client
        with suppress(IMAPClientError, OSError):
            client.logout()
    finally:
        with suppress(OSError):
            client.shutdown()


def _tls_context(account: Account) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=account.ca_file or None)
    except OSError:
        raise IqeError(
            f"{account.ca_file} is missing or holds no certificate. Give --ca-file a PEM file."
        ) from None


@contextmanager
def _explained(account: Account) -> Iterator[None]:
    server = f"{account.host}:{account.port}"
    try:
        yield
    except LoginError:
        raise IqeError(
            f"{server} refused the login of {account.user}. Check the user name and the password;"
            " Gmail, iCloud and Yahoo need an app password."
        ) from None
    except ssl.SSLCertVerificationError as error:
        raise IqeError(
            f"The certificate of {server} is not trusted: {error.verify_message.rstrip('.')}."
            " Check --host, or trust a private certificate with --ca-file."
        ) from None
    except (socket.gaierror, UnicodeError):
        raise IqeError(
            f"Cannot find the host {account.host}. Check --host and the network."
        ) from None
    except (ssl.SSLError, IMAPClientError):
        raise IqeError(
            f"{server} does not speak IMAP with --security {account.security}."
            " Check --port and --security: tls is usual on 993, starttls on 143."
        ) from None
    except OSError as error:
        raise IqeError(
            f"Cannot reach {server}: {error.strerror or 'no answer in time'}."
            " Check the network, --host, --port and --security."
        ) from None
