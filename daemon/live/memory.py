"""Keep a long-lived process small. glibc holds on to what was freed, for each thread apart."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
