"""The panel in a real Thunderbird, for mail that the daemon has never synced."""

import os

import pytest

from support.letters import OFFICE_MOVE, about, letter, message_id

DESKS = "Could each team tell me by Wednesday how many desks it needs?"
ARABIC = """\
تم توقيع عقد إيجار المكتب الجديد وسننتقل إليه يوم الجمعة الرابع عشر من مارس.
سيصل عمال النقل في الساعة الثامنة صباحا وسيأخذون كل ما يحمل ملصقا أخضر اللون.
ستتوقف الشبكة من مساء الخميس حتى صباح الاثنين بينما يتم نقل الخوادم إلى المبنى.
هل يمكن لكل فريق أن يخبرني قبل يوم الأربعاء بعدد المكاتب التي يحتاج إليها؟
سأرسم مخطط الطابق بناء على هذه الأرقام ثم أرسله إلى الجميع في نهاية الأسبوع.
"""


def wait_for_count(thunderbird, count):
    thunderbird.wait_for(lambda: len(thunderbird.panel()["sentences"]) == count, f"{count} of them")
    return thunderbird.panel()["sentences"]


def test_the_authors_sentences_stand_above_the_text_and_are_highlighted(thunderbird, panel):
    shown = thunderbird.show(letter("Office move"))

    assert shown["place"] == "above"
    assert len(shown["sentences"]) > 1
    assert all(sentence in " ".join(OFFICE_MOVE.split()) for sentence in shown["sentences"])
    assert panel.highlighted("summary") == shown["sentences"]


def test_asks_are_marked(thunderbird, panel):
    thunderbird.show(letter("Desks"))

    assert DESKS in panel.highlighted("ask")
    assert f"Ask {DESKS}" in panel.texts(".sentence")


def test_asks_outside_the_summary_are_a_click_away(thunderbird, panel):
    asks = [f"Could you send me the {thing} by Friday?" for thing in ["map", "key", "bill", "plan"]]
    thunderbird.show(letter("Many asks", f"{about('the trip')}\n{' '.join(asks)}"))

    panel.click("button", "more ask")

    assert {f"Ask {ask}" for ask in asks} <= set(
        panel.wait_for(".others .sentence") + panel.texts(".sentence")
    )


@pytest.mark.parametrize("opening", ["openInTab", "openInWindow"])
def test_a_tab_and_a_window_have_the_panel_too(thunderbird, opening):
    sentences = thunderbird.show(letter(opening, about(opening)))["sentences"]

    assert thunderbird.call(opening, opening)["sentences"] == sentences


def test_more_and_less_change_the_length(thunderbird, panel):
    usual = thunderbird.show(letter("Length"))["sentences"]

    panel.click(".more")
    longer = wait_for_count(thunderbird, len(usual) + 1)
    assert set(usual) < set(longer)
    assert panel.highlighted("summary") == longer

    for _ in range(len(longer) + 1):
        panel.click(".less")
    assert set(wait_for_count(thunderbird, 1)) < set(usual)


def test_a_click_scrolls_to_the_sentence(thunderbird, panel):
    quote = "> An earlier line.\n" * 120
    sentence = thunderbird.show(letter("Far down", f"{quote}\n{about('it')}"))["sentences"][0]
    assert not panel.call("isInView", sentence)

    panel.click(".sentence", sentence)

    assert panel.highlighted("current") == [sentence]
    thunderbird.wait_for(lambda: panel.call("isInView", sentence), "the sentence")


def test_the_authors_copy_of_a_sentence_is_highlighted_not_a_quoted_one(thunderbird, panel):
    text = about("the echo")
    quote = "".join(f"> {line}\n" for line in text.splitlines())
    sentences = thunderbird.show(letter("Echo", f"{quote}\n{text}"))["sentences"]

    assert panel.call("highlighted", "summary") == [
        {"text": sentence, "quoted": False} for sentence in sentences
    ]


def test_sentences_of_the_plain_part_are_found_in_its_html_twin(thunderbird, panel):
    message = letter("Twins", about("*the café* <https://example.org/a/long/address>"))
    twin = about('<b>the</b> <a href="https://example.org/a/long/address">caf&eacute;</a>')
    message.add_alternative(f"<div hidden>{twin}</div><p>{twin}</p>", subtype="html")

    sentences = thunderbird.show(message)["sentences"]

    spelled_out = "*the café* <https://example.org/a/long/address>"
    assert panel.highlighted("summary") == [s.replace(spelled_out, "the café") for s in sentences]


def test_an_inline_answer_shows_the_line_that_it_answers(thunderbird, panel):
    text = f"Robin wrote:\n> {DESKS}\n\n{about('our six desks')}"

    thunderbird.show(letter("Re: Desks", text, In_Reply_To=f"<{message_id('Desks')}>"))
    for _ in range(5):
        panel.click(".more")

    assert panel.texts("blockquote") == [DESKS]


def test_it_folds_by_click_and_by_shortcut_and_stays_folded(thunderbird, panel):
    thunderbird.show(letter("Fold"))

    panel.click(".fold")
    wait_for_count(thunderbird, 0)
    assert thunderbird.show(letter("Still folded"))["sentences"] == []
    assert panel.highlighted("summary") == []
    thunderbird.save_screenshot("folded.png")

    thunderbird.call("press", "Alt+Shift+S")
    panel.wait_for(".chosen")


