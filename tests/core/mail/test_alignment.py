import pytest

from iqe.core.mail.alignment import quoted_sentences
from iqe.core.mail.message import Sentence
from iqe.core.mail.reader import read_message
from support.mailboxes import ROOF, mail, quote


def quoted(text, post=ROOF):
    return quoted_sentences([Sentence(text) for text in post], read_message(mail("reply", text)))


@pytest.mark.parametrize("width", [12, 30, 200])
def test_a_quote_is_found_however_it_is_wrapped(width):
    assert quoted(f"{quote(ROOF[1], ROOF[2], width=width)}\nThat is dear.") == (1, 2)


def test_each_inline_quote_counts():
    assert quoted(f"{quote(ROOF[0])}\nWhere?\n\n{quote(ROOF[3])}\nThe patch.") == (0, 3)


@pytest.mark.parametrize("mark", ["[...]", "[…]", "(...)", "<snip>"])
def test_omitted_text_is_not_quoted(mark):
    text = quote(f"A builder came on Monday {mark} for nine hundred euros. {mark} {ROOF[4]}")
    assert quoted(f"{text}\nGood.") == (1, 4)


def test_the_tail_of_a_sentence_left_by_trimming_lines_is_not_quoted():
    assert quoted(f"> it for nine hundred euros. {ROOF[2]}\n\nThat is dear.") == (2,)


def test_a_piece_quoted_alone_points_at_its_sentence():
    assert quoted("> for nine hundred euros\n\nThat is cheap.") == (1,)


def test_a_sentence_of_two_words_can_be_quoted():
    assert quoted("> Any objections?\n\nNone from me.", [*ROOF, "Any objections?"]) == (5,)


def test_a_repeated_phrase_marks_only_the_sentence_that_was_quoted():
    post = ["We could move the launch to April.", *ROOF, "We could move the launch to June."]
    assert quoted(f"{quote(post[-1])}\nJune it is.", post) == (6,)


def test_quoting_everything_singles_out_nothing():
    assert quoted(f"Patch it.\n\n{quote(*ROOF)}") == ()


def test_deeper_quotes_and_own_words_are_not_quotes_of_the_post():
    assert quoted(f"> > {ROOF[0]}\n> {ROOF[3]}\n\n{ROOF[4]}") == (3,)


def test_text_without_spaces_is_aligned():
    post = ["仓库的屋顶有三处漏水。", "工人周一来看过了。", "我们应该修补还是更换？"]
    assert quoted("> 我们应该修补\n> 还是更换？\n\n先修补吧。", post) == (2,)


def test_accents_match_however_they_are_composed():
    assert quoted(
        "> Le cafe\u0301 a e\u0301te\u0301 ferme\u0301.\n\nZut.", [*ROOF, "Le café a été fermé."]
    ) == (5,)
