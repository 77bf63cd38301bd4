"""The digest for people."""

from click import style

from iqe.daemon.digest.threads import Thread
from iqe.daemon.terminal import printable
from iqe.daemon.views import item, local_time, summary_text


def thread_text(thread: Thread) -> str:
    lines = [style(printable(thread.subject or "(no subject)"), bold=True)]
    for entry in thread.messages:
        date = f"{local_time(entry.date):%a %Y-%m-%d %H:%M}" if entry.date else ""
        lines.append(style(printable(" · ".join(filter(None, (entry.author, date)))), fg="cyan"))
        lines.append(item(" ", entry.text) if entry.text else summary_text(entry.summary))
    return "\n".join(lines) + "\n"
