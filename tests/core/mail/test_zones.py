import pytest

from iqe.core.mail.message import Zone
from iqe.core.mail.reader import read_message
from support.reading import mail, prose

OWN = "The ferry leaves at nine."
LATER = "We should be there well before that."


@pytest.mark.parametrize(
    ("greeting", "sentence", "sign_off"),
    [
        ("Dear Mr. Ek,", OWN, "Kind regards,"),
        ("Sehr geehrter Herr Ek,", "Die Fähre legt um neun ab.", "Mit freundlichen Grüßen"),
        ("Bonjour à tous,", "Le bac part à neuf heures.", "Bien cordialement,"),
        ("Hola a todos:", "El barco sale a las nueve.", "Un saludo,"),
        ("Olá Bo,", "O barco sai às nove horas.", "Atenciosamente,"),
        ("Gentile Bo,", "Il traghetto parte alle nove.", "Cordiali saluti"),
        ("Beste Bo,", "De veerboot vertrekt om negen uur.", "Met vriendelijke groet,"),
        ("Здравствуйте, Борис!", "Паром отходит в девять часов.", "С уважением,"),
        ("王先生，您好！", "渡轮九点出发。", "此致敬礼"),
        ("山田様", "フェリーは九時に出ます。", "よろしくお願いいたします。"),
    ],
)
def test_courtesies_go_in_every_language(greeting, sentence, sign_off):
    body = f"{greeting}\n\n{sentence}\n\n{sign_off}\nKim Roe\nTel. +44 1632 960 001\n"
    assert prose(body) == [sentence]


@pytest.mark.parametrize(
    ("ending", "zone"),
    [
        ("-- \nA calm sea never made a good sailor.", Zone.SIGNATURE),
        ("Kim Roe\nDirector, Example Ferries Ltd\nPhone: 555-010-0199", Zone.SIGNATURE),
        ("Von meinem iPhone gesendet", Zone.SIGNATURE),
        ("Ann", Zone.SIGN_OFF),
        ("Pozdrawiam serdecznie,\nKasia", Zone.SIGN_OFF),
        ("To unsubscribe, write to us.\n\nVisit the group at https://example.org/g", Zone.FOOTER),
        ("Modified:\n  trunk/fares.c\n  trunk/fares.h", Zone.PATCH),
        (f"{'_' * 40}\nBoats mailing list\nhttps://example.org/listinfo/boats", Zone.FOOTER),
        ("To unsubscribe from this group, write to out@example.org.", Zone.FOOTER),
        (
            "This message is confidential. If it reached you in error, notify the sender.",
            Zone.DISCLAIMER,
        ),
        (
            "Diese E-Mail ist vertraulich. Unbefugte Weitergabe ist nicht gestattet.",
            Zone.DISCLAIMER,
        ),
    ],
)
def test_what_stands_under_the_prose_gets_its_zone(ending, zone):
    reading = read_message(mail(f"{OWN}\n\n{ending}"))

    assert [sentence.text for sentence in reading.sentences] == [OWN]
    assert reading.lines[-1].zone is zone


@pytest.mark.parametrize(
    "between", ["Thanks!", "Cheers,\nAnn", "--", "-" * 40, "_" * 40, "Ann Lee\n555-010-0199"]
)
def test_prose_below_anything_like_a_closing_is_kept(between):
    found = prose(f"{OWN}\n\n{between}\n\n{LATER}")
    assert (found[0], found[-1]) == (OWN, LATER)


@pytest.mark.parametrize(
    "last",
    [
        "Call me.",
        "Any ideas?",
        "see you there",
        "PLEASE DO NOT BE LATE THIS TIME",
        "Ring Kim Roe on 555-010-0199 if you are late.",
        "P.S. Bring cash",
        "Thanks to Kim, we have seats.",
        "Sent from the pier, the parcel should come today.",
        "I tried to unsubscribe from their list twice.",
        "Keep the fare confidential for now.",
        "Билеты уже куплены",
    ],
)
def test_an_authors_last_words_are_no_signature(last):
    assert prose(f"{OWN}\n\n{last}")[-1].endswith(last.removeprefix("P.S. "))


