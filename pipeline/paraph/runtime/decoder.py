"""Decoding in a process of its own, so that an image which crashes or hangs it costs only itself."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple

from paraph.archive.fetch import fetch
from paraph.archive.items import Item
from paraph.archive.limits import MEGABYTE
from paraph.errors import ParaphError, Unreadable
from paraph.examination import Examination, examine, sha256
from paraph.options import Search
from paraph.runtime.tuning import tune_process
from paraph.store.store import Store
from paraph.store.tables import ItemRow
from paraph.types import Box

_DECODE_SECONDS = 60
#: Waking another process costs a tenth of an image, so several go at a time.
_IMAGES_AT_ONCE, _BYTES_AT_ONCE = 16, 8 * MEGABYTE

_of_thread = threading.local()


class _Image(NamedTuple):
    data: bytes | Unreadable
    page: int | None
    box: Box | None
    search: Search
    seeks_pair: bool


def examine_items(
    store: Store, rows: Sequence[ItemRow], seeks_pair: Callable[[Item], bool] = lambda _: False
) -> Iterator[Examination]:
    """What is on each item's image, in order."""
    group: list[_Image] = []
    size = 0
    for row, data in zip(rows, fetch([row.item for row in rows], store.scratch), strict=True):
        group.append(_Image(data, row.item.page, row.item.box, row.search, seeks_pair(row.item)))
        size += len(data) if isinstance(data, bytes) else 0
        if len(group) == _IMAGES_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield from _examine_all(group)
            group, size = [], 0
    yield from _examine_all(group)


class _Died(Exception):
    """The decoder `crashes` or `hangs` on one of the images that it was given."""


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


def _examine_all(requests: list[_Image]) -> list[Examination]:
    with suppress(_Died):
        return _ask_decoder(requests)
    # A second try alone finds the culprit, and clears an image that was only there at a bad moment.
    return list(map(_examine_alone, requests))


def _examine_alone(request: _Image) -> Examination:
    try:
        return _ask_decoder([request])[0]
    except _Died as fault:
        digest = sha256(request.data) if isinstance(request.data, bytes) else None
        return Examination.unreadable(Unreadable(f"The image {fault} its decoder."), digest)


def _ask_decoder(requests: list[_Image]) -> list[Examination]:
    if not requests:
        return []
    decoder = _of_thread.decoder = getattr(_of_thread, "decoder", None) or _Decoder()
    try:
        decoder.pipe.send(requests)
        seen: list[Examination] = decoder.pipe.recv()
        return seen
    except (EOFError, ConnectionError):
        _of_thread.decoder = None
        decoder.pipe.close()
        raise _Died("hangs" if decoder.process.wait() == -signal.SIGALRM else "crashes") from None


def _serve(pipe: Connection) -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    seconds = int(os.environ.get("PARAPH_DECODE_SECONDS", _DECODE_SECONDS))
    pipe.send("ready")
    while True:
        pipe.send([_examine(request, seconds) for request in pipe.recv()])


def _examine(request: _Image, seconds: int) -> Examination:
    data, page, box, search, seeks_pair = request
    if isinstance(data, Unreadable):
        return Examination.unreadable(data)
    signal.alarm(seconds)  # unhandled, it ends the process even inside a C library
    try:
        return examine(data, page, box, search, seeks_pair)
    except Exception as error:
        cause = Unreadable(f"The image could not be examined: {error!r}.", passing=True)
        return Examination.unreadable(cause, sha256(data))
    finally:
        signal.alarm(0)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the worker has gone
        _serve(Connection(int(sys.argv[1])))
