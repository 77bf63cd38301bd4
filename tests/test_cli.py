import re
import subprocess
import sys
import time
from pathlib import Path

import click
import pytest

from iqe.cli import main
from iqe.daemon.demo import SAMPLE
from iqe.daemon.store import open_store
from iqe.daemon.workers import LARGE_ITEMS
from support.mailboxes import ROOF, json_lines, mail, only_error, roof_post, roof_reply, write_mbox

MANUAL = (Path(__file__).parents[1] / "docs/commands.md").read_text("utf-8")


def commands(group=main, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}", command


@pytest.fixture
def thread(tmp_path):
    return write_mbox(tmp_path / "thread", [roof_post(), roof_reply()])


def test_the_manual_has_a_section_for_each_command_and_no_other():
    assert sorted(re.findall(r"^### `(.+)`$", MANUAL, re.MULTILINE)) == sorted(dict(commands()))


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=list(dict(commands())))
def test_a_commands_usage_in_the_manual_shows_exactly_its_options(name, command):
    usage = re.search(rf"^### `{name}`\n+```\n(.*?)```", MANUAL, re.MULTILINE | re.DOTALL)[1]
    options = [param for param in command.params if isinstance(param, click.Option)]

    assert command.help
    assert all(option.help for option in options)
    shown = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", usage))
    assert shown == {option.opts[0] for option in options} - {"--home"}


def test_the_demo_summarizes_its_sample_and_keeps_nothing(cli, home):
    output = cli("demo").stdout
    assert "25 messages" in output
    assert output.count("•") > 20
    assert not home.path.exists()


def test_summarize_prints_a_line_a_message_and_stores_nothing(cli, home, thread):
    post, reply = json_lines(cli("summarize", "--json", thread))

    assert post["message_id"] == "post@example.org"
    assert post["reason"] is None
    assert sorted(sentence["rank"] for sentence in post["sentences"]) == [1, 2]
    assert (reply["sentences"], reply["reason"]) == ([], "too short")
    assert not home.path.exists()


def test_an_explicit_count_summarizes_any_message(cli, thread):
    rows = json_lines(cli("summarize", "--json", "-n", 3, "-", input=thread.read_bytes()))
    assert [len(row["sentences"]) for row in rows] == [3, 1]


def test_show_prints_what_summarize_does(cli, thread):
    cli("import", thread)
    expected = json_lines(cli("summarize", "--json", thread))[:1]

    assert json_lines(cli("show", "--json", "<post@example.org>")) == expected
    assert "too short" in cli("show", "reply@example.org").stdout
    assert "run `sync`" in only_error(cli("show", "absent@example.org", status=1))


def test_status_counts(cli, thread):
    cli("import", thread)
    (status,) = json_lines(cli("status", "--json"))
    expected = {"messages": 2, "summaries": 1, "pairs": 1, "quotes": 1, "stale": 0}

    assert {name: status[name] for name in expected} == expected
    assert status["model"] == json_lines(cli("summarize", "--json", thread))[0]["model"]


def test_inspect_lists_own_prose_or_colours_each_line_by_its_zone(cli, thread):
    post, _ = json_lines(cli("inspect", "--json", thread))
    assert post["sentences"] == [{"text": text} for text in ROOF]

    coloured = cli("inspect", thread, color=True).stdout
    assert click.style(f"      quote │ > {ROOF[3]}", fg="blue") in coloured
    assert click.style("      prose │ Patch it, since we move next year.", fg="green") in coloured
    assert "\x1b" not in cli("inspect", thread).stdout


def test_a_bad_file_gets_one_line_and_the_rest_go_on(cli, thread, tmp_path):
    result = cli("inspect", "--json", tmp_path, thread, status=1)
    assert "is a folder" in only_error(result)
    assert len(json_lines(result)) == 2


