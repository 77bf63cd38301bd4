import random
import stat
import zlib

import pytest

from iqe.core.mail.alignment import words
from iqe.core.mail.pairs import mine_pairs
from iqe.core.mail.reader import read_message
from iqe.core.mail.threads import EARLIER, LATER
from iqe.core.summary import summarize
from iqe.daemon.demo import SAMPLE
from iqe.daemon.learning.shelf import active_name, load_model
from iqe.daemon.sources.files import raw_messages
from iqe.daemon.store import connection, open_store, primers
from support.mailboxes import (
    ROOF,
    mail,
    only_error,
    quote,
    roof_post,
    roof_reply,
    sql,
    stored_names,
    stored_pairs,
    write_mbox,
)


def crowded_subject(generator):
    """Return mail of one subject without threading headers; some parents lie out of reach."""
    vocabulary = sorted(set(words(" ".join(ROOF))))
    texts = [f"The {' '.join(generator.sample(vocabulary, 6))}." for _ in range(3 * EARLIER)]
    distances = [-LATER, 1 - LATER, 1, EARLIER, EARLIER + 1]

    def reply(number):
        post = texts[(number - generator.choice(distances)) % len(texts)]
        text = f"{quote(post)}\n{texts[number]}"
        return mail(f"m{number}", text, subject="Re: Report", minute=number)

    return [reply(number) for number in range(len(texts))]


def test_what_is_read_back_is_what_was_read(cli, home):
    cli("import", SAMPLE)
    readings = [read_message(raw) for raw in raw_messages(SAMPLE)]
    model = load_model(home)

    with open_store(home) as store:
        assert list(store.recent_readings(99)) == readings[::-1]
        assert list(store.recent_readings(1)) == readings[-1:]
        assert [store.summary_of(r.identity) for r in readings] == [
            summarize(reading, model) for reading in readings
        ]
        assert store.summary_of("unknown") is None
        assert list(store.pairs()) == mine_pairs(readings)


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_arrival_gives_the_pairs_of_the_whole_corpus(load, home, seed):
    generator = random.Random(seed)
    messages = [*raw_messages(SAMPLE), *crowded_subject(generator)]
    expected = mine_pairs([read_message(raw) for raw in messages])
    assert 30 < sum(pair.recovered for pair in expected) < len(expected) - 30
    generator.shuffle(messages)

    load(*messages[12:])
    for raw in messages[:12]:
        load(raw)

    assert set(stored_pairs(home)) == set(expected)


def test_a_late_post_replaces_its_recovered_copy_in_the_same_place(load, home):
    load(roof_reply())
    load(mail("x"), mail("y", parent="x", minute=1))
    assert [pair.recovered for pair in stored_pairs(home)] == [True, False]

    load(roof_post())

    assert [(p.recovered, p.quoted) for p in stored_pairs(home)] == [(False, (3,)), (False, ())]


def test_a_reply_is_the_users_by_any_of_their_addresses(cli, load, home, tmp_path):
    senders = ["stranger", "named", "login", "alias", "sent"]
    replies = [roof_reply(name, sender=name, minute=at) for at, name in enumerate(senders, 1)]
    load(roof_post(), *replies, options=["--address", "Named@Example.org"])
    cli("import", write_mbox(tmp_path / "Sent.mbox", [mail("other", sender="sent")]))
    login = ["--host", "127.0.0.1", "--user", "login@example.org", "--password-command", "true"]
    cli("account", "add", "work", *login, "--address", "alias@example.org")

    assert [pair.by_user for pair in stored_pairs(home)] == [False, True, True, True, True]


def test_the_running_totals_follow_every_change(cli, home, tmp_path):
    messages = list(raw_messages(SAMPLE))
    mbox = write_mbox(tmp_path / "account", messages[5:])
    cli("account", "add", "disk", "--path", mbox)
    for change in (messages[5:], messages[:-5], messages[::2]):
        write_mbox(mbox, change)
        cli("sync")
        sql(home, "UPDATE messages SET reader = 0 WHERE id % 2")
        with open_store(home) as store:
            stale = store.count_stale(active_name(home))
            assert [(stale,)] == sql(home, "SELECT count(*) FROM messages WHERE id % 2")
        cli("refresh")

        with open_store(home) as store:
            counts, pairs = store.counts(), list(store.pairs())
        assert counts.messages == len(change)
        assert [(counts.summaries,)] == sql(home, "SELECT sum(reason IS NULL) FROM messages")
        assert (counts.pairs, counts.quotes) == (len(pairs), sum(len(p.quoted) for p in pairs))


def test_pairs_can_come_by_the_date_of_the_reply(load, home):
    load(roof_post(), roof_reply("second", minute=2))
    load(roof_reply("third", minute=3, subject="3"), roof_reply("first", minute=1, subject="1"))
    with open_store(home) as store:
        subjects = [pair.reply_subject for pair in store.pairs(newest_first=True)]
    assert subjects == ["3", "Re: Boat shed", "1"]


def test_the_primers_that_stored_records_need_never_change():
    assert [zlib.adler32(primer) for primer in (primers.READING, primers.SUMMARY)] == [
        2674480294,
        3904201228,
    ]


def test_attachments_are_not_kept(load, home):
    load(mail("first"))
    before = home.database.stat().st_size
    noise = random.Random(0).randbytes(500_000).hex().encode()
    load(mail("scan", "").replace(b"text/plain", b"image/png") + noise)
    assert stored_names(home) == ["first", "scan"]
    assert home.database.stat().st_size - before < 50_000


def test_the_home_is_private_and_the_store_uses_wal(cli, home):
    cli("status")
    assert stat.S_IMODE(home.path.stat().st_mode) == 0o700
    assert sql(home, "PRAGMA journal_mode") == [("wal",)]


def test_a_store_from_a_newer_version_is_refused_untouched(cli, home):
    cli("status")
    sql(home, "PRAGMA user_version = 999")
    before = home.database.read_bytes()

    assert "Upgrade" in only_error(cli("import", SAMPLE, status=1))
    assert "Upgrade" in only_error(cli("status", status=1))
    assert home.database.read_bytes() == before


def test_a_migration_is_applied_whole_or_not_at_all(load, home, monkeypatch):
    load(mail("a"))
    released = connection.MIGRATIONS
    addition = "CREATE TABLE notes (text);"
    monkeypatch.setattr(connection, "MIGRATIONS", (*released, f"{addition} SELECT absent;"))
    with pytest.raises(Exception, match="no such column"):
        stored_names(home)

    monkeypatch.setattr(connection, "MIGRATIONS", (*released, addition))
    assert stored_names(home) == ["a"]
    assert sql(home, "PRAGMA user_version") == [(len(released) + 1,)]
