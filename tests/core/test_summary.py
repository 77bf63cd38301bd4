import pytest

from iqe.core.mail.message import Message, Reading, Reason, Sentence
from iqe.core.models.baselines import Lead
from iqe.core.models.served import ServedModel
from iqe.core.summary import summarize, summarize_all
from support.mailboxes import ROOF
from support.planted import shipped


def reading(texts, forwarded=()):
    enclosed = tuple(Sentence(text, forwarded=True) for text in forwarded)
    return Reading("id", Message(), sentences=tuple(map(Sentence, texts)), forwarded=enclosed)


def test_a_ranking_does_not_depend_on_the_count():
    model = ServedModel(shipped())
    whole = summarize(reading(ROOF), model, 99).sentences

    assert [sentence.text for sentence in whole] == ROOF
    for count in range(1, 5):
        best = tuple(sentence for sentence in whole if sentence.rank <= count)
        assert summarize(reading(ROOF), model, count).sentences == best


def test_messages_summarized_together_do_not_affect_each_other():
    model = ServedModel(shipped())
    readings = [reading(texts) for texts in (ROOF, [], ROOF[:2], ROOF * 40, ROOF[::-1])]

    assert summarize_all(readings, model) == [summarize(each, model) for each in readings]


def test_short_mail_gets_a_reason_unless_a_count_is_given():
    assert summarize(reading(ROOF[:2]), Lead()).reason is Reason.TOO_SHORT
    assert len(summarize(reading(ROOF[:2]), Lead(), 3).sentences) == 2


@pytest.mark.parametrize(("copies", "length"), [(1, 2), (2, 3), (4, 4), (50, 5)])
def test_the_length_follows_the_message(copies, length):
    assert len(summarize(reading(ROOF * copies), Lead()).sentences) == length


def test_text_without_spaces_is_not_taken_for_short():
    texts = ["下个月的设备检查安排在第二周，请各位同事提前把记录整理好。"] * 5

    assert summarize(reading(texts), Lead()).reason is None


def test_forwarded_text_counts_only_below_a_short_note():
    short = summarize(reading(["See below."], ROOF), Lead(), 2)
    long = summarize(reading(ROOF, ROOF), Lead(), 99)

    assert [sentence.forwarded for sentence in short.sentences] == [False, True]
    assert not any(sentence.forwarded for sentence in long.sentences)
