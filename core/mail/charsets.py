"""Bytes to text."""

import re

from w3lib.encoding import html_to_unicode

# Every garbled character leaves such a pair; without one, ftfy's slow search finds nothing.
# Two Latin-1 letters, as in "ção", are no such pair.
_SUSPECT = re.compile(r"[^\x00-\xbf](?:[^\x00-\x7f\xc0-\xff]|(?<![\xc0-\xff])[\xc0-\xff]|(?<=Ã) )")


def decode(data: bytes, charset: str | None = None) -> str:
    """Decode as a browser would, then mend what a wrong label has garbled."""
    _, text = html_to_unicode(f"text/plain; charset={charset}" if charset else None, data)
    if text.isascii() or not _SUSPECT.search(text):
        return text
    import ftfy  # Slow to import, and seldom needed.

    return ftfy.fix_encoding(text)
