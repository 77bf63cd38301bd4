"""The stored accounts, and the addresses that are the user's."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.store.connection import transaction

if TYPE_CHECKING:
    from sqlite_utils import Database


class Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Account]:
        rows = self._db.execute("SELECT settings FROM accounts ORDER BY name")
        return [Account(**json.loads(settings)) for (settings,) in rows]

    def find(self, name: str) -> Account | None:
        return next((account for account in self.all() if account.name == name), None)

    def named(self, name: str) -> Account:
        if account := self.find(name):
            return account
        raise IqeError(f"There is no account named {name!r}. See `iqe-daemon account list`.")

    def save(self, account: Account) -> None:
        """Add or replace an account. Mail that its old settings passed over is tried again."""
        name = [account.name]
        with transaction(self._db):
            row = {"name": account.name, "settings": json.dumps(asdict(account))}
            self._db.table("accounts").insert(row, replace=True)
            self._db.execute("UPDATE folders SET state = NULL WHERE account = ?", name)
            self._db.execute(
                "DELETE FROM places WHERE message IS NULL"
                " AND folder IN (SELECT id FROM folders WHERE account = ?)",
                name,
            )

    def remove(self, name: str) -> None:
        """Remove the settings, which ends any sync of it. Its mail is the caller's to erase."""
        with transaction(self._db):
            self._db.table("accounts").delete_where("name = ?", [name])

    def holders(self) -> list[str]:
        """Return every name under which mail is stored: the reserved and half-removed ones too."""
        return [name for (name,) in self._db.execute("SELECT DISTINCT account FROM folders")]

    def drop_imported_addresses(self) -> None:
        self._db.execute("DELETE FROM imported_addresses")

    def add_imported_addresses(self, addresses: Iterable[str]) -> None:
        with transaction(self._db):
            rows = ({"address": address} for address in addresses)
            self._db.table("imported_addresses").insert_all(rows, ignore=True)

    def own_addresses(self) -> set[str]:
        """Return the addresses that the user named, logs in with or has sent from."""
        rows = self._db.execute(
            "SELECT address FROM imported_addresses UNION SELECT sender FROM folders"
            " CROSS JOIN places ON folder = folders.id JOIN messages ON messages.id = message"
            " WHERE sent"
        )
        found = [address for (address,) in rows]
        for account in self.all():
            found += [account.user, *account.addresses]
        return {address.lower() for address in found if address}
