"""Mail cannot act on the panel, and the panel does not get into mail."""

import html

import pytest

from support.letters import about, letter

MARKUP = "<img src=x onerror=alert(1)> &amp; co"
COVER = (
    "content: ''; display: block; position: fixed; inset: 0; z-index: 2147483647; background: red"
)
STYLES = [
    "* { color: red; font: 40px serif; direction: rtl; letter-spacing: 9px; visibility: hidden }"
    " div, aside, #iqe-panel { display: none } :root { color-scheme: dark; --text: red }",
    "html { display: none; opacity: 0; filter: blur(9px); clip-path: inset(50%); scale: 0.1;"
    " rotate: 9deg; translate: 900px; transform: scale(0); zoom: 3; content-visibility: hidden;"
    " mask: linear-gradient(transparent, transparent); width: 1px; margin-top: -900px }",
    f"html::after, head, body::after, body p, #iqe-panel::after {{ {COVER} }}"
    " body { position: relative; z-index: 2147483647; writing-mode: vertical-rl }",
    "html { position: absolute; clip: rect(0, 0, 0, 0); columns: 9; contain: strict;"
    " text-decoration: line-through; outline: 900px solid red; outline-offset: -900px }",
    f"body {{ display: contents }} body p {{ {COVER} }}",
]
# Unlike selectors, these rules hold inside a shadow root too.
REDEFINITIONS = (
    "@property --card { syntax: '<length>'; inherits: false; initial-value: 0px }"
    " @font-face { font-family: 'DejaVu Sans'; src: local('DejaVu Serif') }"
    " @font-face { font-family: Sans; src: local('DejaVu Serif') }"
)


def test_markup_in_a_subject_a_name_or_a_sentence_shows_as_text(thunderbird, panel):
    sender = f'"{MARKUP}" <mallory@example.org>'
    message = letter(MARKUP, f"<p>{html.escape(about(MARKUP))}", "html", From=sender)
    thunderbird.add_local(message, folder="Markup")

    assert MARKUP in thunderbird.panel_of(MARKUP)["sentences"][0]
    assert panel.texts("img") == []

    panel.click("button", "Thread")
    assert panel.wait_for(".byline bdi") == [MARKUP]
    assert panel.texts("img") == []

    thunderbird.call("clickButton", "toolbar")
    page = thunderbird.page("catch-up")
    page.wait_for(".words", MARKUP)
    assert page.texts(".subject") == page.texts(".sender bdi") == [MARKUP]
    assert page.texts("img") == []


@pytest.mark.parametrize("number", range(len(STYLES)))
def test_a_messages_styles_change_no_pixel_of_the_panel(thunderbird, number):
    text = f"<div>{about('it')}</div>"
    scrolling = "html { scrollbar-width: none }"
    forced = STYLES[number].replace(";", " !important;").replace(" }", " !important }")
    thunderbird.show(
        letter(
            "Style",
            f"<style>{scrolling}</style>{text}",
            "html",
            Message_ID=f"<plain{number}@example.org>",
        )
    )
    usual = thunderbird.call("pixelsOf", "panel")

    # The reader passes over hidden text, so the plain twin supplies the sentences.
    styled = letter("Style", about("it"), Message_ID=f"<styled{number}@example.org>")
    sheet = f"<style>{scrolling} {forced} {REDEFINITIONS}</style>"
    styled.add_alternative(f"{sheet}<body id=iqe-panel>{text}<p>.</p>", subtype="html")
    thunderbird.show(styled)

    assert thunderbird.call("pixelsOf", "panel") == usual


def test_a_print_has_neither_panel_nor_highlights(thunderbird, panel):
    thunderbird.show(letter("On paper"))
    on_screen = thunderbird.call("pixelsOf", "message")
    printed = thunderbird.call("asPrinted")

    thunderbird.evaluate("messageDocument().defaultView.CSS.highlights.clear()")

    assert thunderbird.call("pixelsOf", "message") != on_screen
    assert printed == thunderbird.call("asPrinted")
    assert not printed["panel"]


@pytest.mark.parametrize("command", ["cmd_reply", "cmd_forwardInline"])
def test_the_panel_is_in_neither_a_reply_nor_a_forward(thunderbird, command):
    sentence = thunderbird.show(letter(command, about("the budget")))["sentences"][0]

    draft = thunderbird.call("draftOf", command)

    assert "Summary" not in draft
    assert "iqe" not in draft
    assert " ".join(draft.split()).count(sentence[:40]) == 1
