import keyring
import pytest

from support.mailboxes import mail, only_error, stored_names


@pytest.fixture
def secrets(monkeypatch):
    """A keyring in memory."""
    held = {}
    monkeypatch.setattr(keyring, "get_password", lambda *entry: held.get(entry))
    monkeypatch.setattr(keyring, "set_password", lambda *call: held.update({call[:2]: call[2]}))
    monkeypatch.setattr(keyring, "delete_password", lambda *entry: held.pop(entry))
    return held


def add(cli, dovecot, **options):
    without_command = dovecot.account_options()[:-2]
    return cli("account", "add", "work", *without_command, input=dovecot.password, **options)


def test_a_typed_password_lives_in_the_keyring_alone(cli, home, dovecot, secrets):
    dovecot.append(mail("a"))
    add(cli, dovecot)
    cli("sync")

    assert stored_names(home) == ["a"]
    assert list(secrets.values()) == [dovecot.password]
    assert dovecot.password.encode() not in home.database.read_bytes()
    cli("account", "remove", "work")
    assert secrets == {}


def test_a_password_gone_from_the_keyring_gets_advice(cli, dovecot, secrets):
    add(cli, dovecot)
    secrets.clear()
    assert "--replace" in only_error(cli("sync", status=1))


def test_without_a_keyring_the_account_is_not_added(cli, dovecot):
    assert "--password-command" in only_error(add(cli, dovecot, status=1))
    assert cli("account", "list").stdout == ""


def test_a_password_that_a_locked_keyring_keeps_is_told_of(cli, secrets, monkeypatch):
    def refuse(*_):
        raise keyring.errors.KeyringLocked

    for name in ("work", "play"):
        cli("account", "add", name, "--host", "127.0.0.1", "--user", "ada", input="secret")
    assert "keyring" not in cli("account", "remove", "play").output
    monkeypatch.setattr(keyring, "delete_password", refuse)

    assert "work:ada@127.0.0.1" in cli("account", "remove", "work").stderr


def test_a_replaced_account_leaves_no_old_password(cli, secrets):
    for host in ("localhost", "127.0.0.1", "127.0.0.1"):
        cli("account", "add", "work", "--host", host, "--user", "ada", "--replace", input="secret")
        assert list(secrets) == [("iqe-daemon", f"work:ada@{host}")]

    cli("account", "add", "work", "--path", ".", "--replace")
    assert secrets == {}
