"""The libraries that a plain installation lacks."""

from collections.abc import Iterator
from contextlib import contextmanager

from iqe.core.errors import IqeError


@contextmanager
def research_libraries() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise IqeError(
            f"The papers' models need {error.name}. Install it: pip install 'iqe-daemon[train]'"
        ) from error
