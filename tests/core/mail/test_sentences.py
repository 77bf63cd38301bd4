import pytest

from iqe.core.mail.sentences import split_sentences
from support.reading import mail, prose


@pytest.mark.parametrize(
    "sentences",
    [
        ["Prof. Ek and J. R. Lee sail from St. Ives, i.e. from the north pier.", "We follow."],
        ["Bring ropes, oars, etc.", "The rest is on board."],
        ["We left at 9 a.m. on Monday.", "It cost $4.50.", "Version 2.1.", "Done."],
        ["See https://example.org/a.html?b=1 or fares.txt for more.", "Why not?", "no idea."],
        ["Ask our sales rep.", "Kim knows the SEC.", "Bo has maps etc.", "Ann has none."],
        ['She said "go."', "We went (did we?) at once... and came back!"],
        ["Wir fahren am 3. Mai, z.B. mit Dr. Ek.", "Kommst du?"],
        ["Parte con il sig. Ek.", "Vieni?"],
        ["Паром ушёл, т.е. мы опоздали.", "Что делать?"],
    ],
)
def test_sentences_end_where_they_end(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_scripts_without_spaces_split_at_their_stops_and_join_without_a_space():
    body = "明日のフェリーは天候が悪いため午前九時に\n出発します。「遅れないで。」と言われました。"
    assert prose(body) == [
        "明日のフェリーは天候が悪いため午前九時に出発します。",
        "「遅れないで。」と言われました。",
    ]


def test_wrapped_lines_join_and_meant_breaks_do_not():
    body = (
        "Crossing\nThe ferry that we booked for the whole club last week is going to\nOslo first."
    )
    assert prose(body) == [
        "Crossing",
        "The ferry that we booked for the whole club last week is going to Oslo first.",
    ]


def test_each_item_of_a_list_is_a_sentence():
    body = "Please bring these:\n1. A coat that keeps\n   out the rain\n2) Some cash\n- Your pass"
    assert prose("Ø  Some cash\n\uf0b7 Your pass") == ["Some cash", "Your pass"]
    assert prose(body)[1:] == ["A coat that keeps out the rain", "Some cash", "Your pass"]


@pytest.mark.parametrize(("option", "word"), [("", "fer ry"), ("; DelSp=Yes", "ferry")])
def test_flowed_text_is_unwrapped(option, word):
    raw = mail(
        "The fer \nry is late.\n> So is \n> Bo.", content_type=f"text/plain; format=flowed{option}"
    )
    assert prose(raw) == [f"The {word} is late."]


def test_accents_are_composed_and_colour_codes_go():
    assert prose("The \x1b[32mcafe\u0301\x1b[0m is open.") == ["The caf\xe9 is open."]


def test_control_characters_never_reach_a_sentence():
    assert prose("The fer\u200bry is \x1b\x07late\u202e today.") == ["The ferry is late today."]


def test_a_short_japanese_line_that_ends_in_a_particle_goes_on():
    assert prose("切符は港で\n買えます。") == ["切符は港で買えます。"]
