"""The summary of a message that Thunderbird hands over."""

import logging
import sqlite3

from iqe.core.errors import IqeError
from iqe.core.mail.reader import read_message
from iqe.core.models.ranker import Ranker
from iqe.core.summary import Summary, summarize
from iqe.daemon.home import Home
from iqe.daemon.learning.shelf import active_name, load_model
from iqe.daemon.store import open_store

log = logging.getLogger(__name__)


class Summarizer:
    """Answers with the home's active model, whichever that is at the time, and stores nothing."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._loaded: dict[str, Ranker] = {}

    def __call__(self, raw: bytes) -> Summary:
        reading = read_message(raw)
        name = active_name(self._home)
        stored = self._stored(reading.identity)
        if stored is not None and stored.model == name:
            return stored
        if name not in self._loaded:
            self._loaded = {name: load_model(self._home)}
        return summarize(reading, self._loaded[name])

    def _stored(self, identity: str) -> Summary | None:
        if not self._home.database.exists():
            return None
        try:
            with open_store(self._home) as store:
                return store.summary_of(identity)
        except (IqeError, sqlite3.Error) as error:
            log.warning("The store cannot be read, so the summary is made afresh: %s", error)
            return None
