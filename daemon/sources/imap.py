"""Mail on an IMAP server, opened with EXAMINE and fetched with BODY.PEEK."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.sources.files import FETCH_LIMIT
from iqe.daemon.sources.source import Arrival, Contents, Folder, FolderError, Role, role_by_name

SEARCH_WINDOW = 50_000  # A SEARCH reply is one line, and imaplib takes 1 MB of it at most.
FETCH_MESSAGES = 200
FETCH_BYTES = 8 << 20  # A whole reply is held in memory.

_UNOPENABLE = {b"\\noselect", b"\\nonexistent"}
_UNWANTED = {b"\\junk", b"\\trash", b"\\drafts"}


class Mailbox:
    def __init__(self, client: IMAPClient, account: Account) -> None:
        self._client = client
        self._account = account

    def folders(self) -> list[Folder]:
        with _explained("the list of folders"):
            listed = [
                (name, delimiter, {flag.lower() for flag in flags})
                for flags, delimiter, name in self._client.list_folders()
            ]
            is_gmail = self._client.has_capability("X-GM-EXT-1")
        # Gmail's labels only repeat All Mail; Sent still tells which mail is the user's.
        if is_gmail and not self._account.folders and any(b"\\all" in f for _, _, f in listed):
            listed = [entry for entry in listed if entry[2] & {b"\\all", b"\\sent"}]
        unwanted = [name for name, _, flags in listed if flags & _UNWANTED]

        def role(name: str, delimiter: bytes | None, flags: set[bytes]) -> Role:
            separator = delimiter.decode() if delimiter else "\0"
            if any(f"{name}{separator}".startswith(f"{top}{separator}") for top in unwanted):
                return Role.UNWANTED
            return Role.SENT if b"\\sent" in flags else role_by_name(name.split(separator))

        return [
            Folder(name, role(name, delimiter, flags), partial(self._open, name))
            for name, delimiter, flags in listed
            if not flags & _UNOPENABLE
        ]

    def _open(self, name: str) -> Contents:
        with _explained(f"the folder {name!r}"):
            status = self._client.select_folder(name, readonly=True)
        count = status[b"EXISTS"]
        return Contents(
            validity=f"{status.get(b'UIDVALIDITY')} {self._account.user}@{self._account.host}",
            state=f"{status.get(b'UIDNEXT') or self._last_uid(name, count)} {count}",
            fetch=partial(self._fetch, name, count),
        )

    def _last_uid(self, name: str, count: int) -> int:
        with _explained(f"the folder {name!r}"):
            return max(self._client.search(["UID", "*"]), default=0) if count else 0

    def _fetch(self, name: str, count: int, known: Set[str]) -> tuple[int, Iterator[Arrival]]:
        since = ["SINCE", date.fromisoformat(self._account.since)] if self._account.since else []
        uids: set[int] = set()
        with _explained(f"the folder {name!r}"):
            # Windows of positions, as UIDs can be sparse. Going down, an expunge hides nothing.
            for last in range(count, 0, -SEARCH_WINDOW):
                window = f"{max(last - SEARCH_WINDOW + 1, 1)}:{last}"
                uids.update(self._client.search([window, *since]))
        new = sorted((uid for uid in uids if str(uid) not in known), reverse=True)
        return len(new), self._arrivals(name, new)

    def _arrivals(self, name: str, uids: list[int]) -> Iterator[Arrival]:
        fetched = 0
        with _explained(f"the folder {name!r}"):
            for start in range(0, len(uids), FETCH_MESSAGES):
                for batch, part in self._batches(uids[start : start + FETCH_MESSAGES]):
                    for uid, items in self._ask(batch, part):
                        body = items.get(b"BODY[]", items.get(b"BODY[]<0>"))
                        if isinstance(body, bytes):
                            fetched += 1
                            yield str(uid), body
        if fetched < len(uids):
            raise FolderError(
                f"The server did not send {len(uids) - fetched} of the messages in {name!r}."
                " The next sync asks again."
            )

    def _batches(self, uids: list[int]) -> Iterator[tuple[list[int], str]]:
        sizes = {uid: items.get(b"RFC822.SIZE", 0) for uid, items in self._ask(uids, "RFC822.SIZE")}
        batch: list[int] = []
        total = 0
        for uid in uids:
            size = sizes.get(uid, 0)
            if size > FETCH_LIMIT:
                yield [uid], f"BODY.PEEK[]<0.{FETCH_LIMIT}>"
                continue
            if batch and total + size > FETCH_BYTES:
                yield batch, "BODY.PEEK[]"
                batch, total = [], 0
            batch.append(uid)
            total += size
        if batch:
            yield batch, "BODY.PEEK[]"

    def _ask(self, uids: Sequence[int], part: str) -> Iterator[tuple[int, dict[bytes, Any]]]:
        """Yield what the server has of each message; halve a batch that it refuses."""
        try:
            reply = self._client.fetch(list(uids), [part])
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            if half := len(uids) // 2:
                yield from self._ask(uids[:half], part)
                yield from self._ask(uids[half:], part)
        else:
            yield from ((uid, reply[uid]) for uid in uids if uid in reply)


@contextmanager
def _explained(subject: str) -> Iterator[None]:
    try:
        yield
    except (IMAPClientAbortError, OSError):
        raise IqeError(
            f"The connection was lost while reading {subject}. Sync again to go on from there."
        ) from None
    except IMAPClientError:
        raise FolderError(
            f"The server refused to read {subject}. Check your rights to it, or choose others"
            " with --folder."
        ) from None
