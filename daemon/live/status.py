"""How a home fares. It must stay quick: import nothing heavy here."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from iqe.core.errors import IqeError
from iqe.daemon.health import Health, health_of, store_notice
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf
from iqe.daemon.live.training import Attempt, is_training
from iqe.daemon.locks import is_held
from iqe.daemon.settings import load_settings
from iqe.daemon.store import open_store
from iqe.daemon.store.connection import NewerStoreError

DOOR = ":door"  # Its health is kept as an account's is, under a name that no account can have.
LOW_DISK_BYTES = 50 << 20
PATIENCE_SECONDS = 3  # With a locked store.

Remark = tuple[str, str | None]  # A subject, and what there is to say of it, if anything.


def status_of(home: Home) -> dict[str, Any]:
    """Return what `status --json` prints. A store that fails for now counts as empty."""
    model = shelf.active_name(home)
    facts: dict[str, Any] = dict.fromkeys(("messages", "summaries", "pairs", "quotes"), 0)
    facts |= {"reasons": {}, "model": model, "stale": 0, "accounts": [], "home": str(home.path)}
    store_problem = None
    try:
        with open_store(home, PATIENCE_SECONDS) as store:
            facts |= asdict(store.counts())
            facts["stale"] = store.count_stale(model)
            facts["accounts"] = [account.name for account in store.accounts.all()]
    except IqeError as error:
        if isinstance(error, NewerStoreError) or not home.path.is_dir():
            raise
        store_problem = str(error)
    running = is_running(home)
    healths = {name: health_of(home, name) for name in facts["accounts"]}
    problems: list[Remark] = [
        ("store", store_problem),
        *_problems_of_home(home),
        ("door", health_of(home, DOOR).problem if running else None),
        *((name, _problem_of(health, running=running)) for name, health in healths.items()),
    ]
    notices = [("store", store_notice(home)), *((name, h.notice) for name, h in healths.items())]
    return facts | {
        "daemon": running,
        "training": is_training(home),
        "problems": _listed(problems),
        "notices": _listed(notices),
    }


def is_running(home: Home) -> bool:
    return (home.path / "daemon.lock").exists() and is_held(home, "daemon")


def disk_problem(home: Home) -> str | None:
    if (free := shutil.disk_usage(home.path).free) < LOW_DISK_BYTES:
        return f"Only {free >> 20} MiB are free for {home.path}. Free some space."
    return None


def _problem_of(health: Health, *, running: bool) -> str | None:
    if not health.problem:
        return None
    since = time.strftime(" Since %Y-%m-%d %H:%M.", time.localtime(health.since))
    return health.problem + since + (" The daemon keeps trying." if running else "")


def _problems_of_home(home: Home) -> Iterator[Remark]:
    yield "disk", disk_problem(home)
    yield "model", shelf.problem(home)
    try:
        load_settings(home)
    except IqeError as error:
        yield "settings", str(error)
    yield "training", Attempt.last(home).problem


def _listed(remarks: list[Remark]) -> list[dict[str, str]]:
    return [{"subject": subject, "text": text} for subject, text in remarks if text]
