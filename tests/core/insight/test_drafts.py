import pytest

from iqe.core.insight.drafts import touched

ASKS = [
    "Could you send me the mooring invoice before the audit?",
    "Who is bringing the spare oars?",
    "When does the harbour office open?",
]
ATTRIBUTION = "On 3/2/26 10:00, Ann Lee wrote:\n"
QUOTES = [
    "> Could you send me the mooring invoice\n> before the audit?\n",
    "> Who is bringing the spare oars?\n",
    "> When does the harbour office open?\n",
]
WHOLE = ATTRIBUTION + "> Hello Bob,\n>\n" + ">\n".join(QUOTES) + ">\n> Thanks,\n> Ann\n"
SIGNATURE = "\n-- \nBob Ray, harbour office\nOpen Monday, spare oars for hire\n"


def numbers(draft, asks=ASKS):
    return [number for number, done in enumerate(touched(asks, draft)) if done]


@pytest.mark.parametrize(
    "draft",
    [
        "",
        WHOLE,
        WHOLE + SIGNATURE,
        SIGNATURE + "\n" + WHOLE,
        "Hi Ann,\n\n" + WHOLE + "\nBest regards,\nBob\n",
        "I was away last month, so this is late.\n\n" + WHOLE,
        QUOTES[1] + "\nCheers,\nBob\n",
        QUOTES[1] + SIGNATURE,
        QUOTES[1] + "\nSent from my iPhone\n",
        "-----Original Message-----\nFrom: Ann\nSent: Monday\nSubject: Boats\n\n" + "\n".join(ASKS),
    ],
)
def test_quotes_courtesies_signatures_and_other_matters_touch_nothing(draft):
    assert numbers(draft) == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The invoices for the moorings are attached.", [0]),
        ("Carl brings the oars.", [1]),
        ("Carl has the oars, and the office opens early.", [1, 2]),
        ("At 9:30.", [2]),
        ("Sure, will do.", [0]),
    ],
)
def test_text_above_the_quote_touches_what_it_takes_up(text, wanted):
    assert numbers(f"Hi Ann,\n\n{text}\n\n{WHOLE}{SIGNATURE}") == wanted


@pytest.mark.parametrize("answer", ["Carl", "Me.", "3", "Not me, I am away."])
@pytest.mark.parametrize("below", ["", "\n" + QUOTES[2], SIGNATURE])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_any_answer_right_under_an_ask_touches_that_ask_alone(answer, below, gap):
    assert numbers(f"{ATTRIBUTION}{QUOTES[0]}>\n{QUOTES[1]}{gap}{answer}\n{below}") == [1]


@pytest.mark.parametrize("end", ["\r\n", "\r", " \n"])
def test_line_ends_and_a_byte_order_mark_change_nothing(end):
    assert numbers(f"\ufeff{QUOTES[0]}\nTonight.\n\n{QUOTES[1]}".replace("\n", end)) == [0]


def test_of_two_asks_in_a_paragraph_an_answer_touches_the_last():
    assert numbers(f"> {ASKS[0]} {ASKS[1]} I forget.\n\nCarl.") == [1]


@pytest.mark.parametrize(
    ("text", "wanted"), [("The mooring invoice is attached.", [0]), ("More on this later.", [])]
)
@pytest.mark.parametrize("gap", [">\n", ""])
def test_text_below_the_whole_message_is_no_answer_to_its_last_ask(text, wanted, gap):
    assert numbers(f"{ATTRIBUTION}{gap.join(QUOTES)}{text}\n") == wanted


def test_a_bare_yes_touches_neither_of_two_closed_questions():
    assert numbers("Yes.", ["Is the boat dry?", "Are the sails mended?"]) == []


def test_an_alternative_shares_the_fate_of_its_question():
    assert numbers("The boat is dry.", ["Is the boat dry?", "Or should we wait?", ASKS[1]]) == [
        0,
        1,
    ]


def test_a_word_that_all_asks_share_touches_none():
    asks = ["Who paints the boat?", "Where is the boat key?"]

    assert numbers("What a boat!", asks) == []


@pytest.mark.parametrize(
    ("asks", "draft"),
    [
        (["¿Quién trae los remos?", "¿Dónde está la factura?"], "Las facturas están en mi mesa."),
        (["会議は何時からですか？", "請求書を送っていただけますか？"], "請求書を添付します。"),
    ],
)
def test_other_languages_and_scripts(asks, draft):
    assert numbers(draft, asks) == [1]


def test_odd_input_touches_nothing():
    assert touched([], "Yes.") == []
    assert touched(["", "???"], "\ud800 \0 > \nFine then") == [False, False]
    assert numbers("oars\n" * 1_000_000) == []
