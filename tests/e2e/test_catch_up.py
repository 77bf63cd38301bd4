"""The catch-up tab."""

from support.letters import about, letter, message_id

NEWS = "".join(
    f"The {room} was painted last week and looks a good deal brighter than it did before.\n"
    for room in ("kitchen", "hall", "library", "workshop")
)


def mailbox(name):
    """Return an old thread with asks, newer mail without any, and a message to mark as read."""
    return [
        letter(f"{name} boiler", about("the boiler"), Date="01 Mar 2025 09:00 +0000"),
        letter(
            f"Re: {name} boiler",
            "It can wait.\n",
            From="Sam Example <sam@example.org>",
            Date="02 Mar 2025 09:00 +0000",
            In_Reply_To=f"<{message_id(f'{name} boiler')}>",
        ),
        letter(f"{name} paint", NEWS, Date="03 Mar 2025 09:00 +0000"),
        letter(f"{name} done", NEWS, Date="04 Mar 2025 09:00 +0000"),
    ]


def finished(thunderbird):
    page = thunderbird.page("catch-up")
    page.wait_for("h2", "questions")
    thunderbird.wait_for(lambda: "left" not in page.texts("#tally")[0], "every summary")
    return page


def test_unread_mail_stands_by_thread_with_asks_first_whether_stored_or_not(thunderbird, user):
    messages = mailbox("Hall")
    user.import_mail(messages[0])
    thunderbird.add_local(*messages, folder="Hall")
    thunderbird.call("markRead", "Hall done")

    thunderbird.call("chooseMenuItem", "Catch Up", "folder")

    page = finished(thunderbird)
    assert page.texts("#tally") == ["Hall · 3 messages · 2 threads"]
    assert page.texts(".subject") == ["Hall boiler", "Hall paint"]
    sentences = page.texts(".sentence")
    assert sentences[0].startswith("Ask Could you tell me")
    assert "It can wait." in sentences
    assert sentences[-1] in NEWS


def test_a_selection_is_listed_read_or_not(thunderbird):
    thunderbird.add_local(*mailbox("Shed"), folder="Shed")
    thunderbird.call("markRead", "Shed done")
    thunderbird.select("Shed done")
    thunderbird.call("selectAll")

    thunderbird.call("chooseMenuItem", "Catch Up on Selection", "list")

    assert finished(thunderbird).texts(".subject") == ["Shed boiler", "Shed done", "Shed paint"]


def test_the_thread_shortcut_lists_several_selected_messages(thunderbird):
    thunderbird.add_local(*mailbox("Loft")[:2], folder="Loft")
    thunderbird.select("Loft boiler")
    thunderbird.call("selectAll")

    thunderbird.call("press", "Alt+Shift+D")

    assert finished(thunderbird).texts("#tally") == ["Selection · 2 messages · 1 thread"]


def test_it_works_by_keyboard_alone(thunderbird, panel):
    thunderbird.add_local(*mailbox("Yard"), folder="Yard")

    def press(keys, focused):
        thunderbird.call("press", keys)
        thunderbird.wait_for(lambda: page.call("focused").startswith(focused), repr(focused))

    thunderbird.call("press", "Alt+Shift+U")
    page = finished(thunderbird)
    thunderbird.call("press", "Shift+F6")
    press("Home", "Yard boiler")
    press("j", "Yard done")
    press("k", "Yard boiler")
    press("t", "Yard boiler")
    assert page.wait_for(".thread h3") == ["2 messages"]
    press("t", "Yard boiler")
    press("ArrowDown", "Ask Could you")
    thunderbird.call("press", "r")
    assert thunderbird.call("closeDraft") == "Re: Yard boiler"
    thunderbird.call("press", "Enter")

    (marked,) = thunderbird.wait_for(lambda: panel.highlighted("current"), "the sentence")
    assert marked.startswith("Could you tell me")
    assert thunderbird.call("shownSubject") == "Yard boiler"


def test_a_folder_with_nothing_unread_says_so(thunderbird):
    thunderbird.call("showFolder", "Empty")

    thunderbird.call("clickButton", "toolbar")

    thunderbird.page("catch-up").wait_for("main", "You are all caught up.")
