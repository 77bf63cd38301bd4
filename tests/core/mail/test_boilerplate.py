import pytest

from iqe.core.mail.message import Kind
from iqe.core.mail.reader import read_message
from support.reading import html, mail, prose

OWN = "The ferry leaves at nine."
LATER = "We should be there well before that."
BULK = "List-Unsubscribe: <mailto:out@example.org>"
SIGNED = "Regards,\nAnn Lee\nTel. +44 1632 960 001"


@pytest.mark.parametrize(
    "banner",
    [
        "[External Sender]",
        "WARNING: This message came from outside the harbour office. Take care with\nlinks in it.",
        "CAUTION: This email originated from outside the firm.\n\nDo not click on any link.",
        "Vorsicht! Diese Nachricht kommt von außerhalb des Hauses.",
        "ATENCIÓN: Este correo proviene de fuera de la empresa.",
        "You don't often get email from bo@example.org. Learn why",
        "## Reply above this line ##",
    ],
)
def test_a_gateways_banner_goes_and_the_greeting_below_it_too(banner):
    assert prose(f"{banner}\n\nHi Bo,\n\n{OWN}") == [OWN]


@pytest.mark.parametrize(
    "opening",
    [
        "External auditors come on Monday.",
        "This message is for the external auditors.",
        "Several members say that they found no way to unsubscribe.",
        "This message is confidential, so any unauthorized copy would disclose our fares.",
    ],
)
def test_an_opening_about_such_things_is_prose(opening):
    assert prose(f"Hi Bo,\n\n{opening}\n\n{OWN}") == [opening, OWN]


@pytest.mark.parametrize(
    "notice",
    [
        "Example Ferries is registered in Scotland under the number 12.",
        "Think of the trees before you print this page.",
        "Trataremos sus datos personales solo para responder a su consulta.",
    ],
)
def test_small_print_goes_only_below_a_signature(notice):
    assert prose(f"{OWN}\n\n{SIGNED}\n\n{notice}") == [OWN]
    assert prose(f"{OWN}\n\n{notice}") == [OWN, notice]


def test_a_meetings_dial_in_details_go_and_the_prose_around_them_stays():
    details = "Join Zoom Meeting\nhttps://example.org/j/1\n\nPasscode: 77\n\nDial by your location"
    assert prose(f"{OWN}\n\n{details}\n\n{LATER}") == [OWN, LATER]


@pytest.mark.parametrize(
    "note",
    [
        "Pictures not displaying properly? Try this page.",
        "Bitte antworten Sie nicht auf diese Nachricht.",
        "Vous recevez ce courriel en tant que client.",
        "Si no quieres recibir más avisos, dínoslo.",
    ],
)
def test_what_a_newsletter_says_about_itself_goes(note):
    assert prose(html(f"<p>{note}<p>{OWN}", BULK)) == [OWN]


def test_the_imprint_below_a_newsletters_copyright_goes():
    assert prose(html(f"<p>{OWN}<p>© Example Ferries<p>Our office is on the pier.", BULK)) == [OWN]


def test_a_list_whose_post_address_is_a_web_page_is_a_newsletter():
    raw = mail(OWN, BULK, "List-Post: <https://example.org/p/ferries>")
    assert read_message(raw).message.kind is Kind.NEWSLETTER


def test_how_to_end_a_subscription_is_a_footer_without_bulk_headers():
    footer = "To change or cancel your subscription to this newsletter, visit the harbour office."

    assert prose(f"{OWN}\n\n{LATER}\n\n{footer}") == [OWN, LATER]