def test_why_shows_named_terms_and_a_heat_map_of_every_sentence(thunderbird, panel):
    best = thunderbird.show(letter("Why"))["sentences"]

    panel.click("button", "Why?")

    assert len(panel.wait_for(".terms", "Quotability")) == len(best)
    shades = [panel.highlighted(f"heat-{shade}") for shade in range(1, 6)]
    assert sum(map(len, shades)) == 10
    assert set(shades[-1]) <= set(best)

    coldest = shades[0][0]
    panel.call("clickText", coldest[:12])
    assert panel.wait_for(".others .words") == [coldest]
    assert panel.texts(".others .terms")


def test_forwarded_sentences_are_marked_wherever_they_stand(thunderbird, panel):
    message = letter("Fwd: Office move", "")
    message.add_attachment(letter("Office move"))

    thunderbird.add_local(message, folder="Forwards")

    def check(document):
        assert all(text.startswith("Forwarded") for text in document.wait_for(".sentence"))

    thunderbird.panel_of("Fwd: Office move")
    check(panel)
    panel.click("button", "Thread")
    panel.wait_for(".thread")
    check(panel)
    thunderbird.call("clickButton", "toolbar")
    check(thunderbird.page("catch-up"))


def test_short_mail_has_no_panel(thunderbird, panel):
    thunderbird.add_local(letter("Short", "Could you call me today?\n"))

    thunderbird.select("Short")
    thunderbird.wait_for(lambda: panel.highlighted("ask"), "that the daemon has answered")

    assert thunderbird.panel() is None


def test_other_mail_without_a_summary_says_why(thunderbird):
    message = letter("Scan")
    message.set_content(b"%PDF-1.4", "application", "pdf", filename="scan.pdf")

    assert thunderbird.show(message)["text"] == "No summary: this message has no text of its own."


def test_an_attachment_past_the_bridges_limit_does_not_matter(thunderbird):
    message = letter("Video", about("the video"))
    message.add_attachment(os.urandom(30_000_000), "video", "mp4", filename="talk.mp4")

    assert "the video" in thunderbird.show(message)["sentences"][0]


def test_quick_steps_never_show_another_messages_summary(thunderbird):
    topics = [f"lot {number:02}" for number in range(50)]
    thunderbird.add_local(*(letter(topic, about(topic)) for topic in topics), folder="Lots")
    thunderbird.panel_of(topics[-1])

    seen = []
    for start in range(0, len(topics), 10):
        seen += thunderbird.call("stepThrough", topics[start : start + 10])

    assert len({title for title, _ in seen}) > 1
    assert [(title, text) for title, text in seen if title not in text] == []
    assert topics[-1] in thunderbird.panel_of(topics[-1])["text"]


def test_a_right_to_left_sentence_runs_from_the_right(thunderbird, panel):
    sentences = thunderbird.show(letter("الانتقال إلى المكتب الجديد", ARABIC))["sentences"]

    thunderbird.save_screenshot("right-to-left.png")
    assert panel.call("attributes", "li", "dir") == ["rtl"] * len(sentences)
    assert panel.highlighted("summary") == sentences != []


def test_english_labels_are_not_reversed_in_a_right_to_left_thunderbird(thunderbird):
    with thunderbird.preference("intl.l10n.pseudo", "bidi"):
        assert thunderbird.show(letter("Mirrored"))["style"]["direction"] == "ltr"


def test_the_panel_follows_the_dark_theme(thunderbird):
    light = thunderbird.show(letter("At night"))["style"]

    thunderbird.call("useTheme", "dark")

    thunderbird.wait_for(lambda: (thunderbird.panel() or {}).get("style", light) != light, "it")
    thunderbird.save_screenshot("dark.png")
    thunderbird.call("useTheme", "light")


def test_the_panel_takes_the_users_high_contrast_colours(thunderbird, panel):
    with (
        thunderbird.preference("browser.display.document_color_use", 2),
        thunderbird.preference("browser.display.foreground_color", "#ffff00"),
        thunderbird.preference("browser.display.background_color", "#000000"),
    ):
        style = thunderbird.show(letter("Contrast"))["style"]
        colours = panel.call("colours", "button:not([aria-pressed=true])")
        thunderbird.save_screenshot("contrast.png")

    chosen = ["rgb(255, 255, 0)", "rgb(0, 0, 0)"]
    assert [style["color"], style["backgroundColor"]] == chosen
    assert {tuple(pair) for pair in colours} == {tuple(chosen)}


def test_a_screen_reader_finds_a_named_landmark_and_named_buttons(thunderbird):
    sentences = thunderbird.show(letter("Read aloud"))["sentences"]

    heard = thunderbird.call("hearPanel")

    assert heard[0] == ["landmark", "Summary"]
    assert ["heading", "Summary"] in heard
    buttons = [name for role, name in heard if role.endswith("button")]
    assert {"Hide the summary", "Not important", "Why?", sentences[0]} <= set(buttons)
    assert all(buttons)
