"""Getting mail."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iqe.core.errors import IqeError
from iqe.daemon.account import DEFAULT_PORTS, Account, bare_address
from iqe.daemon.commands.base import (
    ANY_PATH,
    Group,
    address_option,
    complete_accounts,
    current_home,
)
from iqe.daemon.terminal import notify, printable

if TYPE_CHECKING:
    from iqe.daemon.forgetting import Erased
    from iqe.daemon.sync import Outcome

commands = Group()


@commands.group()
def account() -> None:
    """Choose the mailboxes that `sync` follows."""


@account.command("add")
@click.argument("name")
@click.option("--host", default="", help="The IMAP server.")
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 993 for tls, else 143.")
@click.option("--user", default="", help="The login name.")
@click.option(
    "--security",
    type=click.Choice(list(DEFAULT_PORTS), case_sensitive=False),
    default="tls",
    help="Default: tls. `none` is for this machine only.",
)
@click.option(
    "--password-command",
    default="",
    metavar="CMD",
    help="A command that prints the password. Default: ask, and keep it in the system keyring.",
)
@click.option(
    "--token-command",
    default="",
    metavar="CMD",
    help="A command that prints an OAuth 2 access token, to log in by XOAUTH2.",
)
@click.option(
    "--ca-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A PEM file with the certificate to trust.",
)
@click.option(
    "--path",
    type=click.Path(exists=True, path_type=Path),
    help="A Maildir tree, mbox or Thunderbird profile to follow in place of a server.",
)
@click.option(
    "--since",
    metavar="DATE",
    help="Pass over mail older than this day, such as 2024-01-31 or '2 years'.",
)
@click.option(
    "--folder",
    "folders",
    multiple=True,
    metavar="GLOB",
    help="Read only these. May be repeated. Default: all but junk, trash and drafts.",
)
@address_option
@click.option("--replace", is_flag=True, help="Change an account's settings and keep its mail.")
def account_add(
    port: int | None,
    ca_file: Path | None,
    path: Path | None,
    since: str | None,
    replace: bool,
    **settings: Any,
) -> None:
    """Follow an IMAP mailbox, or mail on disk.

    \b
    iqe-daemon account add work --host imap.example.org --user ada@example.org
    iqe-daemon account add archive --path ~/Maildir --since 2024-01-01
    """
    from iqe.daemon.digest.moments import past_day
    from iqe.daemon.health import clear_problem
    from iqe.daemon.passwords import forget_replaced_password, save_password
    from iqe.daemon.store import open_store

    added = Account(
        port=port or DEFAULT_PORTS[settings["security"]],
        ca_file=str(ca_file.absolute()) if ca_file else "",
        path=str(path.absolute()) if path else "",
        since="" if since is None else past_day(since, datetime.now()).isoformat(),
        **settings,
    )
    with open_store(current_home()) as store:
        if (old := store.accounts.find(added.name)) and not replace:
            raise IqeError(
                f"There is an account named {added.name!r}. To change it, add --replace."
            )
        if added.uses_keyring:
            save_password(added, partial(click.prompt, "Password", hide_input=True, err=True))
        store.accounts.save(added)
    if old:
        forget_replaced_password(old, added)
    clear_problem(current_home(), added.name)
    click.echo(printable(f"Saved {added.name}. Run `iqe-daemon sync` to fetch its mail."))


@account.command("list")
def account_list() -> None:
    """List the accounts."""
    from iqe.daemon.store import open_store

    with open_store(current_home()) as store:
        accounts = store.accounts.all()
    for listed in accounts:
        since = f", since {listed.since}" if listed.since else ""
        folders = f", folders {' '.join(listed.folders)}" if listed.folders else ""
        click.echo(printable(f"{listed.name}: {listed.location}{since}{folders}"))
    if not accounts:
        notify("There is no account. Add one with `iqe-daemon account add`.")


@account.command("remove")
@click.argument("name", shell_complete=complete_accounts)
def account_remove(name: str) -> None:
    """Remove an account and our copy of its mail. The mailbox is untouched."""
    from iqe.daemon.forgetting import remove_account

    _report_erased(remove_account(current_home(), name), f"Removed {name}. ")


@commands.command()
@click.argument("message_ids", nargs=-1, metavar="[MESSAGE-ID]...")
@click.option(
    "--from",
    "senders",
    multiple=True,
    metavar="ADDRESS",
    callback=lambda _context, _option, typed: tuple(map(bare_address, typed)),
    help="The stored mail of this sender. May be repeated.",
)
@click.option("--replies", is_flag=True, help="Also the replies to those, and theirs in turn.")
@click.option("--imported", is_flag=True, help="The mail that came by `import`.")
@click.option("--fed", is_flag=True, help="The mail that Thunderbird's add-on handed over.")
@click.option("--all", "everything", is_flag=True, help="All mail and labels. Accounts stay.")
@click.option("--models", is_flag=True, help="The models that were trained on your mail.")
def forget(**chosen: Any) -> None:
    """Erase our copy of mail, with its summaries, pairs and labels. Mailboxes are untouched.

    A message that is named, or chosen by --from, is never stored again.

    \b
    iqe-daemon forget 1234@example.org --replies
    iqe-daemon forget --all --models
    """
    from iqe.daemon.forgetting import Choice, forget

    if not any(value for name, value in chosen.items() if name != "replies"):
        raise click.UsageError("Name a message, or say by an option what to forget")
    erased = forget(current_home(), Choice(**chosen))
    _report_erased(erased, "The shipped model serves; yours are gone. " if chosen["models"] else "")


def _report_erased(erased: Erased, opening: str) -> None:
    for line in (f"{opening}Messages erased from the store: {erased.messages:,}.", *erased.remarks):
        click.echo(printable(line))


@commands.command()
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=complete_accounts)
def sync(names: Sequence[str]) -> None:
    """Fetch and summarize new mail, mine its pairs, and erase what was deleted."""
    from iqe.daemon.sync import sync

    _report(sync(current_home(), names))


@commands.command("import")
@click.argument("paths", nargs=-1, required=True, type=ANY_PATH, metavar="PATH...")
@address_option
def import_(paths: Sequence[Path], addresses: Sequence[str]) -> None:
    """Store and summarize mail from files.

    A PATH is an .eml file, an mbox (also .gz and .xz), a Maildir, a folder of those, or a
    Thunderbird profile.
    """
    from iqe.daemon.sync import import_paths

    _report(import_paths(current_home(), paths, addresses))


def _report(outcome: Outcome) -> None:
    if outcome.fetched or outcome.erased or not outcome.failures:
        erased = f", {outcome.erased:,} erased" if outcome.erased else ""
        click.echo(f"Messages: {outcome.fetched:,} fetched, {outcome.new:,} new{erased}.")
    sys.exit(1 if outcome.failures else 0)


@commands.command()
def refresh() -> None:
    """Renew what an older reader or another model made."""
    from iqe.daemon.pipeline import refresh

    click.echo(f"Messages: {refresh(current_home()):,} renewed.")
