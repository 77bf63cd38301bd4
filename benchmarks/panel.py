"""Time the add-on in a real Thunderbird, beside Thunderbird's own time for the same mail.

    apt install thunderbird xvfb
    python benchmarks/panel.py LIST.mbox.xz

The mail is the list's newest 500 messages, unread in a local folder. Of these, 100 that are long
enough for a summary are selected in turn. Each time ends when the frame has been painted.
"""

import argparse
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from iqe.core.mail.reader import read_message
from iqe.core.summary import summarize
from iqe.daemon.learning.shelf import load_model
from iqe.daemon.sources.files import raw_messages

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.thunderbird import User, running_thunderbird

LISTED = 500
SELECTED = 100
OPENINGS = 5
REST_MILLISECONDS = 300
SCRIPT_SECONDS = 600
TIMERS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def timed(thunderbird: Any, function: str, *arguments: object) -> Any:
    return thunderbird.evaluate(
        f"(() => {{ {TIMERS}; return {function} }})()(...arguments)", *arguments
    )


def tell(label: str, times: list[float]) -> None:
    median, slow = np.percentile(times, [50, 95])
    print(f"{label:52} median {median:5.0f} ms, 95th {slow:5.0f} ms, of {len(times)}", flush=True)


def time_selections(thunderbird: Any, label: str, part: str, message_ids: list[str]) -> None:
    thunderbird.select(message_ids[-1])
    thunderbird.call("settle")
    tell(label, timed(thunderbird, "timeSelections", message_ids, part, REST_MILLISECONDS))


def time_catch_up(thunderbird: Any, label: str, openings: int) -> None:
    times = []
    for _ in range(openings):
        thunderbird.call("settle")
        times.append(timed(thunderbird, "timeCatchUp", LISTED))
        thunderbird.call("closeOthers")
    tell(f"catch-up, {label}: all listed", [listed for listed, _ in times])
    tell(f"catch-up, {label}: all summarized", [summarized for _, summarized in times])


def time_own_overview(thunderbird: Any, message_id: str) -> None:
    times = []
    for _ in range(OPENINGS):
        thunderbird.call("settle")
        times.append(timed(thunderbird, "timeOwnOverview"))
        thunderbird.select(message_id)
    tell("peer: Thunderbird's snippets of all, selected", times)


@contextmanager
def paired(thunderbird: Any, user: Any) -> Iterator[None]:
    code = user.run("pair").strip()
    with user.running_daemon():
        user.wait_for_door(code)
        with thunderbird.options() as page:
            page.click("summary")
            page.call("type", "#code", code)
            page.click("button", "Pair")
            page.wait_for("#state", "by pairing")
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--selected", type=int, default=SELECTED, help="messages to select")
    options = parser.parse_args()
    raws = deque(raw_messages(options.list), LISTED)
    if len(raws) < LISTED:
        parser.error(f"The list has fewer than {LISTED} messages. Name a longer one.")
    with TemporaryDirectory() as folder:
        user = User(Path(folder))
        model = load_model(user.home)
        summaries = (summarize(read_message(raw), model) for raw in raws)
        message_ids = [s.message_id for s in summaries if s.sentences][-options.selected :]
        with running_thunderbird(user) as thunderbird:
            thunderbird.marionette.timeout.script = SCRIPT_SECONDS
            thunderbird.add_local(*raws)
            time_selections(thunderbird, "peer: the message, with no add-on", "text", message_ids)
            time_own_overview(thunderbird, message_ids[0])

            thunderbird.install_first(user.setup()).wait_for("#state", "Connected")
            thunderbird.call("closeOthers")
            time_selections(thunderbird, "panel, mail not stored", "panel", message_ids)
            time_catch_up(thunderbird, "mail not stored", 1)

            user.import_mail(*raws)
            time_selections(thunderbird, "panel, mail stored", "panel", message_ids)
            time_catch_up(thunderbird, "mail stored", OPENINGS)

            user.home.settings.write_text("train_automatically = false\n")
            with paired(thunderbird, user):
                time_selections(thunderbird, "panel, through the door", "panel", message_ids)


if __name__ == "__main__":
    main()
