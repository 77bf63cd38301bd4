"""The command line. Each command imports its work when it runs, so that all start quickly."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iqe.core.errors import IqeError
from iqe.daemon.account import DEFAULT_PORTS, Account, bare_address
from iqe.daemon.home import Home
from iqe.daemon.terminal import notify, printable

if TYPE_CHECKING:
    from iqe.daemon.sync import Outcome

INTERRUPTED = 130


class Command(click.Command):
    """A command that takes --home."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(
                ["--home"],
                type=click.Path(path_type=Path),
                metavar="DIR",
                expose_value=False,
                callback=lambda ctx, _, path: path and ctx.meta.update(home=path),
                help="Where state lives. Default: $IQE_HOME, else your user data folder.",
            )
        )


class Group(Command, click.Group):
    """A group whose every error is one line."""

    command_class = Command
    group_class = type

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors():
            return super().invoke(ctx)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "iqe-daemon"
        notify(f"Error: {error.format_message().rstrip('.')}. See `{command} --help`.")
        sys.exit(error.exit_code)
    except IqeError as error:
        notify(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        notify(f"Error: {error}. Check the path, its permissions and the free space.")
        sys.exit(1)
    except KeyboardInterrupt:
        notify("Interrupted. Nothing is lost: run the command again to go on.")
        sys.exit(INTERRUPTED)


def current_home() -> Home:
    return Home.locate(click.get_current_context().meta.get("home"))


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
address_option = click.option(
    "--address",
    "addresses",
    multiple=True,
    metavar="ADDRESS",
    callback=lambda _context, _option, typed: tuple(map(bare_address, typed)),
    help="An address of yours, to tell your replies from others'. May be repeated.",
)
# Unchecked here, so that one bad path does not stop the rest.
ANY_PATH = click.Path(path_type=Path, readable=False, allow_dash=True)


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="iqe-daemon")
def main() -> None:
    """Private mail summaries that learn from how people reply."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Mail has characters that a terminal may lack.
    # numpy's matrices here are tiny: its threads would only spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command()
def demo() -> None:
    """Summarize a sample mailbox, in a temporary home."""
    from iqe.daemon.demo import run_demo

    for text in run_demo():
        click.echo(text)


@main.command()
def setup() -> None:
    """Install Thunderbird's bridge and build the extension."""
    from iqe.daemon.thunderbird.install import install

    for line in install(current_home()):
        click.echo(line)


@main.group()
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
    type=click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%d-%b-%Y", "%d %b %Y"]),
    metavar="YYYY-MM-DD",
    help="Pass over mail older than this.",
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
    since: datetime | None,
    replace: bool,
    **settings: Any,
) -> None:
    """Follow an IMAP mailbox, or mail on disk.

    \b
    iqe-daemon account add work --host imap.example.org --user ada@example.org
    iqe-daemon account add archive --path ~/Maildir --since 2024-01-01
    """
    from iqe.daemon.store import open_store

    added = Account(
        port=port or DEFAULT_PORTS[settings["security"]],
        ca_file=str(ca_file.absolute()) if ca_file else "",
        path=str(path.absolute()) if path else "",
        since=since.date().isoformat() if since else "",
        **settings,
    )
    with open_store(current_home()) as store:
        if store.accounts.find(added.name) and not replace:
            raise IqeError(
                f"There is an account named {added.name!r}. To change it, add --replace."
            )
        if added.host and not added.password_command:
            from iqe.daemon.passwords import save_password

            save_password(added, partial(click.prompt, "Password", hide_input=True, err=True))
        store.accounts.save(added)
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
@click.argument("name")
def account_remove(name: str) -> None:
    """Remove an account and our copy of its mail. The mailbox is untouched."""
    from iqe.daemon.sync import remove_account

    erased = remove_account(current_home(), name)
    click.echo(printable(f"Removed {name}. Messages erased from the store: {erased:,}."))


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def sync(names: Sequence[str]) -> None:
    """Fetch new mail, mine its pairs and summarize it."""
    from iqe.daemon.sync import sync

    _report(sync(current_home(), names))


@main.command("import")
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
    if outcome.fetched or not outcome.failures:
        click.echo(f"Messages: {outcome.fetched:,} fetched, {outcome.new:,} new.")
    sys.exit(1 if outcome.failures else 0)


@main.command()
def refresh() -> None:
    """Renew what an older reader or another model made."""
    from iqe.daemon.pipeline import refresh

    click.echo(f"Messages: {refresh(current_home()):,} renewed.")


