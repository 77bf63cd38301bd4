import re
from pathlib import Path

import keyring
import pytest

from iqe.daemon.store import open_store
from iqe.daemon.thunderbird.pairing import Pairing
from support.dovecot import PASSWORD
from support.mailboxes import mail, only_error, stored_names, write_mbox

LOCAL = {"type": "none", "name": "Local Folders", "directory-rel": "[ProfD]Mail/Local"}


def served_by(dovecot):
    server = {"hostname": dovecot.host, "port": dovecot.port, "userName": dovecot.user}
    return server | {"type": "imap", "name": "Work", "directory-rel": "[ProfD]ImapMail/work"}


def answers(*lines):
    return "".join(f"{line}\n" for line in lines)


def accounts(home):
    with open_store(home) as store:
        return store.accounts.all()


@pytest.fixture
def secrets(monkeypatch):
    kept = {}
    monkeypatch.setattr(keyring, "get_password", lambda _, name: kept.get(name))
    monkeypatch.setattr(keyring, "set_password", lambda _, name, text: kept.update({name: text}))
    monkeypatch.setattr(keyring, "delete_password", lambda _, name: kept.pop(name, None))
    return kept


def test_with_no_terminal_it_lists_the_accounts_and_asks_nothing(cli, desktop, home):
    desktop.profile(LOCAL)

    output = cli("setup").stdout

    assert "1. Local Folders (local)" in output
    assert Path(re.search(r"/.*\.xpi", output)[0]).is_file()
    assert home.settings.is_file()
    assert (accounts(home), desktop.calls(), Pairing(home).wanted()) == ([], [], False)


def test_it_works_before_thunderbird_has_ever_run(cli, tmp_path):
    assert "Install Add-on From File" in cli("setup").stdout
    assert "has no prefs.js" in only_error(cli("setup", "--profile", tmp_path, status=1))


def test_choosing_no_account_needs_no_password_and_no_service(cli, desktop, home):
    desktop.profile(LOCAL)
    cli("setup", "--ask", input="\n")
    assert (accounts(home), desktop.calls()) == ([], [])


def test_the_chosen_accounts_and_folders_are_followed(cli, desktop, home, dovecot, secrets):
    dovecot.append(mail("inbox"))
    dovecot.append(mail("wanted"), folder="Clients")
    profile = desktop.profile(served_by(dovecot), LOCAL)
    for name in ("Archive", "Trash"):
        write_mbox(profile / "Mail/Local" / name, [mail(name.lower())])
    typed = answers("3", "1 - 2", "wrong", "y", PASSWORD, "2", "", "")

    result = cli("setup", "--ask", input=typed)
    cli("sync")

    assert "not among the numbers from 1 to 2" in result.output
    assert "refused the login" in result.stderr
    assert "1. INBOX\n   2. Clients\n" in result.stdout
    assert "\ufffd" not in result.output
    assert PASSWORD not in result.output
    assert list(secrets.values()) == [PASSWORD]
    assert stored_names(home) == ["archive", "wanted"]
    assert "restart" in desktop.calls()[-1]
    assert cli("setup").stdout.count("is followed already") == 2


def test_with_no_keyring_a_command_or_thunderbirds_copy_will_do(cli, desktop, home, dovecot):
    profile = desktop.profile(served_by(dovecot), served_by(dovecot))
    write_mbox(profile / "ImapMail/work/INBOX", [mail("copy")])

    result = cli("setup", "--ask", input=answers("all", f"echo {PASSWORD}", "", "y", "n"))

    assert "waits for `iqe-daemon sync`" in result.stdout
    by_command, by_copy = accounts(home)
    assert (by_command.name, by_command.password_command) == ("Work", f"echo {PASSWORD}")
    assert (by_copy.name, by_copy.path) == ("Work 2", str(profile / "ImapMail/work"))
    assert desktop.calls() == []


@pytest.mark.parametrize("box", [".var/app/org.mozilla.Thunderbird", "snap/thunderbird/common"])
def test_a_sandbox_gets_the_service_a_code_and_an_xpi_within_reach(cli, desktop, home, box):
    desktop.profile(LOCAL, root=f"{box}/.thunderbird")

    output = cli("setup").stdout

    assert Path(re.search(r"/.*\.xpi", output)[0]) == desktop.folder / box / "iqe-daemon.xpi"
    assert (desktop.folder / box / "iqe-daemon.xpi").is_file()
    assert "restart" in desktop.calls()[-1]
    assert Pairing(home).redeem(re.search(r"\d+(-\w{4})+", output)[0])


def test_with_no_service_manager_a_sandbox_still_gets_its_code(cli, desktop, home):
    desktop.stand_in("systemctl", "exit 1")

    result = cli("setup", "--sandboxed")

    assert "`iqe-daemon run`" in only_error(result)
    assert str(Pairing(home).port()) in result.stdout
