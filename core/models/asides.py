"""Sentences that say nothing once they are lifted out of their message.

The networks learned from people's mail, in which a machine's stock lines are too rare to learn.
"""

import re

LONGEST_FRAGMENT = 3
LONGEST_LEAD_IN = 8
LONGEST_COURTESY = 8
LONGEST_STOCK_LINE = 30

_COURTESY = re.compile(
    r"(?:many |muchas |vielen )?(?:thanks|thank you|gracias|dank|merci|obrigad|grazie)"
    r"|(?:i )?hope (?:this|that|it|you|all)|good luck|un saludo|saludos|espero (?:que )?(?:te |sea)"
    r"|(?:please )?click (?:here|on the link|the following)"
)
_STOCK_LINE = re.compile(
    r"do not (?:\w+ ){0,2}(?:reply|respond) to this|do not forward this|trademarks? of "
    r"|\[image\]|click here to (?:update|change|manage) your"
    r"|(?:if|should) you have any (?:\w+ )?questions|hesitate to (?:contact|call|ask)"
)
_HEADER = re.compile(r"(?:from|sent|to|cc|subject|reply.to): ")


def is_aside(text: str, words: float) -> bool:
    """Tell an "It does.", a lead-in, a bare courtesy or a stock line from what may be news."""
    if words <= LONGEST_FRAGMENT:
        return True
    if words > LONGEST_STOCK_LINE:
        return False
    if words <= LONGEST_LEAD_IN and text.endswith((":", "：")):
        return True
    lower = text.lower()
    courtesy = words <= LONGEST_COURTESY and _COURTESY.match(lower)
    return bool(courtesy or _HEADER.match(lower) or _STOCK_LINE.search(lower))
