"""Mail that the add-on hands over, so that no password is needed."""

from iqe.core.errors import IqeError
from iqe.daemon import jobs
from iqe.daemon.account import FED
from iqe.daemon.home import Home
from iqe.daemon.live.training import train_if_due
from iqe.daemon.pipeline import link_here
from iqe.daemon.store import Store, open_store
from iqe.daemon.thunderbird.protocol import Fields, Reply, Request

MOST_MESSAGES = 100
MOST_KEYS = 5000
MOST_KEPT_KEYS = 2_000_000


def plan(home: Home, request: Request) -> Reply:
    keys = request.each("keys", str, MOST_KEYS)
    with open_store(home) as store:
        row = _folders(store).get(request.required("folder", str))
        wanted = store.mail.unknown_keys(row, keys) if row else keys
    if not wanted:  # The feed has caught up here, so a run would not start on a sliver of the mail.
        train_if_due(home)
    return {"wanted": wanted}


def add(home: Home, request: Request) -> Reply:
    messages = map(Fields, request.each("messages", dict, MOST_MESSAGES))
    arrivals = [(message.required("key", str), message.raw()) for message in messages]
    folder, sent = request.required("folder", str), bool(request.optional("sent", bool))
    with open_store(home) as store:
        row, _ = store.mail.folder(FED, folder, "", sent)
        stored = store.mail.add(row, jobs.record(home, "", arrivals))
        link_here(store, account=FED)
    return {"stored": stored}


def store_taught(home: Home, store: Store, request: Request, identity: str) -> None:
    """Store the message of a `teach` request, so that its label has a text to train on."""
    folder, key = request.required("folder", str), request.required("key", str)
    row = _folders(store).get(folder) or store.mail.folder(FED, folder, "", False)[0]
    store.mail.add(row, jobs.record(home, "", [(key, request.raw())]))
    if not store.conversations.row_of(identity):
        raise IqeError("You told iqe-daemon to forget this message, so it cannot be taught.")
    link_here(store, account=FED)


def remove(home: Home, request: Request) -> Reply:
    keys = request.each("keys", str, MOST_KEYS)
    with open_store(home) as store:
        row = _folders(store).get(request.required("folder", str))
        erased = store.erasure.remove_keys(row, keys) if row else 0
        link_here(store, account=FED)
    return {"erased": erased}


def keep(home: Home, request: Request) -> Reply:
    named = request.required("folders", dict)
    fields = Fields(named)
    kept = {
        name: set(fields.each(name, str, MOST_KEPT_KEYS))
        for name, keys in named.items()
        if keys is not None
    }
    erased = 0
    with open_store(home) as store:
        for name, row in _folders(store).items():
            if name not in named:
                erased += store.erasure.drop_folder(row)
            elif name in kept:
                erased += store.erasure.remove_keys(row, store.mail.known_keys(row) - kept[name])
        link_here(store, account=FED)
    return {"erased": erased}


def _folders(store: Store) -> dict[str, int]:
    return {folder.name: folder.row for folder in store.mail.folders(FED)}
