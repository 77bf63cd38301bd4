"""Code, logs and tables that nothing announces: the classifier's verdicts, read in context."""

import re
from collections import Counter
from itertools import compress

from iqe.core.mail.classifier import judge
from iqe.core.mail.draft import Draft, reads_as_sentence
from iqe.core.mail.message import Zone
from iqe.core.mail.sentences import BULLET

# In log-odds: what a line must earn to leave the prose, and what a change inside a paragraph costs.
_DOUBT_AMONG_CODE = 0.3
_DOUBT = 2.0
_SWITCH = 3.5
_LOUDEST = 5.0
_NEIGHBOUR = 1.5
_TECHNICAL = frozenset({Zone.CODE, Zone.LOG, Zone.PATCH})
_SIGNS = b"=_{}[]<>|\\/#$@*+:;()0123456789\t"
_ENDINGS = tuple(".?!:,)。！？：")
_LINK = re.compile(r"(?:\[\d++\]:?|\(\d++\)|[-*])? ?<?(?:https?://|ftp://|www\.)\S++$")
_LOGGED = re.compile(r"\d:\d\d|error|warn|info|debug|exception|fail|^at |^#\d")
_SYNTAX = re.compile(r"[={}\\]|\w[(_]\w|\(\)|<[-/]|::|/[a-z]++/[a-z]| --?[a-z]")
_FIELD = re.compile(r"[\w.-]++(?: [\w.-]++){0,2} *+[:=](?:\s|$)")
_FEWEST_FIELDS = 5
_TABULAR = re.compile(r"\S(?:\t| {3})\s*+\S++(?:\t| {3})\s*+\S")
_MENTIONED_TAG = re.compile(r"([A-Za-z][\w ,']*) </?[a-z][^<>]*+> ([\w ,']++[.?!]?)")
_CODED = re.compile(r"[=;{}]|\w\(|<[-/]")


def mark_listings(draft: Draft) -> None:
    """Zone the technical lines among those still open."""
    among_code = not _TECHNICAL.isdisjoint(map(draft.zones.__getitem__, draft.own))
    for lines in draft.paragraphs():
        if all(_LINK.match(draft.texts[index]) for index in lines):
            draft.mark(lines, Zone.LAYOUT)
        elif not is_plain_prose(text := draft.joined(lines)):
            # Office mail is full of figures and abbreviations, and has no code.
            doubt = _DOUBT_AMONG_CODE if among_code or _SYNTAX.search(text, 0, 2000) else _DOUBT
            among_code |= _mark_paragraph(draft, lines, doubt)


def is_plain_prose(text: str) -> bool:
    """Say whether a paragraph has so few signs of code that the classifier can be spared."""
    data = text.encode(errors="replace")
    signs = len(data) - len(data.translate(None, _SIGNS))
    return signs * 20 <= len(data) and text.endswith(_ENDINGS) and ": " not in text[:24]


def _mark_paragraph(draft: Draft, lines: range, doubt: float) -> bool:
    """Say whether any of the lines were technical."""
    scores = [_score(draft, index, doubt) for index in lines]
    if len(lines) > 2:
        # Programs repeat themselves: their lines start alike.
        starts = [draft.texts[index][:6] for index in lines]
        uses = Counter(starts)
        for place, start in enumerate(starts):
            scores[place] += _NEIGHBOUR * (uses[start] > 2 and not BULLET.match(start))
        # A form that a program has filled in: field upon field, and no sentence.
        texts = draft.texts[lines.start : lines.stop]
        fields = [bool(_FIELD.match(text)) and not reads_as_sentence(text) for text in texts]
        if sum(fields) >= _FEWEST_FIELDS:
            scores = [
                _LOUDEST if field else score for field, score in zip(fields, scores, strict=True)
            ]
    scores[0] += _pull(draft, lines.start, -1)
    scores[-1] += _pull(draft, lines[-1], 1)
    if max(scores) <= 0:
        return False
    chosen = list(compress(lines, _smoothed(scores)))
    logged = sum(
        bool(_LOGGED.search(text.lower())) - bool(_CODED.search(text))
        for text in (draft.texts[index][:80] for index in chosen[:3])
    )
    draft.mark(chosen, Zone.LOG if logged > 0 else Zone.CODE)
    return bool(chosen)


def _pull(draft: Draft, edge: int, step: int) -> float:
    """How far the nearest line beyond a paragraph's edge suggests a listing."""
    for index in range(edge + step, edge + 4 * step, step):
        if not 0 <= index < len(draft.zones) or draft.zones[index] in (Zone.EMPTY, Zone.LAYOUT):
            continue
        if draft.zones[index] in _TECHNICAL:
            return _NEIGHBOUR * (2 if index == edge + step else 1)
        introduced = step < 0 and draft.texts[index].endswith(":")
        return _NEIGHBOUR / 2 if introduced and not BULLET.match(draft.texts[edge]) else 0
    return 0


def _score(draft: Draft, index: int, doubt: float) -> float:
    text = draft.texts[index]
    if _LINK.match(text):
        return -0.1  # A link belongs to whatever stands around it.
    if not text.isascii() and reads_as_sentence(text):
        return -_LOUDEST  # The classifier knows few words of other languages.
    if "<" in text and (mention := _MENTIONED_TAG.fullmatch(text, 0, 200)):
        return max(judge(" it ".join(mention.groups())).technical - _DOUBT, -_LOUDEST)
    odds = judge(draft.raw[index]).technical - doubt
    if _TABULAR.search(text, 0, 200) and not reads_as_sentence(text):
        odds += _NEIGHBOUR
    elif odds > -_DOUBT and (text[0].isupper() or BULLET.match(text)) and reads_as_sentence(text):
        odds -= _DOUBT  # A sentence about code is still a sentence.
    return max(min(odds, _LOUDEST), -2 * _LOUDEST)


def _smoothed(scores: list[float]) -> list[bool]:
    """Viterbi's best path through two states; True is technical."""
    leads = []  # By how much the best path that ends technical leads the best that ends in prose.
    lead = 0.0
    for score in scores:
        lead = max(min(lead, _SWITCH), -_SWITCH) + score
        leads.append(lead)
    path = [lead > 0]
    for lead in reversed(leads[:-1]):
        path.append(lead > (-_SWITCH if path[-1] else _SWITCH))
    return path[::-1]
