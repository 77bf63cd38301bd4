"""The steps of `setup`. Without a terminal it asks nothing, and adds no account."""

from pathlib import Path

import click

from iqe.core.errors import IqeError
from iqe.daemon.account import Account
from iqe.daemon.home import Home
from iqe.daemon.settings import write_template
from iqe.daemon.setup.preferences import Found, accounts_of
from iqe.daemon.setup.profiles import Profile, find_profiles, profile_at
from iqe.daemon.setup.service import service_of
from iqe.daemon.store import open_store
from iqe.daemon.terminal import notify, say
from iqe.daemon.thunderbird.install import install
from iqe.daemon.thunderbird.pairing import Pairing


def set_up(home: Home, profile_path: Path | None, *, ask: bool, sandboxed: bool) -> None:
    profiles, faults = ([profile_at(profile_path)], []) if profile_path else find_profiles()
    for fault in faults:
        notify(f"Warning: {fault}")
    sandbox = profiles[0].sandbox if profiles else None
    sandboxed = sandboxed or sandbox is not None
    steps = install(home, sandbox.folder if sandbox else None)
    write_template(home)

    found = _show_accounts(profiles, _accounts(home))
    if found and ask:
        from iqe.daemon.setup.choosing import choose_accounts

        choose_accounts(home, found)
    elif found:
        say("To choose among them, run `iqe-daemon setup` in a terminal. It works without, too.")
    say("")
    question = "Start the daemon now and at each login, to follow the accounts?"
    if sandboxed or (ask and _accounts(home) and click.confirm(question, default=True)):
        _install_service(home)
    if _accounts(home) and not service_of(home).file.exists():
        say("With no service, the accounts' mail waits for `iqe-daemon sync` or `iqe-daemon run`.")
    say(f"Settings: {home.settings}")
    for line in steps:
        say(line)
    if sandboxed:
        say("  5. A sandboxed Thunderbird has to be paired. In the add-on's preferences, enter:")
        say(f"       {Pairing(home).new_code()}")
        say("     The code lasts ten minutes. `iqe-daemon pair` prints another.")
    say("If no summary shows, run `iqe-daemon doctor`.")


def _accounts(home: Home) -> list[Account]:
    if not home.database.exists():
        return []
    with open_store(home) as store:
        return store.accounts.all()


def _show_accounts(profiles: list[Profile], followed: list[Account]) -> list[Found]:
    """List every profile's accounts, and return those that can be chosen, as numbered."""
    if not profiles:
        say("Found no Thunderbird profile. If it lies in an unusual place, name it with --profile.")
    places = {_place(account) for account in followed}
    names = {account.name for account in followed}
    choices: list[Found] = []
    for profile in profiles:
        kind = f" ({profile.sandbox.kind})" if profile.sandbox else ""
        say(f"Thunderbird profile {profile.name}{kind}: {profile.path}")
        try:
            accounts = accounts_of(profile)
        except IqeError as error:
            notify(f"Warning: {error}")
            continue
        for found in accounts:
            ways = [way for way in (found.on_server, found.on_disk) if way]
            where = f": {ways[0].location}" if ways else ""
            if any(_place(way) in places for way in ways):
                say(f"      {found.title} ({found.kind}) is followed already.")
                continue
            choices.append(found.named(_free_name(found.title, names)))
            names.add(choices[-1].title)
            say(f"{len(choices):>4}. {choices[-1].title} ({found.kind}){where}")
    return choices


def _place(account: Account) -> tuple[str, str, str]:
    return account.path, account.host.lower(), account.user.lower()


def _free_name(title: str, taken: set[str]) -> str:
    candidates = (title, *(f"{title} {number}" for number in range(2, len(taken) + 2)))
    return next(name for name in candidates if name not in taken)


def _install_service(home: Home) -> None:
    service = service_of(home)
    try:
        service.install()
    except IqeError as error:
        notify(f"Warning: {error}")
    else:
        say(f"Installed and started the service: {service.file}")
