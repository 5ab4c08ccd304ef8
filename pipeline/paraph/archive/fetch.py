"""The bytes of each item's image."""

import binascii
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from paraph.archive.folders.file_info import WEB, cause_of, listed_size
from paraph.archive.images.formats import is_image
from paraph.archive.items import Item
from paraph.archive.limits import MAX_FILE_BYTES, MEGABYTE
from paraph.errors import Unreadable
from paraph.places import Place
from paraph.prefetch import prefetched
from paraph.retries import http_status, is_outage, retried

#: Between two fronts in a cash letter lies a back. Reading through it costs less than another request.
_LARGEST_GAP = MEGABYTE // 4
_LARGEST_RANGE = 2 * MEGABYTE
_NO_SUCH_RANGE = 416

_Reader = Callable[[Place, int, int | None], bytes]


@dataclass(slots=True)
class _Request:
    """One read that serves neighbouring items: a range of a cash letter, or a whole file."""

    items: list[Item]
    start: int
    #: None for a whole file.
    end: int | None

    def take(self, other: "_Request") -> bool:
        """Serve the items of `other` too, if one read can."""
        mine, theirs = self.items[0], other.items[0]
        if mine.source != theirs.source or mine.problem or theirs.problem:
            return False
        if self.end is None or other.end is None:
            near = self.end == other.end
        else:
            near = 0 <= other.start - self.end <= _LARGEST_GAP and other.end - self.start <= _LARGEST_RANGE
        if near:
            self.items += other.items
            self.end = other.end
        return near

    def size(self) -> int:
        return (listed_size(self.items[0].file_version) or 0) if self.end is None else self.end - self.start


def fetch(items: Sequence[Item], room: Place | None = None) -> Iterator[bytes | Unreadable]:
    """Each item's image or why there is none, in order. Remote reads run ahead of the caller."""
    serve = partial(_serve, read_remote=_RemoteReader())
    for remote, requests in groupby(_requests(items), lambda one: "://" in one.items[0].source):
        for images in prefetched(serve, requests, _Request.size) if remote else map(serve, requests):
            yield from images


def _requests(items: Sequence[Item]) -> list[_Request]:
    requests: list[_Request] = []
    for item in items:
        start = item.offset or 0
        request = _Request([item], start, None if item.length is None else start + item.length)
        if not (requests and requests[-1].take(request)):
            requests.append(request)
    return requests


def _serve(request: _Request, read_remote: _Reader) -> Sequence[bytes | Unreadable]:
    try:
        data = _read(request, read_remote)
    except Unreadable as error:
        failure = error
    except FileNotFoundError:
        failure = Unreadable("The file is missing.", passing=True)
    except Exception as error:  # Each cloud's client has errors of its own.
        failure = Unreadable(f"The file cannot be read: {cause_of(error)}.", passing=True)
        failure.__cause__ = error
    else:
        return [_cut(data, item, request.start) for item in request.items]
    return [failure] * len(request.items)


def _cut(data: bytes, item: Item, start: int) -> bytes | Unreadable:
    if item.offset is None or item.length is None:
        return data
    image = data[item.offset - start :][: item.length]
    if len(image) < item.length:
        return Unreadable("The cash letter has changed since it was listed.", passing=True)
    return image if is_image(image) else _from_text(image)


def _from_text(field: bytes) -> bytes:
    """Some cash letters spell their images in hexadecimal or base64."""
    for read in binascii.a2b_hex, binascii.a2b_base64:
        with suppress(ValueError):
            if is_image(image := read(field)):
                return image
    return field


def _read(request: _Request, read_remote: _Reader) -> bytes:
    first = request.items[0]
    if first.problem:
        raise Unreadable(first.problem)
    check_file_size(request.size())
    place = Place(first.source)
    data = (_read_local if place.is_local else read_remote)(place, request.start, request.end)
    check_file_size(len(data))
    return data


def _read_local(place: Place, start: int, end: int | None) -> bytes:
    descriptor = os.open(place.url, os.O_RDONLY | os.O_NONBLOCK)  # A named pipe must not hang the run.
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("This is a folder or a device, not a file.")
        length = status.st_size if end is None else end - start
        check_file_size(length)
        return os.pread(descriptor, length, start)
    finally:
        os.close(descriptor)


class _RemoteReader:
    """Waits out an outage. Once one has outlasted that, the remaining reads fail without waiting again."""

    def __init__(self) -> None:
        self._gave_up = False

    def __call__(self, place: Place, start: int, end: int | None) -> bytes:
        waits = not self._gave_up and not place.url.startswith(WEB)  # A dead link is no outage.
        read = retried(place.fs.cat_file) if waits else place.fs.cat_file
        try:
            return bytes(read(place.path, start=start, end=end or MAX_FILE_BYTES + 1))
        except Exception as error:
            if http_status(error) == _NO_SUCH_RANGE:  # An empty object has no range to give.
                return b""
            self._gave_up |= waits and is_outage(error)
            raise


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"The file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