@main.command()
@click.argument("message_id", metavar="MESSAGE-ID")
@json_option
def show(message_id: str, as_json: bool) -> None:
    """Print the stored summary of a message."""
    from iqe.daemon import views
    from iqe.daemon.store import open_store

    name = printable(message_id.strip().removeprefix("<").removesuffix(">"))
    with open_store(current_home()) as store:
        summaries = store.summaries_named(name) if name else []
    if not summaries:
        raise IqeError(f"No stored message has the ID <{name}>. Check it, or run `sync` first.")
    view, gap = (views.summary_json, "\n") if as_json else (views.summary_text, "\n\n")
    click.echo(gap.join(map(view, summaries)))


@main.command()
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


@main.command()
@click.argument("files", nargs=-1, required=True, type=ANY_PATH, metavar="FILE...")
@json_option
@click.option(
    "-n",
    "count",
    type=click.IntRange(min=1),
    metavar="N",
    help="Choose N sentences, even of short mail. Default: as suits each message.",
)
@click.option(
    "--model", metavar="NAME", help="Default: the serving one. Or base, iqe, lead, textrank..."
)
def summarize(files: Sequence[Path], as_json: bool, count: int | None, model: str | None) -> None:
    """Summarize .eml or mbox files, and store nothing. `-` is standard input."""
    from iqe.daemon import jobs, views

    view = views.summary_json if as_json else views.summary_text
    _print_each(files, partial(jobs.summarize_each, current_home(), model, count, view))


@main.command()
@click.argument("files", nargs=-1, required=True, type=ANY_PATH, metavar="FILE...")
@json_option
def inspect(files: Sequence[Path], as_json: bool) -> None:
    """Show how each line of a message was read."""
    from iqe.daemon import jobs, views

    _print_each(files, partial(jobs.inspect, views.reading_json if as_json else views.reading_text))


@main.command()
@click.option(
    "--minutes",
    type=click.FloatRange(min=0, min_open=True),
    default=10,
    metavar="M",
    help="The time budget. Default: 10.",
)
@json_option
def train(minutes: float, as_json: bool) -> None:
    """Learn from your mail, and serve the result if it is better."""
    from iqe.daemon.learning.train import lower_priority, train
    from iqe.daemon.learning.views import outcome_text
    from iqe.daemon.pipeline import refresh_in_background

    lower_priority()
    outcome = train(current_home(), minutes)
    click.echo(json.dumps(asdict(outcome)) if as_json else outcome_text(outcome))
    refresh_in_background(current_home())


@main.command()
@json_option
def evaluate(as_json: bool) -> None:
    """Compare your model with the shipped one and the baselines."""
    from iqe.daemon.learning.report_card import report_card
    from iqe.daemon.learning.views import report_card_text

    card = report_card(current_home())
    click.echo(json.dumps(asdict(card)) if as_json else report_card_text(card))


@main.group()
def model() -> None:
    """Choose the model that serves."""


@model.command("list")
@json_option
def model_list(as_json: bool) -> None:
    """List the shipped model and yours, oldest first. `*` marks the serving one."""
    from iqe.daemon.learning import shelf

    home = current_home()
    serving = shelf.active_name(home)
    for name in [shelf.base_name(), *(path.stem for path in shelf.personal_paths(home))]:
        note = shelf.objection_to(home, name)
        row = json.dumps({"name": name, "active": name == serving, "objection": note})
        line = f"{'*' if name == serving else ' '} {name}{f'  ({note})' if note else ''}"
        click.echo(row if as_json else printable(line))


@model.command("use")
@click.argument("name")
def model_use(name: str) -> None:
    """Serve a listed model, or `base`, without asking the gate."""
    from iqe.daemon.learning import shelf

    shelf.use(current_home(), name)
    _announce_model()


@model.command("rollback")
def model_rollback() -> None:
    """Undo the last promotion or `model use`."""
    from iqe.daemon.learning import shelf
    from iqe.daemon.learning.upgrade import gate_again

    shelf.roll_back(current_home())
    gate_again(current_home())
    _announce_model()


def _announce_model() -> None:
    from iqe.daemon.learning.shelf import active_name
    from iqe.daemon.pipeline import refresh_in_background

    click.echo(f"{active_name(current_home())} serves. Summaries are renewed in the background.")
    refresh_in_background(current_home())


def _print_each(files: Sequence[Path], work: Callable[[list[bytes]], str]) -> None:
    """Print the work on each message in order, going on past a bad file."""
    from iqe.daemon.sources.files import raw_messages
    from iqe.daemon.workers import Workers

    failed = []

    def messages() -> Iterator[bytes]:
        for path in files:
            try:
                yield from raw_messages(path)
            except IqeError as error:
                failed.append(path)
                notify(f"Error: {error}")

    with Workers() as workers:
        for text in workers.map(work, messages(), len):
            click.echo(text)
    sys.exit(1 if failed else 0)
