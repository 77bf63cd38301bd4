"""Bring new mail from its sources into the store."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon import jobs
from iqe.daemon.account import Account
from iqe.daemon.home import Home
from iqe.daemon.locks import is_held, lock
from iqe.daemon.pipeline import link, refresh_in_background
from iqe.daemon.sources.local import local_folders
from iqe.daemon.sources.source import Folder, FolderError, Role, choose_folders
from iqe.daemon.store import Store, open_store
from iqe.daemon.terminal import notify, printable, progress_bar
from iqe.daemon.workers import Workers

IMPORTED = ""  # Stands for the account of imported mail.


@dataclass
class Outcome:
    """What a run did. It goes on past a failure, which it reports at once."""

    fetched: int = 0
    new: int = 0
    failures: int = 0


def sync(home: Home, names: Sequence[str] = ()) -> Outcome:
    """Fetch what is new in the named accounts, or in all."""
    with _running(home) as run:
        accounts = [run.store.accounts.named(name) for name in names] or run.store.accounts.all()
        if not accounts:
            raise IqeError("There is no account to sync. Add one with `iqe-daemon account add`.")
        for account in accounts:
            run.pull(account.name, _folders_of(account), account.since)
    return run.outcome


def import_paths(home: Home, paths: Sequence[Path], addresses: Sequence[str] = ()) -> Outcome:
    with _running(home) as run:
        run.store.accounts.add_imported_addresses(addresses)
        for path in paths:
            run.pull(IMPORTED, _folders_under(path))
    return run.outcome


def remove_account(home: Home, name: str) -> int:
    """Remove an account and the mail that only it held; return the number of messages erased."""
    from iqe.daemon.passwords import forget_password

    with _running(home) as run:
        forget_password(run.store.accounts.named(name))
        run.store.accounts.remove(name)
        return run.store.mail.erase_unplaced()


class _Run:
    def __init__(self, home: Home, store: Store, workers: Workers) -> None:
        self.store = store
        self.outcome = Outcome()
        self._home = home
        self._workers = workers

    def pull(self, account: str, folders: Generator[Folder, None, None], since: str = "") -> None:
        with self._reporting(account, IqeError), closing(folders):
            for folder in folders:
                with self._reporting(account, FolderError):
                    self._pull_folder(account, folder, since)

    def _pull_folder(self, account: str, folder: Folder, since: str) -> None:
        mail = self.store.mail
        contents = folder.open()
        name = printable(folder.name)
        row, state = mail.folder(account, name, contents.validity, folder.role is Role.SENT)
        if state == contents.state:
            return
        total, arrivals = contents.fetch(mail.known_keys(row))
        work = partial(jobs.record, self._home, since)
        with progress_bar(name, total) as bar:
            for records in self._workers.map(work, arrivals, lambda arrival: len(arrival[1])):
                self.outcome.new += mail.add(row, records)
                self.outcome.fetched += len(records)
                bar.update(len(records))
        mail.finish_folder(row, contents.state)

    @contextmanager
    def _reporting(self, account: str, kind: type[IqeError]) -> Iterator[None]:
        try:
            yield
        except kind as error:
            self.outcome.failures += 1
            notify(f"Error: {account}: {error}" if account else f"Error: {error}")


@contextmanager
def _running(home: Home) -> Iterator[_Run]:
    with open_store(home) as store, Workers() as workers:
        if is_held(home, "sync"):
            notify("Waiting for another sync or import to end.")
        with lock(home, "sync"):
            yield _Run(home, store, workers)
            link(home, store, workers)
    refresh_in_background(home)


def _folders_of(account: Account) -> Generator[Folder, None, None]:
    if account.path:
        path = Path(account.path)
        if not (path.is_file() and path.stat().st_size == 0):  # A mail spool is often empty.
            yield from _folders_under(path, account.folders)
        return
    from iqe.daemon.sources.imap import Mailbox
    from iqe.daemon.sources.imap_login import logged_in

    with logged_in(account) as client:
        yield from choose_folders(Mailbox(client, account).folders(), account.folders)


def _folders_under(path: Path, globs: Sequence[str] = ()) -> Generator[Folder, None, None]:
    yield from choose_folders(local_folders(path), globs)
