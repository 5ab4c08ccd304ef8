"""True progress on the dashboard: Dask counts a task as done only while someone holds its future."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Future

_SECONDS_BETWEEN_LOOKS = 0.25


@contextmanager
def counting_as_done(most: int) -> Iterator[Callable[[Future[Any]], None]]:
    """Yields a function that holds a finished future, among the latest `most`."""
    held: deque[Future[Any]] = deque(maxlen=most)
    ended = threading.Event()

    def let_go_of_lost() -> None:
        # Dask would compute again what a dead worker held, although its work is safely stored.
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            for future in held.copy():
                if future.status != "finished":
                    future.release()

    watcher = threading.Thread(target=let_go_of_lost, name="paraph-progress", daemon=True)
    watcher.start()
    try:
        yield held.append
    finally:
        ended.set()
        watcher.join()
        for future in held:
            future.release()
