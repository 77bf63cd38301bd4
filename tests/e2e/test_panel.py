"""The panel in a real Thunderbird, for mail that the daemon has never synced."""

import html
import os
import time

import pytest

from support.letters import OFFICE_MOVE, about, letter
from support.thunderbird import User, running_thunderbird

MARKUP = "the <b>bold</b> &amp; new plan"


@pytest.fixture(scope="module")
def thunderbird(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("user"))
    with running_thunderbird(user) as thunderbird:
        thunderbird.install(user.setup())
        yield thunderbird


def panel_for(thunderbird, message):
    thunderbird.add_local(message)
    return thunderbird.panel_of(message["Subject"])


def test_the_authors_sentences_stand_above_the_text(thunderbird):
    panel = panel_for(thunderbird, letter("Office move"))

    assert panel["aboveText"]
    assert len(panel["sentences"]) > 1
    assert all(sentence in " ".join(OFFICE_MOVE.split()) for sentence in panel["sentences"])


@pytest.mark.parametrize("opening", ["openInTab", "openInWindow"])
def test_a_tab_and_a_window_have_the_panel_too(thunderbird, opening):
    sentences = panel_for(thunderbird, letter(opening, about(opening)))["sentences"]

    assert thunderbird.call(opening, opening)["sentences"] == sentences


def test_markup_in_a_sentence_shows_as_text(thunderbird):
    panel = panel_for(thunderbird, letter("Markup", f"<p>{html.escape(about(MARKUP))}", "html"))

    assert MARKUP in panel["sentences"][0]
    assert set(panel["tags"]) == {"h2", "ul", "li", "bdi"}


def test_a_messages_styles_neither_hide_nor_restyle_the_panel(thunderbird):
    style = "* { color: red !important } div, aside, #iqe-panel { display: none !important }"
    usual = panel_for(thunderbird, letter("Unstyled"))

    panel = panel_for(thunderbird, letter("Styled", f"<style>{style}</style>{about('it')}", "html"))

    assert panel["aboveText"]
    assert panel["color"] == usual["color"]


def test_forwarded_sentences_are_marked(thunderbird):
    message = letter("Fwd: Office move", "")
    message.add_attachment(letter("Office move"))

    sentences = panel_for(thunderbird, message)["sentences"]

    thunderbird.save_screenshot("forwarded.png")
    assert sentences
    assert all(sentence.startswith("Forwarded ") for sentence in sentences)


def test_short_mail_has_no_panel(thunderbird):
    panel_for(thunderbird, letter("Before the short one"))
    thunderbird.add_local(letter("Short", "Thanks, that works for me.\n"))

    thunderbird.select("Short")
    time.sleep(2)

    assert thunderbird.panel() is None


def test_other_mail_without_a_summary_says_why(thunderbird):
    message = letter("Scan")
    message.set_content(b"%PDF-1.4", "application", "pdf", filename="scan.pdf")

    panel = panel_for(thunderbird, message)

    thunderbird.save_screenshot("reason.png")
    assert panel["text"] == "No summary: this message has no text of its own."


def test_an_attachment_past_the_bridges_limit_does_not_matter(thunderbird):
    message = letter("Video", about("the video"))
    message.add_attachment(os.urandom(30_000_000), "video", "mp4", filename="talk.mp4")

    assert "the video" in panel_for(thunderbird, message)["sentences"][0]


def test_the_panel_is_neither_printed_nor_quoted_in_a_reply(thunderbird):
    sentence = panel_for(thunderbird, letter("Budget", about("the budget")))["sentences"][0]

    assert not thunderbird.call("isPanelPrinted")
    draft = thunderbird.call("replyToSelection")
    assert "Summary" not in draft
    assert " ".join(draft.split()).count(sentence) == 1


def test_quick_steps_never_show_another_messages_summary(thunderbird):
    topics = [f"lot {number:02}" for number in range(50)]
    for topic in topics:
        thunderbird.add_local(letter(topic, about(topic)))
    thunderbird.panel_of(topics[-1])

    seen = thunderbird.call("stepThrough", topics)

    assert len({title for title, _ in seen}) > 1
    assert [(title, text) for title, text in seen if title not in text] == []
    assert topics[-1] in thunderbird.panel_of(topics[-1])["text"]


def test_the_panel_follows_the_dark_theme(thunderbird):
    light = panel_for(thunderbird, letter("At night"))["color"]

    thunderbird.call("useTheme", "dark")

    thunderbird.wait_for(lambda: (thunderbird.panel() or {}).get("color", light) != light, "it")
    thunderbird.save_screenshot("dark.png")
    thunderbird.call("useTheme", "light")
