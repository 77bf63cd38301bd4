import pytest
from click.testing import CliRunner

from iqe.cli import main
from iqe.daemon.home import Home
from support.dovecot import Dovecot


@pytest.fixture(autouse=True)
def _keep_off_the_users_state(tmp_path, monkeypatch):
    monkeypatch.setenv("IQE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")


@pytest.fixture
def home(tmp_path):
    """The home that commands use in this test. It does not exist yet."""
    return Home(tmp_path / "home")


@pytest.fixture
def cli():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, map(str, arguments), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def load(cli, tmp_path):
    """Import these messages."""
    from support.mailboxes import write_mbox

    return lambda *messages, options=(): cli(
        "import", write_mbox(tmp_path / "imported", messages), *options
    )


@pytest.fixture
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def bridge(home):
    from support.bridge import Caller

    caller = Caller(home)
    yield caller
    caller.desk.close()
