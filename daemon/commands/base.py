"""What all commands share: the home, options, and errors of one line."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from iqe.core.errors import IqeError
from iqe.daemon.account import bare_address
from iqe.daemon.home import Home
from iqe.daemon.terminal import notify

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
    except (KeyboardInterrupt, click.Abort):
        notify("Interrupted. Nothing is lost: run the command again to go on.")
        sys.exit(INTERRUPTED)


def current_home() -> Home:
    return Home.locate(click.get_current_context().meta.get("home"))


def complete_accounts(context: click.Context, _parameter: click.Parameter, begun: str) -> list[str]:
    """For `shell_complete`. It creates no home, and an error would land in the user's prompt."""
    from iqe.daemon.store import open_store

    home = Home.locate(context.meta.get("home"))
    if home.database.exists():
        with suppress(IqeError), open_store(home) as store:
            return [found.name for found in store.accounts.all() if found.name.startswith(begun)]
    return []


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
