"""The daemon and its state."""

from __future__ import annotations

import json
from dataclasses import asdict

import click

from iqe.daemon.commands.base import Group, current_home, json_option

commands = Group()


@commands.command()
@json_option
def status(as_json: bool) -> None:
    """Count what is stored, and name the serving model."""
    from iqe.daemon.learning.shelf import active_name
    from iqe.daemon.store import open_store
    from iqe.daemon.views import status_text

    home = current_home()
    with open_store(home) as store:
        model = active_name(home)
        facts = asdict(store.counts()) | {
            "model": model,
            "stale": store.count_stale(model),
            "accounts": [listed.name for listed in store.accounts.all()],
            "home": str(home.path),
        }
    click.echo(json.dumps(facts) if as_json else status_text(facts))
