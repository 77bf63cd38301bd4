"""What the commands print: a form for people and one line of JSON."""

import json
import shutil
import textwrap
from datetime import datetime
from typing import Any

from click import style

from iqe.core.mail.message import Message, Pair, Reading, Zone
from iqe.core.summary import Summary
from iqe.daemon.terminal import printable

WIDEST = 100

_COLOURS = {
    Zone.PROSE: "green",
    Zone.FORWARDED: "cyan",
    Zone.QUOTE: "blue",
    Zone.ATTRIBUTION: "magenta",
    Zone.GREETING: "yellow",
    Zone.SIGN_OFF: "yellow",
    Zone.CODE: "red",
    Zone.LOG: "red",
    Zone.PATCH: "red",
}


def summary_json(summary: Summary, _: Reading | None = None) -> str:
    return json.dumps(summary.to_json())


def summary_text(summary: Summary, reading: Reading | None = None) -> str:
    lines = _heading(reading.message) if reading else []
    for sentence in summary.sentences:
        lines.append(
            item("•", f"[forwarded] {sentence.text}" if sentence.forwarded else sentence.text)
        )
    if summary.reason:
        lines.append(style(f"  No summary: {summary.reason}.", dim=True))
    return "\n".join(lines) + ("\n" if reading else "")


def reading_json(reading: Reading) -> str:
    return json.dumps(
        {
            "message_id": reading.message.message_id,
            "sentences": [{"text": sentence.text} for sentence in reading.sentences],
            "reason": reading.reason,
            "kind": reading.message.kind,
        }
    )


def reading_text(reading: Reading) -> str:
    """Show each line beside its zone, then the sentences that a summary may draw on."""
    lines = _heading(reading.message)
    for line in reading.lines:
        colour = _COLOURS.get(line.zone, "bright_black")
        label = "" if line.zone is Zone.EMPTY else line.zone
        text = printable(f"{'> ' * line.depth}{line.text}").expandtabs()
        lines.append(style(f"{label:>11} │ {text}".rstrip(), fg=colour))
    found = f"none ({reading.reason})" if reading.reason else len(reading.sentences)
    lines.append(style(f"\nKind: {reading.message.kind}. Sentences: {found}.", bold=True))
    lines += (item(f"{number:>2}.", s.text) for number, s in enumerate(reading.sentences, 1))
    return "\n".join(lines) + "\n"


def pair_text(pair: Pair) -> str:
    """Show a post with its quoted sentences marked."""
    lines = [style(printable(pair.post_subject), bold=True)]
    for index, sentence in enumerate(pair.post):
        quoted = index in pair.quoted
        text = item("quoted" if quoted else " " * 6, sentence.text)
        lines.append(style(text, fg="green") if quoted else style(text, dim=True))
    return "\n".join(lines) + "\n"


def status_text(status: dict[str, Any]) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in status["reasons"].items())
    rows = {
        "Home": status["home"],
        "Daemon": "running" if status["daemon"] else "not running",
        "Accounts": ", ".join(status["accounts"]) or "none",
        "Model": status["model"] + (" (training is under way)" if status["training"] else ""),
        "Messages": f"{status['messages']:,}",
        "Summaries": f"{status['summaries']:,}" + (f" (without: {reasons})" if reasons else ""),
        "Pairs": f"{status['pairs']:,}",
        "Quotes": f"{status['quotes']:,}",
        "Stale": f"{status['stale']:,}" + (" (`refresh` renews them)" if status["stale"] else ""),
    }
    lines = [f"{label:<10} {printable(value)}" for label, value in rows.items()]
    for label, colour in (("Problem", "red"), ("Notice", "yellow")):
        for remark in status[f"{label.lower()}s"]:
            text = printable(f"{remark['subject']}: {remark['text']}")
            lines.append(f"{style(f'{label:<10}', fg=colour)} {text}")
    return "\n".join(lines)


def _heading(message: Message) -> list[str]:
    date = f"{local_time(message.date):%Y-%m-%d %H:%M}" if message.date else ""
    facts = (message.sender_name or message.sender, date, message.message_id)
    return [
        style(printable(message.subject or "(no subject)"), bold=True),
        style(printable(" · ".join(filter(None, facts))), dim=True),
    ]


def local_time(date: datetime) -> datetime:
    """A sender may claim a date, such as the year 1, that the system cannot convert."""
    try:
        return date.astimezone()
    except (OSError, OverflowError, ValueError):
        return date


def item(marker: str, text: str) -> str:
    """Wrap between words only, so that a link stays whole."""
    return textwrap.fill(
        printable(text),
        min(shutil.get_terminal_size().columns, WIDEST),
        initial_indent=f"  {marker} ",
        subsequent_indent=" " * (len(marker) + 3),
        break_long_words=False,
        break_on_hyphens=False,
    )
