"""Bring accounts and imports into the store, each under its own lock."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from iqe.core.errors import IqeError
from iqe.daemon import health
from iqe.daemon.account import FED, IMPORTED, Account
from iqe.daemon.faults import PassingError, SetbackError
from iqe.daemon.home import Home
from iqe.daemon.locks import account_lock
from iqe.daemon.pipeline import link, refresh_in_background
from iqe.daemon.pull import Outcome, Pull
from iqe.daemon.sources.local import followed_folders, local_folders
from iqe.daemon.sources.source import Folder, choose_folders
from iqe.daemon.store import Store, open_store
from iqe.daemon.store.connection import RebuiltError
from iqe.daemon.terminal import notify
from iqe.daemon.workers import Workers

if TYPE_CHECKING:
    from imapclient import IMAPClient

__all__ = ["Outcome", "import_paths", "sync", "sync_account"]

FRUITLESS_TRIES = 3  # In a row, before `sync` gives an account up.
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60  # `sync` sits out a server's pause up to this long.
# Gmail blocks an account at 2,500 MB a day, and the user's own client draws on that too.
DAILY_BYTES = 1_500_000_000

_PAUSE_ENDS = " The pause ends at"


def sync_account(
    home: Home,
    name: str,
    *,
    client: IMAPClient | None = None,
    only: Collection[str] = (),
    stop: Callable[[], bool] | None = None,
    workers: Workers | None = None,
) -> Outcome:
    """Make one pass over an account, and note how it went. A fault of the whole is raised.

    `client` is logged in, and is left with any folder selected. `only` names folders; if one of
    them has lost mail, the others are searched for it. `stop` is asked between batches.
    """
    outcome = Outcome()
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers())
        _Syncer(home, name, workers, stop or bool, outcome).make_pass(client, only)
    return outcome


def sync(home: Home, names: Sequence[str] = ()) -> Outcome:
    """Sync the named accounts, or all, side by side. Each problem is reported as it arises."""
    try:
        accounts = _accounts_to_sync(home, names)
    except RebuiltError as error:
        notify(str(error))
        accounts = _accounts_to_sync(home, names)
    if not accounts:
        raise IqeError("There is no account to sync. Run `iqe-daemon setup`, or `account add`.")
    stopping = threading.Event()
    with Workers() as workers:
        syncers = [
            _Syncer(home, account.name, workers, stopping.is_set, Outcome(), notify)
            for account in accounts
        ]
        # As daemons, so that Ctrl-C need not wait for a server that has stalled.
        threads = [threading.Thread(target=s.persist, daemon=True) for s in syncers[1:]]
        try:
            for thread in threads:
                thread.start()
            syncers[0].persist()
            for thread in threads:
                thread.join()
        finally:
            stopping.set()
    outcomes = [syncer.outcome for syncer in syncers]
    total = Outcome(
        sum(outcome.fetched for outcome in outcomes),
        sum(outcome.new for outcome in outcomes),
        sum(outcome.erased for outcome in outcomes),
        problems=[problem for outcome in outcomes for problem in outcome.problems],
    )
    if total.fetched or not total.problems:
        refresh_in_background(home)
    return total


def import_paths(home: Home, paths: Sequence[Path], addresses: Sequence[str] = ()) -> Outcome:
    outcome = Outcome()
    with open_store(home) as store, Workers() as workers, held(home, IMPORTED, tell=notify):
        store.accounts.add_imported_addresses(addresses)
        for path in paths:
            reported = outcome.failures
            try:
                Pull(home, store, workers, outcome).run(choose_folders(local_folders(path), ()))
            except IqeError as error:
                outcome.problems.append(str(error))
            for problem in outcome.problems[reported:]:
                notify(f"Error: {problem}")
        link(home, store, workers, IMPORTED)
    refresh_in_background(home)
    return outcome


@contextmanager
def held(
    home: Home,
    account: str,
    stop: Callable[[], bool] = bool,
    tell: Callable[[str], None] | None = None,
) -> Iterator[bool]:
    """Wait for the account's lock, and yield whether it was had before `stop`."""
    lock = account_lock(home, account)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except TimeoutError:
            if stop():
                break
            if tell:
                tell(f"Waiting for another {f'sync of {account}' if account else 'import'} to end.")
                tell = None
    try:
        yield lock.is_locked
    finally:
        lock.release()


