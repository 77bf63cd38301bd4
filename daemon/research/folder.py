"""An experiment's output folder. Whatever is in it is finished, and is never made a second time."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from iqe.core.errors import IqeError
from iqe.core.models.ranker import Pick, Post
from iqe.core.research.checkpoint import Checkpoint
from iqe.core.research.corpus import Corpus
from iqe.core.research.ground import Ground
from iqe.core.research.rankers import Extracting, Neural, Scoring, load_ranker
from iqe.core.research.settings import Settings
from iqe.core.research.tables import Orders
from iqe.core.research.training import OVERALL, Training, tensors_of
from iqe.daemon.learning.atomic import write_atomically
from iqe.daemon.research.added import SUFFIX
from iqe.daemon.terminal import notify

FORMAT = 1
EXPLAINED_PICKS = 5

RankMany = Callable[[list[Post]], Sequence[Sequence[Pick]]]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.histories: dict[str, Any] = {}

    @contextmanager
    def held(self) -> Iterator[None]:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)  # It will hold mail.
        try:
            lock = FileLock(self.path / "experiment.lock").acquire(blocking=False)
        except Timeout:
            raise IqeError(f"An experiment is running in {self.path}. Wait for it.") from None
        with lock:
            yield

    def claim(self, plan: Mapping[str, Any]) -> None:
        """Refuse to mix the work of two experiments."""
        wanted = json.loads(json.dumps({"format": FORMAT, **plan}))
        found = self.remember("experiment.json", lambda: wanted)
        if changed := [name for name in wanted if found.get(name) != wanted[name]]:
            raise IqeError(
                f"{self.path} holds an experiment that differs in: {', '.join(changed)}. "
                "Repeat its command to resume it, or name another --output."
            )

    def write(self, name: str, data: bytes) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / name, data)

    def remember(self, name: str, make: Callable[[], Any]) -> Any:
        if not (self.path / name).exists():
            self.write(name, json.dumps(make(), indent=1).encode())
        with self._reading(name) as data:
            return json.loads(data)

    def ground(self, texts: Sequence[Sequence[str]], settings: Settings) -> Ground:
        name = f"work/words-{settings.tagger}.zip"
        if not (self.path / name).exists():
            notify("Learning the vocabulary and its skip-gram vectors")
            self.write(name, Ground.lay(texts, settings).save().to_bytes())
        return Ground.restore(self._checkpoint(name))

    def train(self, run: str, begin: Callable[[], tuple[Neural[Any, Any], Training]]) -> None:
        """Finish a run, and write the checkpoint that each way of choosing prefers."""
        state = f"work/{run}.zip"

        def finish() -> dict[str, Any]:
            model, training = begin()
            if (self.path / state).exists():
                training.restore(self._checkpoint(state))
            while not training.finished:
                training.advance()
                self.write(state, training.save().to_bytes())
                last = training.history[-1]
                notify(f"{run}: epoch {last['epoch']}, loss {last['loss']:.3f}")
            for chooser, weights in training.best.items():
                model.network.load_state_dict(tensors_of(weights))
                self.write(_checkpoint_name(run, chooser), model.checkpoint().to_bytes())
            chosen = {chooser: training.best_epoch(chooser) for chooser in training.best}
            return {"chosen_epochs": chosen, "epochs": training.history}

        self.histories[run] = self.remember(f"runs/{run}.json", finish)
        (self.path / state).unlink(missing_ok=True)

    def model(self, run: str, chooser: str = OVERALL) -> Extracting | Scoring:
        path = self.path / _checkpoint_name(run, chooser)
        if not path.exists():
            raise IqeError(f"{path} is gone. Delete runs/{run}.json beside it to train it again.")
        return load_ranker(path.read_bytes(), path)

    def picks(self, corpus: Corpus, run: str, rank: RankMany) -> Orders:
        name = f"picks/{corpus.name}/{run}.jsonl"
        if not (self.path / name).exists():
            rankings = rank([document.post for document in corpus.documents])
            lines = (
                json.dumps({"id": document.id, **_explained(picks)}) + "\n"
                for document, picks in zip(corpus.documents, rankings, strict=True)
            )
            self.write(name, "".join(lines).encode())
        with self._reading(name) as data:
            lines_read = zip(corpus.documents, data.splitlines(), strict=True)
            return [json.loads(line)["order"] for _, line in lines_read]

    def _checkpoint(self, name: str) -> Checkpoint:
        with self._reading(name) as data:
            return Checkpoint.from_bytes(data, name)

    @contextmanager
    def _reading(self, name: str) -> Iterator[bytes]:
        try:
            yield (self.path / name).read_bytes()
        except (IqeError, KeyError, ValueError) as error:
            raise IqeError(f"{self.path / name} is damaged. Delete it and run again.") from error


def _checkpoint_name(run: str, chooser: str) -> str:
    return f"checkpoints/{run}{'' if chooser == OVERALL else f'-{chooser}'}{SUFFIX}"


def _explained(picks: Sequence[Pick]) -> dict[str, Any]:
    terms = [{k: round(v, 4) for k, v in pick.terms.items()} for pick in picks[:EXPLAINED_PICKS]]
    return {"order": [pick.index for pick in picks], "terms": terms}
