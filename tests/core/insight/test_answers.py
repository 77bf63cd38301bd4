from iqe.core.insight.answers import LONGEST_LINE, answered_lines
from iqe.core.mail.reader import read_message
from support.reading import html, mail

REPLY = "In-Reply-To: <post@example.org>"
ATTRIBUTION = "On Monday, 2 February 2026, Bob Ray wrote:\n"
LONG_QUOTE = "".join(
    f"> The {thing} was moved to the {place} last week.\n"
    for thing, place in zip(
        ["anchor", "rudder", "compass", "ladder", "bucket", "lantern", "kettle"],
        ["shed", "cellar", "attic", "garage", "yard", "porch", "kitchen"],
        strict=True,
    )
)


def lines(body):
    return answered_lines(read_message(mail(body, REPLY)))


def test_each_inline_answer_gets_the_whole_sentence_that_it_stands_under():
    body = (
        f"A few notes follow below.\n\n{ATTRIBUTION}> Who is bringing\n> the oars?\n\n"
        "Carl will. He has the van.\n\n> The shed is locked.\n\nI have a key for it.\n"
    )

    assert lines(body) == {
        "Carl will.": "Who is bringing the oars?",
        "He has the van.": "Who is bringing the oars?",
        "I have a key for it.": "The shed is locked.",
    }


def test_top_posting_answers_no_line():
    assert lines(f"Carl is bringing the oars.\n\n{ATTRIBUTION}> Who is bringing the oars?\n") == {}


def test_the_question_of_a_quote_wins_over_its_last_line_and_its_signature():
    quote = "> Who has the oars? I looked everywhere.\n>\n> Thanks,\n> Bob\n"

    assert lines(f"{quote}\nCarl took them home.") == {"Carl took them home.": "Who has the oars?"}


def test_under_a_whole_message_only_a_sentence_with_its_words_answers_a_line():
    found = lines(f"{LONG_QUOTE}\nWhat a busy time you had. The attic is too damp for a compass.")

    assert found == {
        "The attic is too damp for a compass.": "The compass was moved to the attic last week."
    }


def test_a_later_paragraph_on_another_matter_answers_nothing():
    found = lines("> Who has the oars?\n\nCarl has them now.\n\nBy the way, dinner is at eight.")

    assert list(found) == ["Carl has them now."]


def test_the_nearest_author_is_answered_not_the_one_they_quoted():
    found = lines(">> Is the boat dry?\n>\n> It still leaks badly.\n\nThen I will bring tar.")

    assert found == {"Then I will bring tar.": "It still leaks badly."}


def test_a_quote_answered_by_code_alone_does_not_shift_the_later_answers():
    code = "    def row(boat):\n        return boat.oars[0]\n"
    found = lines(f"> Who has the oars?\n\n{code}\n> Is the boat dry?\n\nIt is dry by now.")

    assert found == {"It is dry by now.": "Is the boat dry?"}


def test_a_long_line_is_cut_at_a_word():
    question = f"Could we take {'the old boat and ' * 30}go?"

    (line,) = lines(f"> {question}\n\nNot before spring comes.").values()

    assert len(line) <= LONGEST_LINE
    assert question.startswith(line.removesuffix("…") + " ")


def test_html_quotes_count_too():
    markup = '<blockquote type="cite">Who has the oars?</blockquote><p>Carl has them now.</p>'

    found = answered_lines(read_message(html(markup, REPLY)))

    assert found == {"Carl has them now.": "Who has the oars?"}
