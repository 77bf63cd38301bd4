import gzip
import json
import shutil

import pytest
import torch
from click.testing import CliRunner
from filelock import FileLock

from iqe.cli import main
from iqe.core.models.hierarchy import TERMS
from iqe.core.research.settings import SCORED_MODELS
from iqe.core.research.training import Training
from iqe.daemon.research.corpora import find_sources, read_corpus
from support.corpora import replied, summarized, write_lines
from support.letters import letter
from support.mailboxes import json_lines
from support.planted import planted_mbox

SHARED = "embedding = 8\nwidth = 8\nskipgram_epochs = 1\nepochs = 2\n"
CONFIG = (
    f"[iqe]\n{SHARED}predictor_epochs = 1\nfewest_post_words = 0\nfewest_reply_words = 0\n"
    f"[classify-or-select]\n{SHARED}ablations = ['shuffled', 'no-position']\n"
)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("corpora")
    planted_mbox(folder / "list.mbox", 30)
    write_lines(folder / "forum.jsonl", replied(30))
    for seed, name in enumerate(["news", "east", "west"], 1):
        write_lines(folder / f"{name}.jsonl", summarized(30 if name == "news" else 8, seed))
    (folder / "tiny.toml").write_text(CONFIG)
    return folder


def iqe_command(files, output):
    return [
        *("experiment", "--config", files / "tiny.toml", "--output", output),
        *("--train", files / "list.mbox@0-60", "--train", files / "forum.jsonl"),
        *("--test", files / "??st.jsonl", "--test", files / "list.mbox@60-100"),
    ]


def scored_command(files, output):
    return [
        *("experiment", "--config", files / "tiny.toml", "--output", output),
        *("--train", files / "news.jsonl@0-80", "--validation", files / "news.jsonl@80-100"),
        *("--test", files / "east.jsonl", "--test", files / "west.jsonl"),
    ]


