import json

from iqe.core.insight.thread_pool import Turn
from iqe.core.mail.reader import read_message
from iqe.core.models.baselines import BASELINES
from iqe.daemon.insight.stored import quoted_by
from iqe.daemon.insight.threads import KEPT_BYTES, joined, stored_turns, summarize_turns
from iqe.daemon.store import open_store
from support.letters import about, letter, message_id

START = letter("Roof", about("the roof"))
ESTIMATE, REVIEW = about("the roof").splitlines()[1:3]


def reply(author, hour, text):
    return letter(
        "Re: Roof",
        text,
        From=f"{author} <{author.lower()}@example.org>",
        Message_ID=f"<{author}@example.org>",
        In_Reply_To=START["Message-ID"],
        Date=f"Mon, 03 Mar 2025 {hour}:00:00 +0000",
    )


KIM = reply("Kim", 11, f"> {ESTIMATE}\n\nThat estimate also covered the gutters.\n")
LEE = reply("Lee", 12, f"> {ESTIMATE}\n\nTin is cheaper.\n\n> {REVIEW}\n\nI was up there in May.\n")


def read(message):
    return read_message(message.as_bytes())


def imported(cli, folder, *messages):
    for number, message in enumerate(messages):
        (path := folder / f"{number}.eml").write_bytes(message.as_bytes())
        cli("import", path)


def turns_of(home, message):
    with open_store(home) as store:
        return stored_turns(store, store.conversations.row_of(read(message).identity))


def test_each_sentence_names_those_who_quoted_it(cli, home, tmp_path):
    imported(cli, tmp_path, START, KIM, LEE)

    with open_store(home) as store:
        ((row, reading),) = store.conversations.named(message_id("Roof"))
        assert quoted_by(store, row, reading) == {ESTIMATE: ["Kim", "Lee"], REVIEW: ["Lee"]}


def test_a_reply_at_hand_adds_its_quotes_to_the_stored_ones_once(cli, home, tmp_path):
    imported(cli, tmp_path, START, KIM)

    turns = joined(turns_of(home, START), map(read, [KIM, LEE, LEE]))

    assert [turn.quoted for turn in turns] == [{ESTIMATE: 2, REVIEW: 1}, {}, {}]


def test_a_post_at_hand_gets_the_quotes_of_its_stored_replies(cli, home, tmp_path):
    imported(cli, tmp_path, KIM)

    assert joined(turns_of(home, KIM), [read(START)])[0].quoted == {ESTIMATE: 1}


def test_a_post_stands_before_a_reply_whose_clock_is_behind(cli, home, tmp_path):
    early = reply("Sam", "08", "I can put up the scaffolding in April.")
    imported(cli, tmp_path, START, early, KIM)

    for turns in (turns_of(home, KIM), joined([], map(read, [KIM, early, START]))):
        assert [turn.reading.message.sender_name[:3] for turn in turns] == ["Rob", "Sam", "Kim"]


def test_of_a_huge_message_only_the_start_stays_in_memory(cli, home, tmp_path):
    own = "".join(f"Beam number {n} of the shed is quite sound.\n" for n in range(1500))
    imported(cli, tmp_path, START, reply("Sam", 13, own + "\n" + f"> {REVIEW}\n" * 1500))

    reading = turns_of(home, START)[1].reading

    assert reading.sentences[0].text == own.splitlines()[0]
    assert sum(len(part.text) for part in reading.sentences + reading.lines) < KEPT_BYTES


def test_forwarded_text_under_a_short_note_is_summarized_and_marked(cli, tmp_path):
    head = "---------- Forwarded message ---------\nFrom: Ann <ann@example.org>\nSubject: Roof\n"
    imported(cli, tmp_path, letter("Fwd: Roof", f"See below.\n\n{head}\n{about('the roof')}"))

    shown = json.loads(cli("show", "--thread", "--json", message_id("Fwd: Roof")).stdout)

    assert {("roof" in s["text"], s["forwarded"]) for s in shown["sentences"]} == {(True, True)}
    assert "• [forwarded] " in cli("show", "--thread", message_id("Fwd: Roof")).stdout


def test_an_overlong_sentence_is_picked_only_if_there_is_no_other():
    endless = Turn(read(letter("Roof", "the roof of the shed leaks and " * 100)), {})
    model = BASELINES["lead"]

    assert [s.author for s in summarize_turns([endless, Turn(read(KIM), {})], model)] == ["Kim"]
    assert len(summarize_turns([endless], model)) == 1
