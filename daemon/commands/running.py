"""The daemon and its state."""

from __future__ import annotations

import json

import click

from iqe.daemon.commands.base import Group, current_home, json_option
from iqe.daemon.terminal import notify, printable

commands = Group()


@commands.command()
def run() -> None:
    """Follow every account, and train when it is due, until stopped."""
    from iqe.daemon.live.daemon import run

    run(current_home())


@commands.command()
@json_option
def status(as_json: bool) -> None:
    """Say what is stored, whether the daemon runs, and what is wrong."""
    from iqe.daemon.live.status import status_of
    from iqe.daemon.views import status_text

    facts = status_of(current_home())
    click.echo(json.dumps(facts) if as_json else status_text(facts))


@commands.group()
def service() -> None:
    """Have the daemon start at each login."""


@service.command("install")
def service_install() -> None:
    """Install and start a systemd user unit, a launchd agent or a Windows task."""
    from iqe.daemon.setup.service import service_of

    installed = service_of(current_home())
    installed.install()
    click.echo(printable(f"Installed and started the service: {installed.file}"))


@service.command("uninstall")
def service_uninstall() -> None:
    """Stop the service and remove it. The home stays."""
    from iqe.daemon.setup.service import service_of

    removed = service_of(current_home()).uninstall()
    click.echo("Stopped and removed the service." if removed else "This home has no service.")


@commands.command()
@click.option("--forget", is_flag=True, help="Lock out every paired add-on, and close the door.")
def pair(forget: bool) -> None:
    """Print a code that lets a Flatpak or Snap Thunderbird reach the daemon."""
    from iqe.daemon.live.status import is_running
    from iqe.daemon.thunderbird.pairing import Pairing

    home = current_home()
    if forget:
        Pairing(home).forget()
        click.echo("No add-on is paired now.")
        return
    click.echo(Pairing(home).new_code())
    notify("Enter it in the add-on's preferences within ten minutes.")
    if not is_running(home):
        notify("First start the daemon: `iqe-daemon service install`, or `iqe-daemon run`.")
