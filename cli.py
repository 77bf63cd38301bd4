"""The command line."""

import io
import os
import sys

import click

from iqe.daemon.commands import digest, learning, mail, reading, research, running, setup
from iqe.daemon.commands.base import Group


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="iqe-daemon")
def main() -> None:
    """Private mail summaries that learn from how people reply."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Mail has characters that a terminal may lack.
    # numpy's matrices here are tiny: its threads would only spin on the workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


for topic in (setup, mail, running, reading, digest, learning, research):
    main.commands.update(topic.commands.commands)