@pytest.mark.parametrize("command", [["inspect"], ["summarize", "-n", 1], ["inspect", "--json"]])
def test_mail_cannot_put_escape_codes_on_a_terminal(cli, tmp_path, command):
    code = "\x1b]0;title\x07\x9b2J\u202e"
    raw = mail("idXX", "Please XX read this.", subject="On XX").replace(b"XX", code.encode())
    result = cli(*command, "-", tmp_path / code, input=raw, color=True, status=1)

    assert "read this" in result.stdout
    assert not re.search("[\x07\x1b\x9b\u202e]", re.sub(r"\x1b\[\d+m", "", result.output))


@pytest.fixture(params=["WEST+5", "EAST-1"])
def _away_from_utc(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("_away_from_utc")
@pytest.mark.parametrize("command", ["summarize", "inspect"])
def test_a_date_at_the_edge_of_the_calendar_stops_nothing(cli, tmp_path, command):
    dates = (b"0001-01-01T00:00:00", b"Fri, 31 Dec 9999 23:59:59 +0000")
    odd = [re.sub(rb"(?<=Date: )[^\r]+", date, mail("odd")) for date in dates]

    output = cli(command, write_mbox(tmp_path / "mbox", [*odd, mail("last")])).stdout

    assert "last@example.org" in output


def test_home_goes_before_or_after_the_command(cli, tmp_path, home):
    option = ["--home", tmp_path / "elsewhere"]
    cli(*option, "account", "add", "one", "--path", SAMPLE)
    cli("account", *option, "add", "two", "--path", SAMPLE)

    assert cli("account", "list", *option).stdout == f"one: {SAMPLE}\ntwo: {SAMPLE}\n"
    assert not home.path.exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("account add taken --path .", "--replace"),
        ("account add a", "--host and --user"),
        ("account add a --host 127.0.0.1", "Add --user"),
        ("account add a --host mail.example.org --user u --security none", "unencrypted"),
        ("account add a --path . --since 01/02/2025", "YYYY-MM-DD"),
        ("account remove absent", "account list"),
        ("sync absent", "account list"),
        ("summarize -n 0 -", "summarize --help"),
        ("--nonsense", "--help"),
        ("status --home thread", "Choose another with --home"),
        ("status --home ~no-such-user/mail", "Write it in full"),
        ("setup --profile ~no-such-user/mail", "Write it in full"),
        ("account add caf\udce9 --path .", "not valid text"),
        ("forget caf\udce9@example.org", "Nothing was erased"),
        ("forget --from caf\udce9@example.org", "not one mail address"),
    ],
)
def test_a_wrong_command_gets_one_line_of_advice(cli, thread, monkeypatch, arguments, advice):
    monkeypatch.chdir(thread.parent)
    cli("account", "add", "taken", "--path", ".")
    result = click.testing.CliRunner().invoke(main, arguments)

    assert result.exit_code
    assert advice in only_error(result)


def test_a_large_mbox_keeps_its_order_and_needs_no_torch(tmp_path):
    names = [f"m{number}" for number in range(LARGE_ITEMS + 100)]
    mbox = write_mbox(tmp_path / "mbox", map(mail, names))
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")

    def run(*arguments):
        command = [sys.executable, "-c", "from iqe.cli import main; main()", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    rows = json_lines(run("summarize", "--json", mbox))
    assert [row["message_id"] for row in rows] == [f"{name}@example.org" for name in names]
    assert all(row["sentences"] for row in rows)
    assert f"{len(names)} new" in run("import", mbox).stdout


def test_an_address_is_taken_as_mail_clients_copy_it(cli, home, thread):
    cli("import", "--address", '"Lind, Ada" <Ada@example.org>', thread)

    with open_store(home) as store:
        assert store.accounts.own_addresses() == {"ada@example.org"}
    assert "not one mail address" in only_error(cli("import", "--address", "ada", thread, status=1))


@pytest.mark.parametrize("host", ["localhost:143", "imaps://localhost", "ada@localhost"])
def test_a_host_with_more_than_its_name_is_refused(cli, host):
    result = cli("account", "add", "work", "--host", host, "--user", "ada", status=1)

    assert "--port" in only_error(result)
