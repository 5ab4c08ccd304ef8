"""The bytes of each item's image."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from paraph.archive.entries import cause_of, stamped_size
from paraph.archive.items import Item
from paraph.archive.limits import MAX_FILE_BYTES, MEGABYTE
from paraph.archive.overlap import overlapped
from paraph.errors import Unreadable
from paraph.places import Place

#: Between two fronts in a cash letter lies a back. Reading through it costs less than another request.
_LARGEST_GAP = MEGABYTE // 4
_LARGEST_RANGE = 2 * MEGABYTE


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
        return (stamped_size(self.items[0].stamp) or 0) if self.end is None else self.end - self.start


def fetch(items: Sequence[Item]) -> Iterator[bytes | Unreadable]:
    """Each item's image or why there is none, in order. Remote reads run ahead of the caller."""
    for remote, requests in groupby(_requests(items), lambda one: "://" in one.items[0].source):
        for images in overlapped(_serve, requests, _Request.size) if remote else map(_serve, requests):
            yield from images


def _requests(items: Sequence[Item]) -> list[_Request]:
    requests: list[_Request] = []
    for item in items:
        start = item.offset or 0
        request = _Request([item], start, None if item.length is None else start + item.length)
        if not (requests and requests[-1].take(request)):
            requests.append(request)
    return requests


def _serve(request: _Request) -> Sequence[bytes | Unreadable]:
    try:
        data = _read(request)
    except Unreadable as error:
        failure = error
    except FileNotFoundError:
        failure = Unreadable("The file is missing.", passing=True)
    except Exception as error:  # Each cloud's client has errors of its own.
        failure = Unreadable(f"The file cannot be read: {cause_of(error)}.", passing=True)
    else:
        return [_cut(data, item, request.start) for item in request.items]
    return [failure] * len(request.items)


def _cut(data: bytes, item: Item, start: int) -> bytes | Unreadable:
    if item.offset is None or item.length is None:
        return data
    image = data[item.offset - start :][: item.length]
    if len(image) < item.length:
        return Unreadable("The cash letter has changed since it was listed.", passing=True)
    return image


def _read(request: _Request) -> bytes:
    first = request.items[0]
    if first.problem:
        raise Unreadable(first.problem)
    _check_size(request.size())
    place = Place(first.source)
    data = (_read_local if place.is_local else _read_remote)(place, request.start, request.end)
    _check_size(len(data))
    return data


def _read_local(place: Place, start: int, end: int | None) -> bytes:
    descriptor = os.open(place.url, os.O_RDONLY | os.O_NONBLOCK)  # A named pipe must not hang the run.
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("This is a folder or a device, not a file.")
        length = status.st_size if end is None else end - start
        _check_size(length)
        return os.pread(descriptor, length, start)
    finally:
        os.close(descriptor)


def _read_remote(place: Place, start: int, end: int | None) -> bytes:
    try:
        return bytes(place.fs.cat_file(place.path, start=start, end=end or MAX_FILE_BYTES + 1))
    except OSError as error:
        if "InvalidRange" in repr(error.__cause__):  # An empty object has no range to give.
            return b""
        raise


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"The file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB.")
