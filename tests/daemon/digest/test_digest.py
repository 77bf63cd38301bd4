import pytest

from support.mailboxes import json_lines, mail, only_error, roof_post, roof_reply, write_mbox


@pytest.fixture(autouse=True)
def _mailbox(cli, tmp_path):
    others = [mail("old", subject="Old", minute=-1), mail("oars", subject="Oars", minute=10)]
    others.append(mail("misdated", subject="Misdated", minute=10**8))
    cli("import", write_mbox(tmp_path / "mbox", [roof_reply(), *others, roof_post()]))


def test_mail_since_the_time_comes_by_thread_with_the_latest_last(cli):
    oars, shed = json_lines(cli("digest", "--json", "--since", "2025-03-03 09:00Z"))
    post, reply = shed["messages"]

    assert (oars["subject"], shed["subject"]) == ("Oars", "Boat shed")
    assert (
        post["sentences"] == json_lines(cli("show", "--json", post["message_id"]))[0]["sentences"]
    )
    assert post["sentences"]
    assert (post["author"], post["date"]) == ("robin@example.org", "2025-03-03T09:00:00+00:00")
    assert (reply["reason"], reply["text"]) == ("too short", "Patch it, since we move next year.")


def test_short_mail_is_shown_whole(cli):
    result = cli("digest", "3", "March", "2025", "9:20", "UTC")

    subject, author, text, _ = result.stdout.splitlines()
    assert (subject, text.strip()) == ("Re: Boat shed", "Patch it, since we move next year.")
    assert author.startswith("sam@example.org · ")
    assert "Messages: 1. Threads: 1." in result.stderr


def test_a_quiet_day_prints_no_data(cli):
    assert cli("digest").stdout == cli("digest", "--json").output == ""
    assert "Write it like" in only_error(cli("digest", "whenever", status=1))
