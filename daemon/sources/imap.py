"""The folders of an IMAP account, opened with EXAMINE, and what has changed in them."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from imapclient import IMAPClient

from iqe.daemon.account import Account
from iqe.daemon.sources.imap_download import Download
from iqe.daemon.sources.imap_faults import explained
from iqe.daemon.sources.source import (
    Changes,
    Contents,
    Folder,
    FolderError,
    Known,
    Role,
    choose_folders,
    role_by_name,
)

SEARCH_WINDOW = 50_000  # A SEARCH reply is one line, and imaplib takes 1 MB of it at most.
PATIENCE = 2  # After so many failed downloads, a message waits until all others have come.

_UNOPENABLE = {b"\\noselect", b"\\nonexistent"}
_UNWANTED = {b"\\junk", b"\\trash", b"\\drafts"}
_NEWS = {"EXISTS", "EXPUNGE"}
_STATUS_AS_EXAMINED = {
    b"MESSAGES": b"EXISTS",
    b"UIDNEXT": b"UIDNEXT",
    b"UIDVALIDITY": b"UIDVALIDITY",
}


def folder_to_watch(client: IMAPClient, account: Account) -> str | None:
    """Return the followed folder in which new mail is likeliest to come."""
    chosen = choose_folders(Mailbox(client, account).folders(), account.folders)
    return chosen[0].name if chosen else None


class Mailbox:
    def __init__(
        self,
        client: IMAPClient,
        account: Account,
        meter: Callable[[int], None] = lambda _: None,
    ) -> None:
        """`meter` is told of the bytes that come from a server with a daily quota."""
        self._client = client
        self._account = account
        self._meter = meter
        self._since = ["SINCE", date.fromisoformat(account.since)] if account.since else []
        self._selected: tuple[str, int | None] | None = None
        self._examined: dict[str, dict[bytes, Any]] = {}
        self._is_gmail = False
        self._view_limit = 0  # Yahoo shows only so many messages of a folder.

    def folders(self) -> list[Folder]:
        with explained("the list of folders"):
            listed = [
                (name, delimiter, {flag.lower() for flag in flags})
                for flags, delimiter, name in self._client.list_folders()
            ]
            capabilities = [name.decode() for name in self._client.capabilities()]
        self._is_gmail = "X-GM-EXT-1" in capabilities
        if limit := re.search(r"\bMESSAGELIMIT=([1-9]\d*)", " ".join(capabilities)):
            self._view_limit = int(limit[1])
        # Gmail's labels only repeat All Mail; Sent still tells which mail is the user's.
        has_all = any(b"\\all" in flags for _, _, flags in listed)
        if self._is_gmail and has_all and not self._account.folders:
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
        with explained(f"the folder {name!r}"):
            status = self._examined[name] if self._is_unchanged(name) else self._examine(name)
            count, validity = status.get(b"EXISTS", 0), status.get(b"UIDVALIDITY")
            next_uid = status.get(b"UIDNEXT")
            if count and not next_uid:
                next_uid = max(self._client.search(["UID", "*"]), default=0) + 1
        notice = (
            f"The server may show only the newest {count:,} messages of {name!r}. For older ones,"
            " `import` an export of the mailbox."
        )
        return Contents(
            validity=f"{validity} {self._account.user}@{self._account.host}",
            state=f"{next_uid or 0} {count}",
            changes=partial(self._changes, name, validity, next_uid or 0, count),
            notice=notice if self._is_cut_off(count) else None,
        )

    def _changes(
        self, name: str, validity: int | None, next_uid: int, count: int, known: Known
    ) -> Changes:
        select = partial(self._select, name, validity)
        gone: set[str] = set()
        with explained(f"the folder {name!r}"):
            select()
            if (new := self._arrivals_alone(next_uid, count, known.state)) is None:
                new, gone = self._compare(name, count, known)
        new.sort(reverse=True)
        failures = {int(key): times for key, times in known.setbacks.items() if times >= PATIENCE}
        late = sorted((uid for uid in new if uid in failures), key=failures.__getitem__)
        meter = self._meter if self._is_gmail else lambda _: None
        download = Download(self._client, name, known, select, meter, has_server_ids=self._is_gmail)
        turns = download.turns([uid for uid in new if uid not in failures])
        return Changes(len(new), turns, gone, download.stragglers(late))

    def _arrivals_alone(self, next_uid: int, count: int, state: str | None) -> list[int] | None:
        """Return the new UIDs if they account for the count: then no old one need be listed."""
        first, old_count = map(int, (state or "0 0").split())
        if not (0 < first < next_uid <= first + SEARCH_WINDOW) or self._is_cut_off(count):
            return None
        span = ["UID", f"{first}:{next_uid - 1}"]
        arrived: list[int] = list(self._client.search(span))
        if old_count + len(arrived) != count:
            return None
        return list(self._client.search([*span, *self._since])) if self._since else arrived

    def _compare(self, name: str, count: int, known: Known) -> tuple[list[int], set[str]]:
        """Return the UIDs that are new, and the keys that are gone."""
        present = self._search(count)
        if count and not present:
            raise FolderError(f"The server lists no message of {name!r}. The next sync asks again.")
        wanted = self._search(count, *self._since) if self._since else present
        # A message that has left a limited view is still on the server.
        horizon = min(present) if self._is_cut_off(count) else 0
        gone = {key for key in known.keys if (uid := int(key)) >= horizon and uid not in present}
        return [uid for uid in wanted if str(uid) not in known.keys], gone

    def _search(self, count: int, *criteria: object) -> set[int]:
        """Ask by windows of positions, as UIDs can be sparse. Going down, an expunge hides none."""
        width = min(SEARCH_WINDOW, self._view_limit or SEARCH_WINDOW)
        uids: set[int] = set()
        for last in range(count, 0, -width):
            uids.update(self._client.search([f"{max(last - width + 1, 1)}:{last}", *criteria]))
        return uids

    def _is_cut_off(self, count: int) -> bool:
        return 0 < self._view_limit <= count

    def _is_unchanged(self, name: str) -> bool:
        """Ask without EXAMINE, after which a server may read a large folder's listing anew."""
        if name not in self._examined:
            return False
        if self._selected and self._selected[0] == name:
            self._client.noop()
            return _NEWS.isdisjoint(self._client._imap.untagged_responses)
        then = self._examined[name]
        now = self._client.folder_status(name, list(_STATUS_AS_EXAMINED))
        return all(now.get(new) == then.get(old) for new, old in _STATUS_AS_EXAMINED.items())

    def _select(self, name: str, validity: int | None) -> None:
        if self._selected != (name, validity):
            self._examine(name)
        if self._selected != (name, validity):
            raise FolderError(f"The server renumbered {name!r} meanwhile. Sync again.")

    def _examine(self, name: str) -> dict[bytes, Any]:
        self._selected = None
        status: dict[bytes, Any] = self._client.select_folder(name, readonly=True)
        self._selected, self._examined[name] = (name, status.get(b"UIDVALIDITY")), status
        self._client._imap.untagged_responses.pop("EXISTS", None)  # Any later one is news.
        return status
