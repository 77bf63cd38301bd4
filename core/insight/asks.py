"""Questions and requests.

A question is known by its mark, in any language. A request is known by a small network, which
reads English, or by a set phrase.
"""

import re
from collections.abc import Sequence

from iqe.core.insight.ask_model import AskModel, shipped_model

# The network's log-odds above which a sentence asks. Chosen on a held-out part of the training set.
THRESHOLD = 0.5
# So much of a sentence's start is searched for phrases, and of its end for a mark.
OPENING_CHARS = 1000
CLOSING_CHARS = 24

_QUESTION_MARK = re.compile(
    r"[\w)\]\"'”’»`*%.+] ?[?？؟][?？؟!！.]*[)\]]?(?: ?[:;=]-?[()DPp]| ?[\U0001f300-\U0001faff])*$"
)
_OTHER_SIGN = re.compile(
    r"¿ ?[^\W\d]|[α-ωά-ώ] ?[;\u037e]$|(?:ますか|ですか|ませんか|でしょうか|吗|嗎)。?$"
    r"|ください|お願いできます|[请請][你您问問]"
)
_REQUEST = re.compile(
    # The network learned from office mail, and people on lists ask less directly.
    r" (?:i(?: was| am|['’]m) (?:just )?wondering (?:if|whether)|please let (?:me|us) know"
    r"|(?:i|we)(?: would|['’]d) (?:\w+ )?(?:appreciate|be (?:\w+ )?grateful)"
    r"|(?:help|thoughts|ideas|pointers|advice|suggestions|feedback|comments|hints)"
    r" (?:\w+ ){0,3}(?:appreciated|welcome)|(?:does|has|can|could) (?:any|some)(?:one|body)"
    r"|por favor|agradecer[ií]a|podr[ií](?:as|ais|an) (?:ayudar|decir|indicar|enviar)\w*"
    r"|me (?:pued(?:e[ns]?|an?)|pod[eé]is|podr[ií]\w+) (?:ayudar|decir|indicar|orientar|echar)"
    r"|(?:pued|podr)\w+ (?:ayudar|decir|indicar|orientar)me|(?:quisiera|me gustar[ií]a) saber"
    r"|alguien (?:sabe|conoce)"
    r"|s['’]il (?:vous|te) pla[iî]t|veuillez(?! (?:agréer|trouver|recevoir))|merci de (?:me|nous)"
    r"|bitte|per favore|per cortesia|ti prego|alsjeblieft|alstublieft|пожалуйста|прошу)\b"
)


def find_asks(texts: Sequence[str], model: AskModel | None = None) -> list[bool]:
    """Tell of each sentence whether it asks the reader something, or for something."""
    odds = (model or shipped_model()).odds(texts).tolist()
    return [own > THRESHOLD or is_plain_ask(text) for text, own in zip(texts, odds, strict=True)]


def is_plain_ask(text: str) -> bool:
    """Tell the asks that need no network."""
    opening = " " + text[:OPENING_CHARS].lower()
    return bool(
        _QUESTION_MARK.search(text[-CLOSING_CHARS:])
        or _REQUEST.search(opening)
        or (not text.isascii() and _OTHER_SIGN.search(opening))
    )
