import gzip
import lzma

import pytest

from iqe.core.errors import IqeError
from iqe.daemon.sources import files
from iqe.daemon.sources.files import raw_messages
from support.mailboxes import mail, write_mbox

MESSAGES = [
    mail(name, "Dates:\n\nFrom May we open at nine.\n").replace(b"\r\n", b"\n") for name in "abc"
]


@pytest.fixture
def mbox(tmp_path):
    return write_mbox(tmp_path / "mail", MESSAGES)


def read(path, data):
    path.write_bytes(data)
    return list(raw_messages(path))


@pytest.mark.parametrize(
    "save",
    [
        bytes,
        gzip.compress,
        lzma.compress,
        lambda data: b"\xef\xbb\xbf\n" + data,
        lambda data: data.replace(b">From ", b"From "),
        lambda data: data.replace(b"From - Mon Mar  3 09:00:00 2025", b"From "),
        lambda data: data.replace(b"\n\nFrom - ", b"\nFrom - "),
    ],
    ids=["plain", "gz", "xz", "bom", "unescaped", "bare separator", "no gap"],
)
def test_an_mbox_gives_back_its_messages(mbox, save):
    assert read(mbox, save(mbox.read_bytes())) == MESSAGES


@pytest.mark.parametrize("end", [b"\r\n", b"\r"])
def test_other_line_ends_split_alike(mbox, end):
    found = read(mbox, mbox.read_bytes().replace(b"\n", end))
    assert [raw.splitlines() for raw in found] == [raw.splitlines() for raw in MESSAGES]


def test_an_eml_file_is_one_message_whatever_its_body_holds(mbox):
    raw = b"Subject: An archive\nFrom: a@example.org\n\n" + mbox.read_bytes()
    assert read(mbox, raw) == [raw]


def test_mail_that_thunderbird_marked_as_deleted_is_passed_over(mbox):
    seen, deleted = (
        b"X-Mozilla-Status: %b\n" % flags + MESSAGES[0] for flags in (b"0001", b"0009")
    )
    assert list(raw_messages(write_mbox(mbox, [deleted, seen]))) == [seen]


def test_an_oversized_message_is_cut_and_the_next_is_whole(mbox, monkeypatch):
    monkeypatch.setattr(files, "FETCH_LIMIT", 1000)
    write_mbox(mbox, [mail("big", "word\n" * 30_000), MESSAGES[0]])
    big, small = raw_messages(mbox)
    assert (len(big), small) == (1000, MESSAGES[0])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no mail"),
        (b"\x89PNG\r\n\x1a\n\0\0", "holds no mail"),
        (b"From the diary of a cat\n\nSlept.\n", "holds no mail"),
        (gzip.compress(MESSAGES[0])[:-20], "cut short"),
        (lzma.compress(MESSAGES[0])[:-40], "cut short"),
    ],
    ids=["empty", "image", "prose", "gz", "xz"],
)
def test_a_bad_file_is_named_with_its_fault(mbox, data, cause):
    with pytest.raises(IqeError, match=f"{mbox.name} .*{cause}"):
        read(mbox, data)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_an_mbox_splits_alike_wherever_its_blocks_end(tmp_path, monkeypatch, line_end):
    messages = [b"Subject: %d\n\n%b\nFrom here on.\n" % (n, b"x" * (n * 7)) for n in range(300)]
    path = write_mbox(tmp_path / "mbox", messages)
    path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    expected = [raw.replace(b"\n", line_end) for raw in messages]
    for block in (61, 1024, 1031):
        monkeypatch.setattr(files, "_HEAD_BYTES", block)
        spans = [(start, end) for start, end, _ in files.mbox_entries(path)]
        assert list(raw_messages(path)) == expected
        assert [files.message_in(files.mbox_entry(path, *span)) for span in spans] == expected
