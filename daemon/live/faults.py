"""Any exception as one line that may be logged and shown."""

import sqlite3
import traceback
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.faults import PassingError


def as_problem(error: Exception) -> IqeError:
    if isinstance(error, IqeError):
        return error
    if isinstance(error, OSError | sqlite3.OperationalError):
        return PassingError(f"{error}. Check the path, its permissions and the free space.")
    # The exception's own text may quote mail.
    place = traceback.extract_tb(error.__traceback__)[-1]
    return PassingError(
        f"iqe-daemon failed with {type(error).__name__} at {Path(place.filename).name}:"
        f"{place.lineno}. If that goes on, report it."
    )
