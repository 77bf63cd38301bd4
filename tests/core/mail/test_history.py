import pytest

from iqe.core.mail.message import Reason, Zone
from iqe.core.mail.reader import read_message, recover_post
from support.reading import mail, multipart, prose, texts

OWN = "The ferry leaves at nine."
OLD = "When does the ferry leave?"
BO = "Bo Ek <bo@example.org>"
ATTRIBUTIONS = [
    f"On Mon, Feb 2, 2026 at 9:15 AM {BO} wrote:",
    "On Mon, Feb 2, 2026 at 9:15 AM Bo Ek <\nbo@example.org> wrote:",
    f"Am 02.02.2026 um 09:15 schrieb {BO}:",
    "Le 02/02/2026 à 09:15, Bo Ek a écrit :",
    f"El lun, 2 feb 2026 a las 9:15, {BO}\nescribió:",
    f"Em seg., 2 de fev. de 2026 às 09:15, {BO} escreveu:",
    f"Il giorno lun 2 feb 2026 alle ore 09:15 {BO} ha scritto:",
    f"Op ma 2 feb 2026 om 09:15 schreef {BO}:",
    f"пн, 2 февр. 2026 г. в 09:15, {BO}:",
    f"{BO} 于2026年2月2日周一 09:15写道：",
    f"2026年2月2日(月) 9:15 {BO}:",
]
FIELDS = [
    "From,Sent,To,Subject",
    "Von,Gesendet,An,Betreff",
    "De ,Envoyé ,À ,Objet ",
    "De,Enviado el,Para,Asunto",
    "De,Enviada em,Para,Assunto",
    "Da,Inviato,A,Oggetto",
    "Van,Verzonden,Aan,Onderwerp",
    "От,Отправлено,Кому,Тема",
    "发件人,发送时间,收件人,主题",
    "差出人,送信日時,宛先,件名",
]
NOTES = [
    "\tBo Ek\n\t02/02/2026 09:15 AM\n\t\t\n\t\t To: Ann Lee/HQ\n\t\t cc: \n\t\t Subject: Boats",
    f"{BO} on 02/02/2026 09:15:00 AM\nTo: Ann Lee/HQ\ncc:\nSubject: Boats",
    "Bo Ek   02/02/2026 09:15 AM   To: Ann Lee/HQ  cc:   Subject: Boats",
]


def block(names="From,Sent,To,Subject"):
    values = [BO, "2 Feb 2026 09:15", "Ann Lee", "Boats"]
    return "\n".join(f"{n}: {v}" for n, v in zip(names.split(","), values, strict=True))


@pytest.mark.parametrize("mark", ["> ", ""])
@pytest.mark.parametrize("heading", [*ATTRIBUTIONS, *map(block, FIELDS), *NOTES])
def test_a_heading_parts_the_reply_from_the_post(heading, mark):
    reading = read_message(mail(f"{OWN}\n\n{heading}\n\n{mark}{OLD}\n", subject="Re: Boats"))

    assert texts(reading.sentences) == [OWN]
    assert texts(recover_post(reading)) == [OLD]


def test_an_unmarked_chain_gains_a_level_with_each_header_block():
    post = f"Hi Ann,\n\n{OLD}\n\nRegards,\nBo"
    body = f"{OWN}\n\n-----Original Message-----\n{block()}\n\n{post}\n\n{block()}\n\nWe sail soon."
    reading = read_message(mail(body, subject="RE: Boats"))

    depths = {line.text: line.depth for line in reading.lines}
    assert [depths[text] for text in (OWN, OLD, "We sail soon.")] == [0, 1, 2]
    assert texts(recover_post(reading)) == [OLD]


def test_inline_answers_are_own_and_know_that_they_follow_a_quote():
    body = f"Two answers follow.\n> {OLD}\n{OWN} Be early.\n>> Dogs?\n> And cats?\nBoth may come."
    sentences = read_message(mail(body)).sentences

    assert texts(sentences) == ["Two answers follow.", OWN, "Be early.", "Both may come."]
    assert [sentence.after_quote for sentence in sentences] == [False, True, False, True]


@pytest.mark.parametrize("mark", ["| ", "Bo> ", "＞", " > > "])
def test_rarer_quote_marks_are_quotes(mark):
    assert prose(f"{mark}{OLD}\n{mark}I must know.\n\n{OWN}") == [OWN]


def test_the_tail_of_a_rewrapped_quote_stays_quoted():
    quote = (
        "> We could take the early ferry and be on the island in good time for\nlunch\n> at one."
    )
    assert prose(f"{quote}\n\n{OWN}") == [OWN]


@pytest.mark.parametrize(
    "heading",
    [
        "On Mon, Feb 2, 2026 at 9:15 AM, Bo Ek <bo@example.org\n> wrote:",
        "Dne 02.02.2026 v 9:15 Bo Ek napsal(a):",
        f"* {BO} [2026-02-02 09:15]",
    ],
)
def test_above_a_marked_quote_an_attribution_needs_no_known_form(heading):
    assert prose(f"{OWN}\n\n{heading}\n\n> {OLD}") == [OWN]


