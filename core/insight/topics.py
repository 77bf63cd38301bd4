"""The words of a sentence that say what it is about."""

import re
from unicodedata import normalize

STEM_LENGTH = 6

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[^\\W_{_UNSPACED}]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]{{2,}}")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ings?|ed|es|[esy])$")
_FILLERS = """
    a about actually after again all already also am an and another any anybody anyone anything
    are aren around as at back be because been before being best both but by can cannot cheers
    could couldn d dear did didn do does doesn doing don done each either else even ever every for
    from get gets getting give go going good got great had has hasn have haven having he hello
    help her here hers hi him his how however i idea ideas if in into is isn it its just kindly know
    let like ll look m make many may maybe me mean might more most much must my need needs no not
    now of off ok okay on once one only or other our out over own perhaps please possible quite re
    really regards s said same say see seem seems shall she should shouldn so some somebody someone
    something sorry still such sure t take tell than thank thanks that the their them then there
    these they thing things think this those though to too try up us use used using ve very want was
    wasn way we well were what when where whether which while who whom whose why will with won would
    wouldn yes yet you your yours
    al algo alguien algun alguna como con cual cuando de del donde el ella en era es esa ese eso
    esta este esto favor gracias ha hacer hay he hola la las le lo los mas mi muy nos o os para pero
    podria podrias por puede puedes puedo que quien saludos se ser si sin sobre son su sus te tengo
    tiene tu un una uno y ya yo
    au avec avez bonjour ce cette dans des du elle est et il je les merci ne nous ou par pas peux
    plait pour pourrais pourriez pouvez quand quel quelle qui sont sur une votre vous
    aber auch auf aus bis bitte danke das dass dem den der dich die dir ein eine einen es fur habe
    hallo hast hat ich ihr im ist kann kannst konnen mich mir mit nicht noch oder sie sind und uns
    von wann warum wer wie wir wird wo zu zum zur
"""
_FILLER = frozenset(_FILLERS.split())


def topic_words(text: str) -> frozenset[str]:
    """Return the stems of all but filler words. Scripts without spaces give pairs of characters."""
    text = text.lower()
    pairs: list[str] = []
    if not text.isascii():
        text = _ACCENT.sub("", normalize("NFKD", text))
        pairs = [run[i : i + 2] for run in _UNSPACED_RUN.findall(text) for i in range(len(run) - 1)]
    words = set(_WORD.findall(text)) - _FILLER
    return frozenset([*map(_stem, words), *pairs])


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    stem = _ENDING.sub("", word)[:STEM_LENGTH]
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem
