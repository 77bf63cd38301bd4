"""Text that is safe on a terminal, and progress on standard error."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING, Never

if TYPE_CHECKING:
    from tqdm import tqdm

# Controls, overrides of the writing direction, and the undecodable bytes of file names.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return one line that can neither move the cursor nor send the terminal a command."""
    return _UNSAFE.sub("\ufffd", text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def notify(text: str) -> None:
    print(printable(text), file=sys.stderr)


def progress_bar(label: str, total: int | None) -> tqdm[Never]:
    """Return a bar that shows only on a terminal, and leaves nothing behind."""
    from tqdm import tqdm

    return tqdm(desc=printable(label)[-30:], total=total, unit=" msg", leave=False, disable=None)
