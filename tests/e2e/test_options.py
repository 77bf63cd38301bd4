"""The first run and the options page."""

from dataclasses import replace

from iqe.daemon.learning import shelf
from support.letters import letter


def test_the_first_run_says_what_to_do_and_that_the_link_works(started):
    _, (welcome, daemon, *_) = started

    assert "Select a message" in welcome
    assert "Connected" in daemon


def test_the_panel_stands_beside_the_message_where_there_is_room(thunderbird, choose):
    thunderbird.show(letter("Beside"))

    choose("Beside it", usual="Above the message")
    thunderbird.call("showFolderPane", False, 900)
    thunderbird.wait_for(lambda: thunderbird.panel()["place"] == "beside", "it beside the text")
    thunderbird.save_screenshot("beside.png")

    thunderbird.call("showFolderPane", True, 660)
    thunderbird.wait_for(lambda: thunderbird.panel()["place"] == "above", "it above the text")


def test_length_and_highlights_can_be_chosen(thunderbird, panel, choose):
    usual = thunderbird.show(letter("Chosen length"))["sentences"]

    choose("Shorter", usual="Standard")
    choose("Highlight the summary")

    thunderbird.wait_for(lambda: not panel.highlighted("summary"), "plain text")
    assert len(thunderbird.panel()["sentences"]) == len(usual) - 1


def test_pure_iqe_ranks_by_quotability_alone(thunderbird, panel, choose):
    thunderbird.show(letter("Pure"))
    panel.click("button", "Why?")
    panel.wait_for("dt", "Coverage")

    choose("Use pure IQE")

    thunderbird.wait_for(lambda: set(panel.texts("dt")) == {"Quotability"}, "one term")


def test_an_account_that_is_turned_off_gets_no_panel_and_no_catch_up(thunderbird, choose):
    thunderbird.show(letter("Turned off"))

    choose("Local Folders")

    thunderbird.wait_for(lambda: thunderbird.panel() is None, "the message alone")
    thunderbird.call("clickButton", "toolbar")
    thunderbird.page("catch-up").wait_for("main", "turned off for this account")


def test_the_report_card_and_rolling_back(thunderbird, user):
    base = shelf.read_model(user.home, shelf.BASE)
    own = replace(base, label=replace(base.label, base=base.label.name)).named("personal")
    assert shelf.promote(user.home, own, beaten=base.label.name)

    with thunderbird.options() as page:
        page.wait_for("#state", own.label.name)
        page.click("#report")
        rows = page.wait_for("tbody th")
        assert rows[:2] == [f"{own.label.name} Yours", f"{base.label.name} Shipped"]
        page.click("table")
        thunderbird.save_screenshot("report-card.png")

        page.click("#rollback")
        page.wait_for("#outcome", f"{base.label.name} serves now")

    assert shelf.active_name(user.home) == base.label.name


def test_train_now_tells_how_it_ended(thunderbird):
    with thunderbird.options() as page:
        page.click("#train")

        page.wait_for("#card", "too little mail")
