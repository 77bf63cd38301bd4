"""What an IMAP server's failures mean. Its own words are never shown: they may quote mail."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from iqe.daemon.faults import PassingError, SetbackError
from iqe.daemon.sources.source import FolderError

QUOTA_SECONDS = 60 * 60
LONGEST_WAIT = 24 * 60 * 60

_BACKOFF = re.compile(r"backoff time: (\d{1,12}) milliseconds", re.IGNORECASE)
_BUSY = re.compile(
    r"throttled|\[LIMIT\]|\[INUSE\]|too many (simultaneous )?(connections|requests)"
    r"|maximum number of connections",
    re.IGNORECASE,
)


@contextmanager
def explained(subject: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise SetbackError(
            f"The server stopped answering while reading {subject}. The next sync goes on from"
            " there."
        ) from None
    except (IMAPClientAbortError, OSError) as error:
        raise overload(error) or SetbackError(
            f"The connection was lost while reading {subject}. The next sync goes on from there."
        ) from None
    except (IMAPClientError, ValueError) as error:
        raise overload(error) or FolderError(
            f"The server refused to read {subject}. Check your rights to it, or choose others"
            " with --folder."
        ) from None


def overload(error: Exception) -> PassingError | None:
    """Return the error to raise if the server asks for less load."""
    said = str(error)
    if backoff := _BACKOFF.search(said):
        seconds = min(int(backoff[1]) / 1000, LONGEST_WAIT)
        text = f"The server is throttling this account. It asks for a pause of {seconds:.0f} s."
        return SetbackError(text, seconds)
    if "[OVERQUOTA]" in said.upper():
        text = "This account has spent the server's download quota. Sync goes on in an hour."
        return PassingError(text, QUOTA_SECONDS)
    if "authenticated but not connected" in said.lower():
        return PassingError(
            "The server took the login but gave no mailbox. Close other mail programs for a while,"
            " or check that IMAP is allowed for this user."
        )
    if _BUSY.search(said):
        return PassingError("The server is throttling this account. Try again later.")
    return None
