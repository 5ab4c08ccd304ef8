"""Keeps Dask's profiler from freezing a process on Python 3.11.

It samples `sys._current_frames`, which holds the interpreter's thread lock while it allocates. If that starts
a garbage collection while another thread begins or ends, as Zarr's and Arrow's often do, neither goes on:
https://github.com/python/cpython/issues/106883
"""

import gc
import sys
import threading
from functools import cache
from types import FrameType


@cache
def prevent_deadlock() -> None:
    sample, turn = sys._current_frames, threading.RLock()

    def sample_without_collecting() -> dict[int, FrameType]:
        with turn:
            was_enabled = gc.isenabled()
            gc.disable()
            try:
                return sample()
            finally:
                if was_enabled:
                    gc.enable()

    if sys.version_info < (3, 12):
        sys._current_frames = sample_without_collecting
