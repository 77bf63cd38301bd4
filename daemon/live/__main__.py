"""What a service starts: `python -m iqe.daemon.live HOME`. Installed services rely on this form."""

import os
import sys
from pathlib import Path

from iqe.core.errors import IqeError
from iqe.daemon.home import Home
from iqe.daemon.live.daemon import run

if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stderr is None:  # As under pythonw.exe; libraries take it for granted.
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    try:
        run(Home(Path(sys.argv[1])), wait=True)
    except IqeError as error:
        sys.exit(f"Error: {error}")
