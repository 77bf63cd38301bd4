import pytest

from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from support.mailboxes import ROOF, mail, quote, roof_post, roof_reply

TOP_POSTED = (
    "Patch it for now.\n\n-----Original Message-----\nFrom: Robin\nSent: Monday, 3 March 2025 09:00"
    "\nTo: Sam\nSubject: Boat shed\n\n" + "\n".join(ROOF)
)


def pairs(*messages):
    return mine_pairs([read_message(raw) for raw in messages])


def texts(sentences):
    return [sentence.text for sentence in sentences]


def test_a_pair_holds_both_texts_and_what_was_quoted():
    (pair,) = pairs(roof_reply(), roof_post(), roof_reply())

    assert texts(pair.post) == ROOF
    assert texts(pair.reply) == ["Patch it, since we move next year."]
    assert (pair.quoted, pair.recovered) == ((3,), False)
    assert pair.post_id == read_message(roof_post()).identity


def test_a_top_posted_reply_gives_a_pair_without_labels():
    (pair,) = pairs(roof_post(), mail("reply", TOP_POSTED, subject="RE: Boat shed", minute=5))
    assert (texts(pair.post), pair.quoted, pair.recovered) == (ROOF, (), False)


def test_a_missing_post_is_recovered_under_one_id_from_each_copy():
    first, second = pairs(
        mail("a", TOP_POSTED, subject="RE: Boat shed"),
        mail("b", f"Replace it.\n\n{quote(*ROOF, width=30)}", parent="lost"),
    )
    assert (texts(first.post), first.quoted, first.recovered) == (ROOF, (), True)
    assert first.post_id == second.post_id


def test_a_post_without_text_is_recovered_too():
    (pair,) = pairs(mail("post", ""), mail("reply", TOP_POSTED, parent="post", minute=5))
    assert (texts(pair.post), pair.recovered) == (ROOF, True)


@pytest.mark.parametrize(
    "thread",
    [
        [roof_post(), roof_reply(Auto_Submitted="auto-replied")],
        [roof_post(List_Unsubscribe="<https://example.org/x>", Precedence="bulk"), roof_reply()],
        [roof_post(), mail("forward", TOP_POSTED, subject="FW: Boat shed", parent="post")],
        [mail("essay", f"As the old saying goes:\n\n{quote(ROOF[0])}\nHow true.")],
        [roof_post(), mail("silent", quote(ROOF[0]), parent="post", minute=5)],
    ],
    ids=["auto-reply", "newsletter", "forward", "quotes a book", "says nothing"],
)
def test_only_an_answer_in_a_conversation_gives_a_pair(thread):
    assert pairs(*thread) == []


def test_a_discussion_list_gives_pairs_despite_its_bulk_headers():
    headers = {"Precedence": "bulk", "List_Post": "<mailto:club@example.org>"}
    assert len(pairs(roof_post(**headers), roof_reply(**headers))) == 1