@pytest.mark.parametrize("quote", [f"| {OLD}", "[...]", f"{ATTRIBUTIONS[2]}\n> {OLD}"])
def test_a_reply_below_a_trimmed_quote_is_own(quote):
    assert prose(f"{ATTRIBUTIONS[0]}\n{quote}\n\n{OWN}") == [OWN]


def test_an_enclosed_message_without_a_note_or_a_prefix_is_a_forward():
    (sentence,) = read_message(mail(f"-----Original Message-----\n{block()}\n\n{OLD}")).sentences
    assert (sentence.text, sentence.forwarded) == (OLD, True)


def test_a_reply_written_between_attribution_and_quote_is_own():
    assert prose(f"{ATTRIBUTIONS[0]}\n\n{OWN}\n\n> {OLD}") == [OWN]


@pytest.mark.parametrize(
    "opening",
    ["From: Oslo\nTo: Kiel\nDate: 3 May", "This is what the harbour master wrote:", block()],
)
def test_own_lines_that_resemble_a_heading_give_nothing_away(opening):
    assert prose(f"{opening}\n\n{OWN}")[-1] == OWN


@pytest.mark.parametrize(
    "banner",
    [
        "---------- Forwarded message ---------",
        "Begin forwarded message:",
        "-------- Weitergeleitete Nachricht --------",
        "-------- Message transféré --------",
        "---------- Mensaje reenviado ----------",
        "-------- Mensagem encaminhada --------",
        "-------- Messaggio Inoltrato --------",
        "-------- Doorgestuurd bericht --------",
        "-------- Пересылаемое сообщение --------",
        "-------- 转发的邮件 --------",
        "---------- 転送メッセージ ----------",
        "------- Forwarded by Ann Lee/HQ on 02/03/2026 10:00 AM -------",
    ],
)
def test_forwarded_prose_is_own_only_without_a_note(banner):
    forward = f"{banner}\n{block()}\n\n{OLD}\n"
    bare, noted = read_message(mail(forward)), read_message(mail(f"{OWN}\n\n{forward}"))

    assert [(s.text, s.forwarded) for s in bare.sentences] == [(OLD, True)]
    assert (texts(noted.sentences), texts(noted.forwarded)) == ([OWN], [OLD])
    assert recover_post(noted) == ()


def test_a_forward_of_a_bare_forward_reaches_the_text():
    assert prose(mail(f"{block()}\n\n{block()}\n\n{OLD}", subject="FW: Boats")) == [OLD]


def test_an_attached_message_is_a_forward():
    attached = f"Content-Type: message/rfc822\n\nFrom: {BO}\n\n{OLD}"
    reading = read_message(multipart("mixed", f"\n{OWN}", attached))

    assert (texts(reading.sentences), texts(reading.forwarded)) == ([OWN], [OLD])
    assert reading.lines[-1].zone is Zone.FORWARDED


def test_a_reply_with_nothing_but_a_quote_has_no_text():
    assert read_message(mail(f"{ATTRIBUTIONS[0]}\n> {OLD}")).reason is Reason.NO_TEXT


@pytest.mark.parametrize(
    "history",
    [
        f"Op 2 feb. 2026 om 09:15 heeft {BO} het volgende geschreven:\n\n{OLD}",
        f"---- On Mon, 02 Feb 2026 09:15:00 +0100 {BO} wrote ---\n\n{OLD}",
        f"  On Mon, Feb 2, 2026 at 9:15 AM, {BO} wrote:   {OLD}",
        f"{'_' * 32}\n{block('Feladó,Elküldve,Címzett,Tárgy')}\n\n{OLD}",
        f">>>>> {BO}\n>>>>>     on Mon, 2 Feb 2026 09:15:00 +0100 writes:\n\n    > {OLD}",
        f"---- 回复的原邮件 ----\n| 发件人 | {BO} |\n| 发送日期 | 09:15 |\n| 主题 | 船 |\n{OLD}",
        f"| {OLD}\n| -- \n| Bo Ek | Oslo | We get you there on time, every time.",
        f"|{OLD}\n|\n|| Is it a | b?",
        f"------ This is a copy of the message, including all the headers. ------\n\n{OLD}",
    ],
)
def test_rarer_clients_part_the_reply_from_the_post(history):
    reading = read_message(mail(f"{OWN}\n\n{history}\n", subject="Re: Boats"))

    assert texts(reading.sentences) == [OWN]
    assert texts(recover_post(reading)) == [OLD]


def test_a_banner_counts_in_the_middle_of_a_line():
    copy = f"-------- Original message --------From: {BO} Subject: Boats {OLD * 20}"
    assert prose(mail(OWN + copy, subject="Re: Boats")) == [OWN]


def test_a_table_is_no_quote():
    reading = read_message(mail(f"{OWN}\n\n| Adult | 9 |\n| Child | 4 |"))
    assert Zone.QUOTE not in {line.zone for line in reading.lines}
