"""The bytes of each item's image."""

import base64
import io
import os
import random
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product, repeat
from tempfile import TemporaryDirectory

from paraph.archive.folders.file_info import WEB, cause_of, listed_size
from paraph.archive.folders.files import holds_many
from paraph.archive.images.formats import HEAD_BYTES, is_image
from paraph.archive.items import Item
from paraph.archive.limits import MAX_FILE_BYTES, MEGABYTE
from paraph.archive.packed.copies import unpacked_copy
from paraph.archive.packed.layers import Layer, chunks, layers_in
from paraph.archive.packed.members import compression_of
from paraph.errors import Unreadable
from paraph.places import Place
from paraph.prefetch import prefetched
from paraph.retries import http_status, is_outage, retried

#: Between two fronts in a cash letter lies a back. Reading through it costs less than another request.
_LARGEST_GAP = MEGABYTE // 4
_LARGEST_RANGE = 2 * MEGABYTE
_NO_SUCH_RANGE = 416

_Reader = Callable[[Place, int, int | None], bytes]


@dataclass(frozen=True, slots=True)
class _Wanted:
    """Where an item's image lies."""

    item: Item
    #: The layers of its source that must be unpacked first, and the one that is the image itself.
    around: tuple[Layer, ...]
    own: Layer | None
    start: int
    #: None for a whole file.
    end: int | None

    @classmethod
    def of(cls, item: Item) -> "_Wanted":
        layers = layers_in(item.packing)
        if item.offset is not None and item.length is not None:
            return cls(item, layers, None, item.offset, item.offset + item.length)
        if layers:
            return cls(item, layers[:-1], layers[-1], layers[-1].start, layers[-1].stop)
        return cls(item, (), None, 0, None)

    @property
    def file(self) -> tuple[str, str, tuple[Layer, ...]]:
        return self.item.source, self.item.file_version, self.around


@dataclass(slots=True)
class _Request:
    """One read that serves neighbouring items: a range of a cash letter or packed file, or a whole file."""

    place: Place | Unreadable
    wanted: list[_Wanted]
    start: int
    end: int | None

    def take(self, other: "_Request") -> bool:
        """Serve the items of `other` too, if one read can."""
        if self.end is None or other.end is None:
            near = self.end == other.end
        else:
            near = 0 <= other.start - self.end <= _LARGEST_GAP and other.end - self.start <= _LARGEST_RANGE
        if served := near and self.place == other.place:
            self.wanted += other.wanted
            self.end = other.end
        return served

    def size(self) -> int:
        if self.end is None:
            return listed_size(self.wanted[0].item.file_version) or 0
        return self.end - self.start

    def is_remote(self) -> bool:
        return isinstance(self.place, Place) and not self.place.is_local


def fetch(items: Sequence[Item], room: Place | None = None) -> Iterator[bytes | Unreadable]:
    """Each item's image or why there is none, in order. Remote reads run ahead of the caller.

    Files that must be unpacked first are kept in `room`, for other calls too.
    """
    wanted, serve = list(map(_Wanted.of, items)), partial(_serve, read_remote=_RemoteReader())
    with ExitStack() as stack:
        if room is None and any(one.around for one in wanted):
            room = Place(stack.enter_context(TemporaryDirectory(prefix="paraph-")))
        for is_remote, requests in groupby(_requests(wanted, room), _Request.is_remote):
            for images in prefetched(serve, requests, _Request.size) if is_remote else map(serve, requests):
                yield from images


def _requests(wanted: Sequence[_Wanted], room: Place | None) -> list[_Request]:
    files = list({one.file: one for one in wanted if not one.item.problem}.values())
    random.Random().shuffle(files)  # so that workers who need the same files unpack different ones
    places = {one.file: _place_of(one, room) for one in files}
    requests: list[_Request] = []
    for one in wanted:
        place = Unreadable(one.item.problem) if one.item.problem else places[one.file]
        request = _Request(place, [one], one.start, one.end)
        if not (requests and requests[-1].take(request)):
            requests.append(request)
    return requests


def _place_of(wanted: _Wanted, room: Place | None) -> Place | Unreadable:
    try:
        return unpacked_copy(wanted.item, wanted.around, room) if room else Place(wanted.item.source)
    except Exception as error:  # Each cloud's client has errors of its own.
        return _as_unreadable(error)


def _serve(request: _Request, read_remote: _Reader) -> Iterator[bytes | Unreadable]:
    """The read happens at once. Images are unpacked one by one, as they may be far larger."""
    place = request.place
    if isinstance(place, Unreadable):
        return repeat(place, len(request.wanted))
    try:
        check_file_size(request.size())
        data = (_read_local if place.is_local else read_remote)(place, request.start, request.end)
        check_file_size(len(data))
    except Exception as error:  # Each cloud's client has errors of its own.
        return repeat(_as_unreadable(error), len(request.wanted))
    return (_cut(data, one, request.start) for one in request.wanted)


def _as_unreadable(error: Exception) -> Unreadable:
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return Unreadable("The file is missing.", passing=True)
    return Unreadable(f"The file cannot be read: {cause_of(error)}.", passing=True)


def _cut(data: bytes, wanted: _Wanted, start: int) -> bytes | Unreadable:
    if wanted.end is not None:
        data = data[wanted.start - start : wanted.end - start]
        if len(data) < wanted.end - wanted.start:
            return Unreadable("The file is cut off, or has changed since it was listed.", passing=True)
    if layer := wanted.own or compression_of(data, len(data)):
        try:
            data = _unpacked(data, layer)
        except Unreadable as damage:
            return damage
    if wanted.item.offset is not None:
        return data if is_image(data) else _from_text(data)
    if holds_many(data[:HEAD_BYTES]):  # its start may have been unreadable when it was listed
        return Unreadable("This is a cash letter or a packed file. Scan it as an archive.", passing=True)
    return data


def _unpacked(data: bytes, layer: Layer) -> bytes:
    image = io.BytesIO()
    for chunk in chunks(io.BytesIO(data), layer._replace(start=0, stop=len(data))):
        check_file_size(image.tell() + image.write(chunk))
    return image.getvalue()


def _from_text(field: bytes) -> bytes:
    """Some cash letters spell their images in hexadecimal or base64, in ASCII or EBCDIC."""
    readers: list[Callable[[str], bytes]] = [bytes.fromhex, base64.b64decode]
    for codec, read in product(("ascii", "cp037"), readers):
        with suppress(ValueError):
            if is_image(image := read(field.decode(codec).replace("\x85", "\n"))):
                return image
    return field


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
