"""nltk's Punkt, for the full stops that may or may not end a sentence."""

from functools import cache, lru_cache
from typing import Any

# These lead up to the next word, so they never end a sentence; a title only when capitalized.
TITLES = frozenset(
    """
    mr mrs ms messrs dr prof rev hon gen gov sen rep capt lt col sgt mt ft hr hrn fr mme mlle
    sr sra srta dra ud uds exmo exma ing
    """.split()  # noqa: SIM905
)
LEADING = frozenset(
    """
    p.s p.p.s p.d sig sig.ra dott dott.ssa avv dhr mevr
    mr mrs dr e.g eg i.e ie cf viz vs a.k.a aka approx incl excl esp w.r.t wrt attn z.b bzw ggf
    evtl inkl vgl d.h bspw sog zzgl p.ex p.ej ej aprox bijv o.a m.b.t i.v.m d.w.z т.е т.к напр ул
    """.split()  # noqa: SIM905
)
# These close a list, so they end one before any capital.
TRAILING = frozenset({"etc", "usw", "ecc", "enz", "т.д", "т.п"})
# These end one if a word follows that typically starts one.
ABBREVIATIONS = frozenset(
    """
    etc inc corp co ltd llc bros jr st ave blvd rd dept div est ext tel ph fig figs vol pp ch sec
    sect para ref ver misc min max hrs mins al resp govt assn univ appt mgr acct amt qtr ca nr str
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri calif
    usw abs mio mrd av env pág núm art ecc pag enz blz г гг т.д т.п др стр руб тыс млн см рис
    """.split()  # noqa: SIM905
)
_STARTERS = frozenset(
    """
    i we you he she it they the this that these those there a an my our your his her their if when
    what which who why how where but and so also however then please let is are do does did can
    could would will should as in on at for to with after thanks any all some no not yes now
    ich wir sie er es der die das bitte je nous vous il elle le la les ce yo el los las por en eu
    o os io ik wij we het een я мы вы он она это но
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def ends_sentence(word: str, following: str) -> bool:
    """Say whether a sentence ends between `word`, with its full stop, and the next word."""
    return bool(_tokenizer().text_contains_sentbreak(f"{word} {following}"))


@cache
def _tokenizer() -> Any:
    # nltk takes a third of a second to import, and most messages never get here.
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(ABBREVIATIONS) | {"u.s", "u.k", "a.m", "p.m", "d.c", "ph.d"}
    parameters.sent_starters = set(_STARTERS)
    return PunktSentenceTokenizer(parameters)
