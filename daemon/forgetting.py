"""Erasing mail for good: from the tables, the file's free space, and what else was made of it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field

from iqe.core.errors import IqeError
from iqe.daemon.account import FED, IMPORTED
from iqe.daemon.health import erase_health
from iqe.daemon.home import Home
from iqe.daemon.learning.shelf import personal_paths
from iqe.daemon.locks import GLANCE_SECONDS, is_held, lock
from iqe.daemon.passwords import forget_password
from iqe.daemon.pipeline import link_here, refresh_in_background
from iqe.daemon.store import Store, open_store
from iqe.daemon.store.connection import damaged_files
from iqe.daemon.sync import held
from iqe.daemon.terminal import notify

MOST_NAMED_REPLIES = 5


@dataclass(frozen=True)
class Choice:
    """What to forget."""

    message_ids: Sequence[str] = ()
    senders: Sequence[str] = ()
    replies: bool = False  # Also all that follows those messages in their threads.
    imported: bool = False
    fed: bool = False
    everything: bool = False
    models: bool = False


@dataclass
class Erased:
    messages: int = 0
    remarks: list[str] = field(default_factory=list)  # On what may be left.


def remove_account(home: Home, name: str) -> Erased:
    """Remove an account and the mail that only it held. If cut short, it can be run again."""
    with open_store(home) as store:
        if name in (IMPORTED, FED) or name not in store.accounts.holders():
            store.accounts.named(name)
        if account := store.accounts.find(name):
            forget_password(account)
        store.accounts.remove(name)
        erased = Erased(_drop(home, store, name))
        erase_health(home, name)
        _leave_no_trace(home, store, erased)
    return erased


def forget(home: Home, choice: Choice) -> Erased:
    erased = Erased()
    with open_store(home) as store:
        rows = _chosen_rows(store, choice)
        if choice.models:
            _delete_models(home)
        if rows:
            link_here(store)  # So that all replies are known as such.
            while choice.replies and (more := store.erasure.replies_to(rows).keys() - rows):
                rows |= more
            quoting = [
                name for row, name in store.erasure.replies_to(rows).items() if row not in rows
            ]
            erased.messages += store.erasure.forget(sorted(rows))
            if quoting:
                erased.remarks.append(_on_replies(quoting))
        wanted = {IMPORTED: choice.imported, FED: choice.fed}
        for holder in store.accounts.holders():
            if choice.everything or wanted.get(holder):
                erased.messages += _drop(home, store, holder)
        if choice.everything or choice.imported:
            store.accounts.drop_imported_addresses()
        if choice.everything:
            store.erasure.drop_parked_labels()
        if choice.everything and store.accounts.all():
            erased.remarks.append("The next sync fetches your accounts again, unless removed.")
        elif (choice.everything or choice.fed) and not store.accounts.all():
            erased.remarks.append("The add-on feeds mail again, unless you turn that off in it.")
        _leave_no_trace(home, store, erased)
    if choice.models:
        refresh_in_background(home)
    return erased


def _chosen_rows(store: Store, choice: Choice) -> set[int]:
    """Nothing is erased unless every name is found: a typing error must not pass for success."""
    rows: set[int] = set()
    for typed in choice.message_ids:
        name = typed.encode(errors="replace").decode().strip().removeprefix("<").removesuffix(">")
        if not (found := store.erasure.named(name) if name else []):
            raise IqeError(f"No stored message has the ID <{name}>. Nothing was erased.")
        rows.update(found)
    for sender in choice.senders:
        if not (found := store.erasure.sent_by(sender)):
            raise IqeError(f"No stored message is from {sender}. Nothing was erased.")
        rows.update(found)
    return rows


def _drop(home: Home, store: Store, account: str) -> int:
    with held(home, account, tell=notify):
        link_here(store, queued=store.links.queued(outside=account))
        return store.erasure.drop_account(account)


def _delete_models(home: Home) -> None:
    try:
        with lock(home, "train").acquire(GLANCE_SECONDS), lock(home, "shelf"):
            if home.models.exists():
                shutil.rmtree(home.models)
    except TimeoutError:
        raise IqeError("A model is being trained. Let that end, and run this again.") from None


def _leave_no_trace(home: Home, store: Store, erased: Erased) -> None:
    link_here(store)
    for path in (*damaged_files(home), *home.models.glob("checkpoint*")):
        path.unlink(missing_ok=True)
    if not store.erasure.scrub():
        erased.remarks.append(
            "Another program is reading the store, so its log may hold erased text until that"
            " program ends."
        )
    is_training = is_held(home, "train")
    if is_training:
        erased.remarks.append("A training run that is under way has read the mail already.")
    if is_training or personal_paths(home):
        erased.remarks.append(
            "A model that was trained on this mail holds no sentence of it, but its weights may"
            " betray which words were in it. `iqe-daemon forget --models` deletes such models."
        )


def _on_replies(message_ids: list[str]) -> str:
    named = " ".join(f"<{name}>" for name in sorted(message_ids)[:MOST_NAMED_REPLIES] if name)
    return (
        f"Stored replies whose own text may quote it: {len(message_ids):,}, such as {named}."
        " To erase those too, `forget` them with --replies."
    )
