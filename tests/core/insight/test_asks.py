import subprocess
import sys
from itertools import product

import numpy as np
import pytest
import torch

from iqe.core.insight.ask_model import AskModel, rows_of, shipped_model, words_of
from iqe.core.insight.asks import find_asks, is_plain_ask
from iqe.core.insight.weights import read_weights, write_weights
from iqe.core.training import asks as training
from support.planted import shipped

REQUESTS = [
    "Please sign the lease and return it by Friday.",
    "Give me a call when you get in.",
    "Let me know which day suits you.",
    "Let's meet next week to discuss the budget.",
    "Send me the figures for March.",
]
STATEMENTS = [
    "The lease was signed on Friday.",
    "We are pleased to announce version 2.0.",
    "He called me when he got in.",
    "Thank you for the figures.",
    "The page is at https://example.org/find?boat=3",
    "The help is under ?optim",
    "It?s a fault of the charset.",
    "El paquete se instaló sin problemas.",
    "Muchas gracias por la ayuda.",
    "Die Rechnung liegt seit Montag im Büro.",
    "Veuillez agréer mes salutations distinguées.",
    "La réunion a lieu demain matin.",
    "会議は十時からです。",
]


def test_the_network_knows_requests_without_a_mark_or_a_set_phrase():
    assert not any(map(is_plain_ask, REQUESTS))
    assert find_asks(REQUESTS) == [True] * len(REQUESTS)


@pytest.mark.parametrize("text", STATEMENTS)
def test_statements_ask_nothing(text):
    assert find_asks([text]) == [False]


@pytest.mark.parametrize(
    "text",
    [
        "Does the kernel need a patch?",
        "Why not?!",
        "Is that so? :-)",
        "(Or is it in C++?)",
        "Have you seen https://example.org/boats/?",
        "Any pointers would be much appreciated.",
        "I was wondering if the driver can be reloaded.",
        "¿Dónde está la factura",
        "Alguien sabe como ordenar la tabla.",
        "Envíame la factura, por favor.",
        "Où est la facture ?",
        "Bitte schick mir die Rechnung.",
        "Πού είναι το τιμολόγιο;",
        "Где счёт?",
        "أين الفاتورة؟",
        "会議は何時からですか。",
        "发票在哪里？",
        "The boat is old and " * 500 + "who will mend it?",
    ],
    ids=lambda text: text[:30],
)
def test_questions_and_set_phrases_ask_in_any_script(text):
    assert find_asks([text]) == [True]


def test_odd_input_asks_nothing_and_shifts_no_other_sentence():
    odd = ["", " ", "???", "\0", "a\0b \1", "\ud800", "x" * 1_000_000]

    assert find_asks([]) == []
    assert find_asks([*odd, REQUESTS[0]]) == [False] * len(odd) + [True]


def test_odds_do_not_depend_on_the_other_sentences():
    texts, model = (REQUESTS + STATEMENTS) * 10, shipped_model()

    alone = [model.odds([text])[0] for text in texts]

    assert model.odds(texts) == pytest.approx(alone, abs=1e-4)


def test_serving_imports_no_torch():
    code = (
        "import sys; from iqe.core.insight.asks import find_asks;"
        "print(find_asks(['Call me.']), 'torch' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[True] False\n"


def test_training_learns_word_order_and_the_file_serves_what_torch_learned(tmp_path, monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(training, "EPOCHS", 30)
    things = product(["send", "mend", "paint", "sell", "move"], ["boat", "oars", "old shed", "key"])
    chances = {
        f"{start} {verb} the {thing}": float(start == "will you")
        for verb, thing in things
        for start in ("will you", "you will")
    }
    unseen = ["will you tar the jetty", "you will tar the jetty", "", "boat " * 99]

    write_weights(tmp_path / "asks.npz", training.train_ask_model(chances, {}, shipped()))

    weights = dict(read_weights(tmp_path / "asks.npz"))
    served = AskModel(weights).odds(unseen)
    assert served[0] > 0 > served[1]
    rows = {word: row for row, word in enumerate(words_of(weights))}
    network = training.AskNetwork(torch.tensor(weights["embedding.weight"])).eval()
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    learned = network(*training.padded(rows_of(unseen, rows))).detach().numpy()
    assert np.allclose(served, learned, atol=1e-4)