@dataclass
class _Syncer:
    home: Home
    name: str
    workers: Workers
    stop: Callable[[], bool]
    outcome: Outcome
    tell: Callable[[str], None] | None = None

    def persist(self) -> None:
        """Go on after setbacks for as long as that brings mail, and report what is left."""
        outcome, fruitless = self.outcome, 0
        while not self.stop():
            fetched = outcome.fetched
            outcome.problems.clear()
            try:
                self.make_pass()
            except IqeError as error:
                fruitless = 0 if outcome.fetched > fetched else fruitless + 1
                is_setback = isinstance(error, SetbackError) and fruitless < FRUITLESS_TRIES
                if is_setback and self._sit_out(error, fruitless):
                    continue
                outcome.problems.append(str(error))
            except Exception as error:  # noqa: BLE001 - The other accounts go on.
                if not self.stop():
                    health.note_problem(self.home, self.name, fault := _unexpected(error))
                    outcome.problems.append(str(fault))
            break
        if not self.stop():
            for notice in outcome.notices:
                notify(f"{self.name}: {notice}")
            for problem in outcome.problems:
                notify(f"Error: {self.name}: {problem}")

    def make_pass(self, client: IMAPClient | None = None, only: Collection[str] = ()) -> None:
        home, name, outcome = self.home, self.name, self.outcome
        before = health.health_of(home, name)
        if 0 < (wait := (before.retry_at or 0) - time.time()) <= health.DAY:
            until = time.strftime("%H:%M:%S", time.localtime(before.retry_at))
            cause = (before.problem or "").partition(_PAUSE_ENDS)[0]
            raise SetbackError(f"{cause}{_PAUSE_ENDS} {until}.", wait)
        try:
            with open_store(home) as store, held(home, name, self.stop, self.tell) as is_held:
                account = store.accounts.find(name)
                if is_held and account:
                    self._pull(store, account, client, only)
                else:
                    outcome.finished = False
        except IqeError as error:
            health.note_problem(home, name, error)
            raise
        except OSError as error:
            fault = PassingError(f"Cannot write to {home.path}: {error.strerror}. Check the disk.")
            health.note_problem(home, name, fault)
            raise fault from None

    def _pull(
        self, store: Store, account: Account, client: IMAPClient | None, only: Collection[str]
    ) -> None:
        home, name, outcome = self.home, self.name, self.outcome

        def stop() -> bool:
            return self.stop() or store.accounts.find(name) != account

        health.claim_room(home, name)
        with self._folders(account, client) as folders:
            pull = Pull(home, store, self.workers, outcome, name, account.since, stop)
            pull.run(choose_folders(folders, account.folders) if folders else [], only)
        if outcome.finished:
            link(home, store, self.workers, name, stop)
            outcome.finished = not stop()
        if outcome.problems:
            health.note_problem(home, name, PassingError(outcome.problems[0]), in_a_folder=True)
        elif outcome.finished and not (only and health.health_of(home, name).in_a_folder):
            health.note_success(home, name, next(iter(outcome.notices), None))

    @contextmanager
    def _folders(self, account: Account, client: IMAPClient | None) -> Iterator[list[Folder]]:
        if account.path:
            yield followed_folders(Path(account.path))
            return
        from iqe.daemon.sources.imap import Mailbox
        from iqe.daemon.sources.imap_login import logged_in

        with ExitStack() as stack:
            client = client or stack.enter_context(logged_in(account))
            meter = partial(_count_against_quota, self.home, account.name)
            if not (folders := Mailbox(client, account, meter).folders()):
                raise PassingError("The server lists no folder. The next sync asks again.")
            yield folders

    def _sit_out(self, error: IqeError, fruitless: int) -> bool:
        asked = error.retry_after if isinstance(error, PassingError) else 0
        if asked > LONGEST_PAUSE:
            return False
        if asked or isinstance(error, RebuiltError):
            notify(f"{self.name}: {error}")
        time.sleep(max(asked, FIRST_PAUSE * fruitless))
        return True


def _accounts_to_sync(home: Home, names: Sequence[str]) -> list[Account]:
    with open_store(home) as store:
        for holder in set(store.accounts.holders()) - {IMPORTED, FED}:
            if not store.accounts.find(holder):  # Its removal was cut short.
                with held(home, holder):
                    if not store.accounts.find(holder):
                        store.erasure.drop_account(holder)
        return [store.accounts.named(name) for name in dict.fromkeys(names)] or store.accounts.all()


def _unexpected(error: Exception) -> IqeError:
    """Name the place and leave out the error's text, which may quote mail."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return IqeError(
        f"The sync failed with {type(error).__name__} at {Path(place.filename).name}:"
        f"{place.lineno}. Please report this."
    )


def _count_against_quota(home: Home, name: str, size: int) -> None:
    spent = health.note_download(home, name, size)
    if spent.downloaded >= DAILY_BYTES:
        raise PassingError(
            f"{spent.downloaded / 1e6:,.0f} MB were fetched today, and Gmail blocks an account"
            " that takes much more. Sync goes on within a day.",
            spent.day_began + health.DAY - time.time(),
        )
