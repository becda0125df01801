"""How glibc treats the scratch memory that a compiled step takes and frees on a CPU."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -3, -4, -8  # From malloc.h.
_DEFAULT_MMAP_MAX, _LARGE = 65536, 32 << 20


def keep_freed_memory() -> None:
    """Reuses it, since mapping and faulting it in anew would slow a small step."""
    _set({_TRIM_THRESHOLD: 2**31 - 1, _MMAP_MAX: 0, _ARENA_MAX: 1})


def return_large_blocks() -> None:
    """For steps that take gigabytes: a kept block gets split, and the next step takes another."""
    _set({_MMAP_MAX: _DEFAULT_MMAP_MAX, _MMAP_THRESHOLD: _LARGE})
    if _glibc():
        ctypes.CDLL(None).malloc_trim(0)  # What the compiler has left behind.


def _set(options: dict[int, int]) -> None:
    if _glibc():
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)


def _glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"
