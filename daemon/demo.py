"""The whole job on the bundled sample mailbox."""

from collections.abc import Iterator
from importlib.resources import as_file, files
from pathlib import Path
from tempfile import TemporaryDirectory

from click import style

from iqe.daemon.home import Home
from iqe.daemon.store import open_store
from iqe.daemon.sync import import_paths
from iqe.daemon.views import pair_text, summary_text

SAMPLE = files("iqe.daemon") / "sample.mbox"

NEXT_STEPS = """\
Now your own mail:
  iqe-daemon setup    # finds your accounts, and shows the summaries in Thunderbird
Or, for the terminal alone:
  iqe-daemon account add work --host imap.example.org --user you@example.org
  iqe-daemon sync
  iqe-daemon digest yesterday"""


def run_demo() -> Iterator[str]:
    """Yield the paragraphs to print."""
    with TemporaryDirectory(prefix="iqe-demo-") as folder, as_file(SAMPLE) as sample:
        home = Home(Path(folder))
        import_paths(home, [sample])
        with open_store(home) as store:
            counts = store.counts()
            yield _title("Summaries of an invented mailbox")
            for reading in reversed(list(store.recent_readings(counts.messages))):
                if (summary := store.summary_of(reading.identity)) and summary.sentences:
                    yield summary_text(summary, reading)
            yield _title("What the model learns from: a post, and what a reply quoted of it")
            yield pair_text(next(pair for pair in store.pairs() if pair.quoted))
    yield _title("In all")
    yield (
        f"{counts.messages} messages: {counts.summaries} summarized, and"
        f" {counts.messages - counts.summaries} left alone ({', '.join(counts.reasons)}).\n"
        f"{counts.pairs} post-reply pairs, with {counts.quotes} quoted sentences."
        " Nothing was kept.\n"
    )
    yield NEXT_STEPS


def _title(text: str) -> str:
    return style(f"== {text} ==\n", fg="cyan", bold=True)
