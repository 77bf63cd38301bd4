import pytest

from iqe.daemon.live import follower, supervisor


@pytest.fixture
def start_daemon(home, monkeypatch):
    """Run the daemon's threads in this process, with short waits. Takes lines of settings.

    Polls and sweeps are further off than any test's patience, unless a test brings them near.
    """
    monkeypatch.setattr(supervisor, "TICK_SECONDS", 0.03)
    monkeypatch.setattr(supervisor, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(follower, "PASSING_WAITS", (0.05,))
    monkeypatch.setattr(follower, "MENDED_LOOK_SECONDS", 0.05)
    started = []

    def start(**settings):
        chosen = {"poll_seconds": 1000, "train_automatically": "false"} | settings
        home.create()
        home.settings.write_text("".join(f"{name} = {value}\n" for name, value in chosen.items()))
        started.append(supervisor.Supervisor(home))
        started[-1].start()
        return started[-1]

    yield start
    for running in started:
        running.stop()
