"""Tell an author's prose from all else that the author's own lines hold."""

from iqe.core.mail.boilerplate import mark_boilerplate, mark_small_print
from iqe.core.mail.courtesies import mark_closings, mark_delimited, mark_endings, mark_greeting
from iqe.core.mail.draft import Draft
from iqe.core.mail.listings import mark_listings
from iqe.core.mail.message import Kind, Zone
from iqe.core.mail.technical import mark_structures


def refine(texts: list[str], zones: list[Zone], author: str, kind: Kind) -> None:
    """Give each PROSE line of `zones` its true zone, going from the surest signs to guesses."""
    draft = mark_by_structure(texts, zones, kind)
    if Zone.PROSE not in zones:
        return
    mark_greeting(draft)
    mark_closings(draft, author)
    mark_delimited(draft)
    mark_small_print(draft)
    mark_endings(draft)
    mark_listings(draft)


def mark_by_structure(texts: list[str], zones: list[Zone], kind: Kind) -> Draft:
    """Do the part that needs no classifier; its training starts from here."""
    prose = Zone.PROSE
    own = [index for index, zone in enumerate(zones) if zone is prose]
    draft = Draft(texts, list(map(str.strip, texts)), zones, own)
    mark_structures(draft)
    mark_boilerplate(draft, newsletter=kind is Kind.NEWSLETTER)
    return draft