def finished(command, files):
    output = files / command.__name__
    result = CliRunner().invoke(main, map(str, command(files, output)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert result.stdout == (output / "tables.md").read_text("utf-8")
    return output


@pytest.fixture(scope="module")
def iqe(files):
    return finished(iqe_command, files)


@pytest.fixture(scope="module")
def scored(files):
    return finished(scored_command, files)


def report(output):
    return json.loads((output / "results.json").read_text())


def refusal(cli, *arguments):
    line = cli(*arguments, status=1).stderr.splitlines()[-1]
    assert line.startswith("Error: ")
    return line


def test_mail_and_replies_give_the_iqe_papers_tables(iqe):
    tables = report(iqe)["tables"]

    assert set(tables["rouge/east"]["rows"]) == {
        *("lead", "textrank", "lexrank", "random", "klsum", "klsum-smoothed", "pacsum", "longest"),
        *("iqe-textrank", "iqe", "iqe-reranked"),
    }
    assert list(tables["ablations/west"]["rows"]) == ["iqe", "iqe-no-masking", "iqe-no-pretraining"]
    assert tables["quotes"]["rows"]["posts"]["all"] == 12
    assert tables["pagerank"]["rows"]["east"]["difference"]["margin"] > 0
    assert "<svg" in (iqe / "plots/pagerank.svg").read_text("utf-8")


def test_each_summary_sets_epoch_is_chosen_by_the_other(iqe):
    run = report(iqe)["runs"]["iqe-no-pretraining-seed1"]
    marks = [epoch["marks"] for epoch in run["epochs"]]
    best = max(range(2), key=lambda epoch: marks[epoch]["for-east"])
    west = report(iqe)["tables"]["rouge/west"]["rows"]["iqe"]

    assert run["chosen_epochs"]["for-east"] == best + 1
    # The main run has one epoch to choose from, so the mark for east is its score on west.
    mark = report(iqe)["runs"]["iqe-seed1"]["epochs"][-1]["marks"]["for-east"]
    assert mark == pytest.approx(sum(cell["value"] for cell in west.values() if cell) / 9)


def test_a_summary_set_is_picked_by_its_own_checkpoint_and_no_other_set_is(
    cli, files, iqe, tmp_path
):
    output = shutil.copytree(iqe, tmp_path / "out")
    shutil.rmtree(output / "picks")
    shutil.copy(
        iqe / "checkpoints/iqe-no-pretraining-seed1-for-east.checkpoint",
        output / "checkpoints/iqe-seed1-for-east.checkpoint",
    )

    cli(*iqe_command(files, output))

    changed = [
        path.parent.name
        for path in iqe.glob("picks/*/iqe-seed1.jsonl")
        if (output / path.relative_to(iqe)).read_bytes() != path.read_bytes()
    ]
    assert changed == ["east"]


def test_summaries_give_the_tables_of_classify_or_select(scored):
    tables = report(scored)["tables"]
    picks = map(json.loads, (scored / "picks/east/selector-seed1.jsonl").read_text().splitlines())

    assert {"lead-3", "lreg", *SCORED_MODELS} < set(tables["recall/west"]["rows"])
    assert tables["recall/east"]["rows"]["greedy-labels"]["R-1, 75 bytes"]["value"] == 100
    assert {"selector-no-position", "shallow-selector-shuffled"} < set(tables["ablations"]["rows"])
    assert list(tables["weights"]["rows"]["selector-shuffled-seed1"]) == list(TERMS)
    assert [pick["id"] for pick in picks] == [f"document{number}" for number in range(8)]
    assert "harbour" in (scored / "plots/terms-classifier.svg").read_text("utf-8")


def test_an_interrupted_experiment_resumes_to_the_same_result(
    cli, home, files, iqe, tmp_path, monkeypatch
):
    advance, epochs = Training.advance, []

    def interrupted(training):
        epochs.append(len(training.history))
        if len(epochs) == 4:
            raise KeyboardInterrupt
        advance(training)

    monkeypatch.setattr(Training, "advance", interrupted)
    cli(*iqe_command(files, tmp_path / "out"), status=130)
    cli(*iqe_command(files, tmp_path / "out"))

    assert epochs == [0, 1, 0, 1, 1, 0, 1]
    for path in (iqe / "tables.md", *iqe.glob("checkpoints/*")):
        assert (tmp_path / "out" / path.relative_to(iqe)).read_bytes() == path.read_bytes()
    assert not home.path.exists()


def test_a_folder_takes_more_seeds_but_no_other_settings(cli, files, iqe, tmp_path):
    command = iqe_command(files, shutil.copytree(iqe, tmp_path / "out"))

    assert "seed 2" in cli(*command, "--seed", 1, "--seed", 2).stdout
    assert "differs in: vocabulary" in refusal(cli, *command, "--preset", "paper")


def test_two_experiments_cannot_share_a_folder(cli, files, tmp_path):
    with FileLock(tmp_path / "experiment.lock"):
        assert "is running" in refusal(cli, *iqe_command(files, tmp_path))


@pytest.mark.parametrize("command", [iqe_command, scored_command])
def test_the_published_settings_train(cli, files, tmp_path, command):
    config = tmp_path / "short.toml"
    config.write_text(
        "[iqe]\nepochs = 2\npredictor_epochs = 1\nskipgram_epochs = 0\nablations = []\n"
        "fewest_post_words = 0\nfewest_reply_words = 0\n"
        "[classify-or-select]\nepochs = 1\nskipgram_epochs = 0\nablations = []\n"
        "models = ['classifier']\n"
    )

    cli(*command(files, tmp_path / "out"), "--preset", "paper", "--config", config)

    assert report(tmp_path / "out")["settings"]["embedding"] == 100


@pytest.mark.parametrize("name", ["iqe", "iqe-textrank", *SCORED_MODELS])
def test_an_added_checkpoint_summarizes_by_its_name_and_never_serves(
    cli, iqe, scored, tmp_path, name
):
    kind = name.removesuffix("-textrank")
    checkpoint = (iqe if kind == "iqe" else scored) / f"checkpoints/{kind}-seed1.checkpoint"
    (mail := tmp_path / "mail.eml").write_bytes(bytes(letter("Move")))

    def summary(*options):
        return json_lines(cli("summarize", "--json", "-n", 2, *options, mail))[0]

    served = summary()
    cli("model", "add", checkpoint)

    chosen = summary("--model", name)
    assert chosen["model"] == summary("--model", checkpoint)["model"].replace(kind, name)
    assert len(chosen["sentences"]) == 2
    if kind != "iqe":
        assert list(chosen["sentences"][0]["terms"]) == [*TERMS, "bias"]
    assert summary() == served


def test_an_untrained_or_damaged_model_is_refused_with_the_remedy(cli, scored, tmp_path):
    (mail := tmp_path / "mail.eml").write_bytes(bytes(letter("Move")))
    whole = (scored / "checkpoints/selector-seed1.checkpoint").read_bytes()
    (damaged := tmp_path / "half.checkpoint").write_bytes(whole[: len(whole) // 2])

    assert "model add" in refusal(cli, "summarize", "--model", "selector", mail)
    assert "is damaged" in refusal(cli, "model", "add", damaged)
    compression = whole.rindex(b"PK\x01\x02") + 10
    damaged.write_bytes(whole[:compression] + b"\x4d" + whole[compression + 1 :])
    assert "is damaged" in refusal(cli, "model", "add", damaged)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("{broken", "is no JSON"),
        ("[1]", "is no JSON object"),
        ('{"body": "Hello."}', 'has none of "post"'),
        ('{"sentences": [1], "references": "A."}', '"sentences" that is neither'),
        ('{"post": ["A."], "reply": ["B."], "quoted": [1]}', "not sentence numbers"),
    ],
)
def test_a_bad_line_is_named_by_its_number(cli, files, tmp_path, line, complaint):
    (bad := tmp_path / "bad.jsonl").write_text(f"\n{line}\n")

    error = refusal(cli, *scored_command(files, tmp_path / "out"), "--test", bad)

    assert "Line 2 of" in error
    assert complaint in error


@pytest.mark.parametrize(
    ("corpora", "complaint"),
    [
        ("--train forum --train news --test east", "has both"),
        ("--train forum --test east", "Nothing can choose"),
        ("--train news --test east", "when to stop"),
        ("--train news --validation news --test east", "Too little is left"),
        ("--train news --validation east --test forum", "forum has replies"),
        ("--train list --validation east --test forum", "Nothing can be scored"),
        ("--train news --validation east --test absent", "does not exist"),
    ],
)
def test_corpora_that_do_not_fit_together_are_refused(cli, files, tmp_path, corpora, complaint):
    arguments = [a if a[0] == "-" else files / f"{a}.*" for a in corpora.split()]

    assert complaint in refusal(cli, "experiment", *arguments, "--output", tmp_path / "out")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\n\n").encode("cp1252"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_lines_are_read_however_they_were_saved(tmp_path, save):
    text = '{"text": "The café is shut. Go home.", "references": "Shut."}\n'
    (path := tmp_path / "saved").write_bytes(save(text * 2))

    documents = read_corpus(find_sources(str(path))[0], tmp_path).documents

    assert [document.sentences for document in documents] == [("The café is shut.", "Go home.")] * 2
