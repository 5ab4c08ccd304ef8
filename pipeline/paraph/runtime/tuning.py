"""Settings for a process that works through image after image on one core."""

import ctypes
import gc
import platform
from functools import cache

import cv2

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def tune_process() -> None:
    cv2.setNumThreads(1)
    gc.freeze()  # a full collection would walk through every imported library
    if platform.libc_ver()[0] == "glibc":
        # Dask tells glibc to hand freed memory back at once. Faulting each page-sized array in afresh then
        # costs more than decoding it.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
