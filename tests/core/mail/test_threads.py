from itertools import permutations

import pytest

from iqe.core.mail import threads
from iqe.core.mail.reader import read_message
from iqe.core.mail.threads import EARLIER, LATER, find_parents
from support.mailboxes import ROOF, mail, quote, roof_post, roof_reply


def parents(*messages):
    """Map the name of each message that has a parent to the parent's name."""
    readings = [read_message(raw) for raw in messages]
    return {
        reply.message.message_id.partition("@")[0]: parent.message.message_id.partition("@")[0]
        for reply, parent in zip(readings, find_parents(readings), strict=True)
        if parent
    }


def test_headers_name_the_parent_in_any_order_of_arrival():
    last = mail("last", References="<post@example.org> <reply@example.org>", minute=40)
    for order in permutations([roof_post(), roof_reply(), last]):
        assert parents(*order) == {"reply": "post", "last": "reply"}


def test_a_grandparent_does_not_stand_in_for_a_missing_parent():
    last = mail("last", References="<post@example.org> <lost@example.org>", minute=40)
    assert parents(roof_post(), last) == {}


def test_a_loop_is_broken_by_date():
    loop = [mail("a", parent="b"), mail("b", parent="a", minute=5), mail("c", parent="c")]
    assert parents(*loop) == {"b": "a"}


def test_of_two_messages_with_one_id_the_quoted_one_is_the_parent():
    readings = [read_message(raw) for raw in (roof_post(), mail("post", minute=10), roof_reply())]
    assert list(find_parents(readings)) == [None, None, readings[0]]


@pytest.mark.parametrize(
    "subject", ["RE: boat shed", "AW: Re[2]: [club] Boat  shed", "Money (was: Boat shed)"]
)
def test_without_headers_the_subject_and_the_quote_find_the_parent(subject):
    reply = roof_reply(parent=None, subject=subject)
    assert parents(roof_post(), mail("nearer", subject="Oars", minute=10), reply) == {
        "reply": "post"
    }


def test_a_sibling_that_quotes_the_same_words_is_not_the_parent():
    text = f"Robin wrote:\n{quote(ROOF[3])}\nThe patch."
    replies = [mail(name, text, sender=name, minute=at) for name, at in (("a", 5), ("b", 9))]
    assert parents(roof_post(), *replies) == {"a": "post", "b": "post"}


def test_a_quote_without_an_attribution_reaches_only_the_latest_message():
    replies = [roof_reply(name, parent=None, minute=at) for name, at in (("a", 5), ("b", 9))]
    assert parents(roof_post(), *replies) == {"a": "post"}


@pytest.mark.parametrize(("time", "found"), [("10:01", True), ("14:30", True), ("10:15", False)])
def test_an_attributions_time_has_to_fit(time, found):
    text = f"On 3 March 2025 at {time}, Robin wrote:\n{quote(ROOF[3])}\nThe patch."
    assert bool(parents(roof_post(), mail("reply", text, sender="sam", minute=40))) is found


def test_a_post_sent_twice_is_nobodys_parent():
    text = f"Robin wrote:\n{quote(ROOF[3])}\nThe patch."
    reply = mail("reply", text, sender="sam", minute=9)
    assert parents(roof_post(), roof_post("again", minute=4), reply) == {}


def test_ones_own_post_is_no_parent_once_another_has_answered():
    again = mail("again", f"Robin wrote:\n{quote(ROOF[3])}\nAny views?", minute=9)
    assert parents(roof_post(), again) == {"again": "post"}
    assert parents(roof_post(), mail("other", sender="sam", minute=5), again) == {}


def test_a_full_name_finds_a_parent_whose_text_an_archive_dropped():
    reply = mail("reply", f"Ada Byrne wrote:\n{quote(ROOF[3])}\nThe patch.", minute=9)
    assert parents(mail("post", "", sender="ada.byrne"), reply) == {"reply": "post"}


def test_a_garbled_accent_leaves_the_subject_the_same():
    reply = roof_reply(parent=None, subject="Re: Caf? shed")
    assert parents(roof_post(subject="Café shed"), reply) == {"reply": "post"}


def test_a_shared_subject_alone_makes_no_parent():
    assert parents(mail("other"), roof_reply(parent=None)) == {}


def test_a_full_copy_finds_its_parent_under_a_new_subject():
    reply = mail("reply", f"Patch it.\n\n{quote(*ROOF)}", subject="Repairs", minute=9)
    assert parents(roof_post(), reply) == {"reply": "post"}


def test_a_parent_flattened_together_with_the_grandparent_wins():
    answer = "Patch it for now, since we move to the new harbour next year."
    middle = mail("middle", f"{answer}\n\n{quote(*ROOF)}", minute=5)
    last = mail("last", f"Agreed.\n\n{quote(answer)}>\n{quote(*ROOF)}", minute=9)
    assert parents(roof_post(), middle, last) == {"middle": "post", "last": "middle"}


def test_an_attribution_tells_two_authors_of_the_same_words_apart():
    text = f"On 3 March 2025, ada@example.org wrote:\n{quote(ROOF[3])}\nThe patch."
    posts = [roof_post("first", sender="ada"), roof_post("second", sender="ben", minute=5)]
    assert parents(*posts, mail("reply", text, minute=9)) == {"reply": "first"}


def test_words_credited_to_another_person_and_time_are_not_the_candidates():
    text = f"On 1 March 2025 at 14:27, ada@example.org wrote:\n{quote(ROOF[3])}\nThe patch."
    assert parents(roof_post(sender="ben"), mail("reply", text, minute=9)) == {}


def test_name_and_minute_find_a_parent_whose_text_an_archive_dropped():
    text = f"On 3 March 2025 at 04:05, ada@example.org wrote:\n{quote(ROOF[3])}\nThe patch."
    posts = [mail(name, "", sender="ada", minute=at) for name, at in (("post", 5), ("later", 7))]
    assert parents(*posts, mail("reply", text, minute=9)) == {"reply": "post"}


def test_a_parent_with_a_fast_clock_is_found():
    assert parents(roof_post(minute=90), roof_reply(parent=None)) == {"reply": "post"}


def test_a_forward_has_no_parent():
    assert parents(roof_post(), roof_reply(subject="Fwd: Boat shed")) == {}


def test_a_crowded_subject_gives_each_reply_a_bounded_number_of_candidates(monkeypatch):
    sizes = []
    monkeypatch.setattr(threads, "choose_parent", lambda _, near: sizes.append(len(list(near))))
    parents(*(roof_reply(f"m{number}", parent=None, minute=number) for number in range(200)))
    assert max(sizes) == EARLIER + LATER
