"""A conversation's summary, who quoted what, and the asks that a reply has left open."""

import pytest

from support.letters import about, letter, message_id

QUOTED = "The last estimate for the roof was a good deal higher than we had planned."


def conversation(subject):
    """Return a post and two replies, the last of them short."""
    replies = {
        "Sam": f"> {QUOTED}\n\n{about('a second builder')}",
        "Kim": "The insurer has agreed to pay half of the cost of the roof.\n",
    }
    return [letter(subject, about("the roof"))] + [
        letter(
            f"Re: {subject}",
            text,
            From=f"{name} Example <{name.lower()}@example.org>",
            Date=f"0{day} Mar 2025 12:00:00 +0000",
            Message_ID=f"<{name}.{message_id(subject)}>",
            In_Reply_To=f"<{message_id(subject)}>",
        )
        for day, (name, text) in enumerate(replies.items(), 4)
    ]


def test_a_thread_that_was_never_synced_is_summarized_with_what_is_new(thunderbird, panel):
    namesake = letter("Roof", about("another roof"), Message_ID="<namesake@example.org>")
    thunderbird.add_local(*conversation("Roof"), namesake, folder="Roof")
    thunderbird.call("markRead", message_id("Roof"))
    thunderbird.panel_of(f"Sam.{message_id('Roof')}")

    panel.click("button", "Thread")

    assert panel.wait_for(".whole h3") == ["3 messages"]
    assert panel.texts(".whole .byline")[0] == "Robin Example Mar 3, 2025"
    assert set(panel.texts(".news .byline bdi")) <= {"Sam Example", "Kim Example"}
    sentences = panel.texts(".words")
    assert panel.texts(".news .words")
    assert len(set(sentences)) == len(sentences)
    assert not any("another roof" in sentence for sentence in sentences)


def test_from_short_mail_the_button_opens_the_thread_and_a_click_jumps(thunderbird, panel):
    thunderbird.add_local(*conversation("Gutter"), folder="Gutter")
    thunderbird.select(f"Kim.{message_id('Gutter')}")

    thunderbird.call("clickButton", "header")
    sentences = panel.wait_for(".thread .words")
    panel.click(".sentence", sentences[0])

    thunderbird.wait_for(lambda: panel.highlighted("current") == sentences[:1], "the sentence")
    assert thunderbird.call("isLoaded", message_id("Gutter"))
    assert panel.texts(".thread .words") == sentences

    thunderbird.call("press", "Alt+Shift+D")
    panel.wait_for(".chosen")


def test_the_panel_says_who_quoted_a_sentence(thunderbird, panel, user):
    messages = conversation("Slates")
    user.import_mail(*messages)
    thunderbird.show(messages[0])

    panel.click("button", "Why?")

    assert panel.wait_for(".quoters") == ["Quoted by Sam Example"]
    assert panel.texts("li:has(.quoters) .words") == [QUOTED]


@pytest.mark.parametrize("in_html", [True, False])
def test_a_reply_lists_the_asks_that_it_has_not_touched(thunderbird, choose, in_html):
    desks = "Could you tell me how many desks your team needs?"
    parking = "Please send me the number plates for the parking permits."
    choose("While I reply")
    thunderbird.add_local(letter(f"Two asks {in_html}", f"{desks}\n\n{parking}\n"))
    thunderbird.select(f"Two asks {in_html}")

    with thunderbird.preference("mail.identity.id1.compose_html", in_html):
        thunderbird.call("startReply")
    thunderbird.wait_for(lambda: thunderbird.call("composeBadge") == "2", "two open asks")
    thunderbird.call("typeInDraft", "Our team needs six desks.")
    thunderbird.wait_for(lambda: thunderbird.call("composeBadge") == "1", "one open ask")
    thunderbird.call("clickButton", "compose")

    page = thunderbird.page("asks")
    assert page.wait_for(".open li") == [parking]
    assert page.texts(".touched li") == [desks]
    thunderbird.call("closeOthers")


def test_drafts_are_read_only_once_the_user_allows_it(thunderbird):
    thunderbird.show(letter("Not allowed yet"))
    thunderbird.call("startReply")

    thunderbird.call("press", "Alt+Shift+Q")

    thunderbird.page("asks").wait_for("button", "Allow")
    assert thunderbird.call("composeBadge") == ""
