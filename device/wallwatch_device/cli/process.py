"""Tunes the process for work on frames."""

import atexit
import ctypes
import gc
import os
import sys


def save_cpu() -> None:
    """Settings for the whole process, and so not the library's to make. Call it before numpy is imported."""
    # These pools of threads spin, and cost more than they save.
    for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    # glibc hands each freed frame back to the kernel. Faulting the next one in costs more than converting it.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold, arena_max = -1, -3, -8
        mallopt(trim_threshold, 64 << 20)
        mallopt(mmap_threshold, 32 << 20)
        mallopt(arena_max, 1)  # or each thread would keep that much for itself
    # Python would free every loaded module's objects one by one, just before the kernel frees them all.
    atexit.register(gc.freeze)
