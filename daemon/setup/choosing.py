"""Ask which of Thunderbird's accounts and folders to follow."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.home import Home
from iqe.daemon.passwords import forget_password, save_password
from iqe.daemon.setup.preferences import Found
from iqe.daemon.sources.imap import Mailbox
from iqe.daemon.sources.imap_login import logged_in
from iqe.daemon.sources.local import local_folders
from iqe.daemon.sources.source import Folder, Role, reading_order
from iqe.daemon.store import open_store
from iqe.daemon.terminal import notify, say


def choose_accounts(home: Home, found: Sequence[Found]) -> None:
    say("With no account chosen, the add-on hands over Inbox and Sent of them all, and needs no")
    say("password. Chosen accounts take its place, and are followed while Thunderbird is closed.")
    for index in ask_numbers("Accounts to follow", len(found), "none"):
        say("")
        say(found[index].title)
        if account := _configure(found[index]):
            with open_store(home) as store:
                store.accounts.save(account)
            say(f"Following {account.location}.")


def ask_numbers(question: str, count: int, usual: str) -> list[int]:
    """Return indexes into a list that was shown numbered from 1. Enter gives none."""
    return list(
        click.prompt(
            f"{question} (such as 1,3-5 or all; Enter for {usual})",
            default="",
            show_default=False,
            value_proc=partial(_indexes, count),
        )
    )


def _indexes(count: int, typed: str) -> list[int]:
    text = re.sub(r"\s*[-–]\s*", "-", typed.strip().lower())
    chosen: list[int] = []
    for word in re.findall(r"[^\s,;.]+", {"all": f"1-{count}", "none": ""}.get(text, text)):
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last <= count:
            raise click.UsageError(f"{word!r} is not among the numbers from 1 to {count}.")
        chosen += range(first - 1, last)
    return list(dict.fromkeys(chosen))


def _configure(found: Found) -> Account | None:
    """Try the server, then Thunderbird's copy. A failure passes over this account alone."""
    if found.on_server and (account := _on_server(found.on_server)):
        return account
    if not found.on_disk:
        say("Passed over: Thunderbird keeps no copy of it. See `iqe-daemon account add --help`.")
        return None
    if found.on_server and not click.confirm("Read Thunderbird's own copy instead?", default=True):
        return None
    try:
        return _with_folders(found.on_disk, local_folders(Path(found.on_disk.path)))
    except IqeError:
        return found.on_disk  # It holds no mail yet.


def _on_server(account: Account) -> Account | None:
    while attempt := _with_password(account):
        try:
            with logged_in(attempt) as client:
                folders = Mailbox(client, attempt).folders()
        except IqeError as error:
            forget_password(attempt)
            notify(f"Error: {error}")
            if not click.confirm("Try again?", default=False):
                break
        else:
            return _with_folders(attempt, folders)
    return None


def _with_password(account: Account) -> Account | None:
    try:
        save_password(account, partial(click.prompt, "Password, for the keyring", hide_input=True))
    except IqeError:
        say("The system keyring is missing or locked.")
        question = "A command that prints the password (Enter for none)"
        command = click.prompt(question, default="", show_default=False).strip()
        return replace(account, password_command=command) if command else None
    return account


def _with_folders(account: Account, folders: Sequence[Folder]) -> Account:
    if len(folders) < 2:
        return account
    folders = sorted(folders, key=reading_order)
    for number, folder in enumerate(folders, 1):
        note = "  (junk, trash or drafts)" if folder.role is Role.UNWANTED else ""
        say(f"{number:>4}. {folder.name}{note}")
    chosen = ask_numbers("Folders", len(folders), "all but junk, trash and drafts")
    return replace(account, folders=tuple(folders[index].name for index in chosen))
