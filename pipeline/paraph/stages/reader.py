"""Decoding in a process of its own, so that an image which crashes or hangs it costs only itself."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from paraph.archive.fetch import fetch
from paraph.archive.items import Item
from paraph.errors import ParaphError, Unreadable
from paraph.judging.sighting import Search, Sighting, sight
from paraph.stages.tuning import tune_process

_DECODE_SECONDS = 60
_TRIES = 2

_of_thread = threading.local()


def sightings(items: Sequence[Item], searches: Iterable[Search]) -> Iterator[Sighting]:
    """What is on each item's image, in order."""
    for item, search, data in zip(items, searches, fetch(items), strict=True):
        yield Sighting.unreadable(data) if isinstance(data, Unreadable) else _sight(item, data, search)


class _Decoder:
    def __init__(self) -> None:
        # `multiprocessing` cannot start children from a Dask worker, but its pipes work.
        self.pipe, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            self.process = subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL)
        try:
            self.pipe.recv()
        except EOFError:
            raise ParaphError(f"The decoder did not start: exit status {self.process.wait()}.") from None


def _sight(item: Item, data: bytes, search: Search) -> Sighting:
    # The second try is alone in a fresh process, which clears an image that was only there at a bad moment.
    for _ in range(_TRIES):
        decoder = _of_thread.decoder = getattr(_of_thread, "decoder", None) or _Decoder()
        try:
            decoder.pipe.send((data, item.page, item.box, search))
            seen: Sighting = decoder.pipe.recv()
            return seen
        except (EOFError, ConnectionError):
            _of_thread.decoder = None
            decoder.pipe.close()
            status = decoder.process.wait()
    fault = "hangs" if status == -signal.SIGALRM else "crashes"
    return Sighting.unreadable(Unreadable(f"The image {fault} its decoder."), data)


def _serve(pipe: Connection) -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    seconds = int(os.environ.get("PARAPH_DECODE_SECONDS", _DECODE_SECONDS))
    pipe.send("ready")
    while True:
        request = pipe.recv()
        signal.alarm(seconds)  # unhandled, it ends the process even inside a C library
        try:
            seen = sight(*request)
        except Exception as error:
            seen = Sighting.unreadable(
                Unreadable(f"The image could not be examined: {error!r}.", True), request[0]
            )
        signal.alarm(0)
        pipe.send(seen)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the worker has gone
        _serve(Connection(int(sys.argv[1])))
