"""After an upgrade, a personal model has to beat the new shipped one before it serves again."""

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.learning import shelf
from iqe.daemon.store import open_store
from iqe.daemon.terminal import notify


def gate_again(home: Home) -> None:
    if not (name := shelf.awaiting_gate(home)):
        return
    from iqe.core.models.served import ServedModel
    from iqe.core.training.examples import Share
    from iqe.core.training.gate import TOO_FEW_THREADS, Trial
    from iqe.daemon.learning.material import newest_shares

    base = ServedModel(shelf.read_model(home, shelf.BASE))
    try:
        personal = ServedModel(shelf.read_model(home, name))
    except IqeError as error:
        notify(f"Error: {error}")
        shelf.settle(home, name, "its file cannot be used")
        return
    with open_store(home) as store:
        reserved = newest_shares(store)[Share.RESERVED]
    objection: str | None = TOO_FEW_THREADS
    if reserved:
        objection = Trial(reserved, base.vocabulary).judge(personal, base, base).objection
    shelf.settle(home, name, objection)
    if objection:
        notify(f"The new shipped model serves in place of {name}: {objection}. Run `train` again.")