def test_a_greeting_that_runs_into_a_question_is_prose():
    assert prose("Hi, who has the tickets? Kim does not, and\nBo lost his.")[0].startswith(
        "Hi, who"
    )


@pytest.mark.parametrize(
    ("listing", "zone"),
    [
        ("```\nlook at this\n\nand at that\n```", Zone.CODE),
        (">>> fare(2)\n18", Zone.CODE),
        ("> fares <- read.csv(path)\n> mean(fares$adult)", Zone.CODE),
        ("$ make tickets\nnothing to do", Zone.CODE),
        ("for (i = 0; i < seats; i++) {\n    // one each\n    book(i);\n}", Zone.CODE),
        ("total = sum(fare.price for fare in fares)\nprint(total)", Zone.CODE),
        (
            'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\nOSError: x',
            Zone.LOG,
        ),
        ("2026-02-02 09:15:01 the gate was opened by the guard", Zone.LOG),
        ("--- a/fares\n+++ b/fares\n@@ -1,2 +1,2 @@\n Dogs are free.\n-Old.\n+New.", Zone.PATCH),
    ],
)
def test_a_listing_goes_and_the_prose_around_it_stays(listing, zone):
    reading = read_message(mail(f"{OWN}\n\n{listing}\n\n{LATER}"))

    assert [sentence.text for sentence in reading.sentences] == [OWN, LATER]
    assert reading.lines[2].zone is zone


def test_clear_signed_text_loses_its_armour():
    opening = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256"
    signature = "-----BEGIN PGP SIGNATURE-----\n\naW52ZW50ZWQ\n-----END PGP SIGNATURE-----"
    assert prose(f"{opening}\n\n{OWN}\n{signature}") == [OWN]


@pytest.mark.parametrize(
    "opening",
    [
        "Борис, добрый вечер!",
        "Hola, ¿qué tal?",
        "Oi, Bo! Tudo bem?",
        "张老师：\n\n您好！",
        "港フェリー株式会社\n総務部 田中様\n\nお世話になっております。\n島観光の鈴木です。",
    ],
)
def test_a_greeting_may_follow_a_name_or_take_several_lines(opening):
    assert prose(f"{opening}\n\n{OWN}") == [OWN]


@pytest.mark.parametrize(
    "closing",
    [
        " Thanks, Kim",
        "\n\nMany thanks and have a nice evening!\n\nKim",
        "\n\nViele Grüße / Kind regards\ni.V. Kim Roe",
        "\n\nVeuillez agréer, Monsieur, l'assurance de ma considération\ndistinguée.\n\nKim Roe",
        "\n\n祝周末愉快！\n\n李华",
        "\n\nSchöne Grüße aus Kiel\nKim",
        "\n\nС уважением,\nКим Ро,\nкапитан парома «Чайка»",
        "\n\nご検討の程、よろしくお願いいたします。",
        "\n\nThis inbox is not monitored.",
        "Sent from my Galaxy",
        "\n\nP.S.",
        "\n[A boat on the water  Description automatically generated]",
    ],
)
def test_a_closing_may_be_compound_or_share_a_line(closing):
    assert prose(OWN + closing) == [OWN]


def test_a_signature_alone_is_no_prose():
    assert prose("Ann Lee\nHarbour Master\n+44 1632 960 001") == []


@pytest.mark.parametrize("sentence", ['Put the fare in a <td class="x"> cell.', "Use <hr> there"])
def test_a_sentence_that_mentions_a_tag_is_prose(sentence):
    assert prose(f"{OWN}\n\n{sentence}") == [OWN, sentence]


def test_a_query_is_code_and_a_shouted_sentence_is_not():
    shouted = "SELECT A SEAT BEFORE YOU BOARD."
    assert prose(f"{shouted}\n\nSELECT seat\nFROM cabins\n\n{OWN}") == [shouted, OWN]
