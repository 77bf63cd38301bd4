"""Keep numpy to one thread in the processes that answer the add-on."""

import os


def use_one_thread() -> None:
    """Call this before numpy is imported. On small matrices, more threads only wait."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
