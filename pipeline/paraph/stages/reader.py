"""Images are decoded in a process of their own, so that one which crashes or hangs a decoder costs only itself."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

import cv2

from paraph.archive.fetch import fetch
from paraph.archive.items import Item
from paraph.errors import ParaphError, Unreadable
from paraph.judging.sighting import Search, Sighting, sight
from paraph.patience import OUTAGE_SECONDS, is_outage

_DECODE_SECONDS = 60
_TRIES = 2
_SECONDS_BETWEEN_FETCHES = 2

_of_thread = threading.local()

logger = logging.getLogger(__name__)


def sightings(items: Sequence[Item], searches: Iterable[Search]) -> Iterator[Sighting]:
    """What is on each item's image, in order."""
    for item, search, data in zip(items, searches, _images(items), strict=True):
        yield Sighting.unreadable(data) if isinstance(data, Unreadable) else _sight(item, data, search)


def _images(items: Sequence[Item]) -> Iterator[bytes | Unreadable]:
    """As `fetch`, but an outage of the archive's server is waited out before it makes items unreadable."""
    done, deadline = 0, time.monotonic() + OUTAGE_SECONDS
    while done < len(items):
        for data in fetch(items[done:]):
            if isinstance(data, Unreadable) and is_outage(data) and time.monotonic() < deadline:
                logger.warning("The archive does not answer; trying again.")
                time.sleep(_SECONDS_BETWEEN_FETCHES)
                break
            done += 1
            yield data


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
    cv2.setNumThreads(1)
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
