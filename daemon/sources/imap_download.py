"""Downloading the messages of one IMAP folder, with BODY.PEEK."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from iqe.daemon.sources.files import FETCH_LIMIT
from iqe.daemon.sources.imap_faults import explained, overload
from iqe.daemon.sources.source import TURN_BYTES, FolderError, Known, Turn, turn_lengths

# Above this, three more round trips cost less than the attachments would.
LARGE_MESSAGE_BYTES = 256 << 10

_SIZE, _SERVER_ID, _STRUCTURE = b"RFC822.SIZE", b"X-GM-MSGID", b"BODYSTRUCTURE"

Items = dict[bytes, Any]


class Download:
    def __init__(
        self,
        client: IMAPClient,
        name: str,
        known: Known,
        select: Callable[[], None],
        meter: Callable[[int], None],
        *,
        has_server_ids: bool,
    ) -> None:
        self._client = client
        self._name = name
        self._known = known
        self._select = select  # Other folders take their turns on the same connection.
        self._meter = meter
        self._outline = [_SIZE.decode(), *([_SERVER_ID.decode()] if has_server_ids else [])]
        self._missed: list[int] = []

    def turns(self, uids: list[int]) -> Iterator[Turn]:
        start, lengths = 0, turn_lengths()
        while chunk := uids[start : start + next(lengths)]:
            start += len(chunk)
            yield from self._turns_of(chunk)

    def stragglers(self, uids: list[int]) -> Iterator[Turn]:
        """Fetch one at a time, then report all that the server has held back."""
        for uid in uids:
            yield from self._turns_of([uid])
        if self._missed:
            raise FolderError(
                f"The server did not send {len(self._missed)} of the messages in {self._name!r}."
                " The next sync asks again."
            )

    def _turns_of(self, uids: list[int]) -> Iterator[Turn]:
        subject = f"the folder {self._name!r}"
        with explained(subject):
            self._select()
            outline = self._ask(uids, self._outline)
        ids = {uid: str(items[_SERVER_ID]) for uid, items in outline.items() if _SERVER_ID in items}
        copies = {uid for uid in ids if self._known.holds(ids[uid])}
        if copies:
            yield Turn([], {str(uid): ids[uid] for uid in copies})
        sizes = {uid: outline.get(uid, {}).get(_SIZE) or 0 for uid in uids if uid not in copies}
        for batch in _batches(sizes):
            self._meter(0)
            with explained(subject):
                self._select()
                raws = self._download(batch, sizes)
            arrivals = [(str(uid), raw) for uid, raw in raws.items()]
            yield Turn(arrivals, {str(uid): ids[uid] for uid in raws if uid in ids})
            self._meter(sum(map(len, raws.values())))

    def _download(self, uids: list[int], sizes: dict[int, int]) -> dict[int, bytes]:
        if sizes[uids[0]] > LARGE_MESSAGE_BYTES:
            found = {uids[0]: self._large(uids[0], sizes[uids[0]])}
        else:
            found = {uid: _whole(items) for uid, items in self._ask(uids, ["BODY.PEEK[]"]).items()}
        raws = {uid: raw for uid, raw in found.items() if raw or (raw == b"" and not sizes[uid])}
        if missed := [uid for uid in uids if uid not in raws]:
            self._client.noop()  # Lets the server tell of what was expunged meanwhile.
            missed = sorted(set(missed) & set(self._client.search(["UID", _listed(missed)])))
            self._missed += missed
            self._known.note_setbacks(list(map(str, missed)))
        return raws

    def _large(self, uid: int, size: int) -> bytes | None:
        from iqe.daemon.sources.imap_parts import OddStructureError, without_attachments

        structure = self._ask([uid], [_STRUCTURE.decode()]).get(uid, {}).get(_STRUCTURE)
        with suppress(OddStructureError):
            return without_attachments(structure, size, partial(self._sections, uid))
        return _whole(self._ask([uid], [f"BODY.PEEK[]<0.{FETCH_LIMIT}>"]).get(uid, {}))

    def _sections(self, uid: int, sections: Sequence[str]) -> dict[str, bytes]:
        items = self._ask([uid], [f"BODY.PEEK[{section}]" for section in sections]).get(uid, {})
        found = {section: items.get(f"BODY[{section}]".encode()) for section in sections}
        return {section: data for section, data in found.items() if isinstance(data, bytes)}

    def _ask(self, uids: list[int], items: list[str]) -> dict[int, Items]:
        """Return what the server has of each message; halve a batch that it refuses."""
        try:
            reply: dict[int, Items] = self._client.fetch(uids, items)
        except (IMAPClientAbortError, OSError) as error:
            if not overload(error):  # One of these may be what breaks the server.
                self._known.note_setbacks(list(map(str, uids)))
            raise
        except (IMAPClientError, ValueError, RecursionError) as error:
            if overload(error):
                raise
            # imaplib would hand the part of the reply that came to the next command.
            self._client._imap.untagged_responses.pop("FETCH", None)
            if not (half := len(uids) // 2):
                return {}
            return self._ask(uids[:half], items) | self._ask(uids[half:], items)
        return reply


def _batches(sizes: dict[int, int]) -> Iterator[list[int]]:
    """A whole reply is held in memory. Large messages go alone, after the quick ones."""
    large = [uid for uid, size in sizes.items() if size > LARGE_MESSAGE_BYTES]
    batch: list[int] = []
    total = 0
    for uid, size in sizes.items():
        if size <= LARGE_MESSAGE_BYTES:
            if batch and total + size > TURN_BYTES:
                yield batch
                batch, total = [], 0
            batch.append(uid)
            total += size
    if batch:
        yield batch
    yield from ([uid] for uid in large)


def _whole(items: Items) -> bytes | None:
    body = items.get(b"BODY[]", items.get(b"BODY[]<0>"))
    return body if isinstance(body, bytes) else None


def _listed(uids: list[int]) -> str:
    return ",".join(map(str, uids))
