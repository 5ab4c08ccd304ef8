"""Splits an X9.37 / X9.100-187 file into records, skipping over images and finding its way after damage."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Literal, NamedTuple

from paraph.archive.limits import MAX_RECORD_BYTES

IMAGE_DATA = "52"

_USUAL_LENGTH = 80
_PREFIX = 4
#: The part of a record that is decoded. It holds every field in use, unless an image has a long key.
_TEXT_BYTES = 128
#: An image record's key, digital signature and image each follow a length field of this many digits.
_IMAGE_FIELDS_START, _IMAGE_LENGTH_DIGITS = 101, (4, 5, 7)
#: Reading can go on at these: the headers and trailers, and the first record of an item.
_LANDMARKS = ("01", "10", "20", "25", "31", "61", "62", "70", "90", "99")
_SEARCH_BYTES = 1 << 16
_LONGEST_LINE = 1 << 14
_LINE_ENDS = {"latin-1": rb"\r?\n", "cp037": rb"\r?[\n\x15\x25]"}


class Record(NamedTuple):
    #: The record's first characters. Its type is the first two.
    text: str
    #: Where an image record's image lies in the file, as offset and length. None if its lengths are wrong.
    image: tuple[int, int] | None = None


class Gap(NamedTuple):
    """Bytes that are no record."""

    offset: int
    #: No record follows.
    final: bool


@dataclass(frozen=True, slots=True)
class Framing:
    codec: str
    #: The byte order of each record's length prefix. None where records are lines instead.
    order: Literal["big", "little"] | None

    @classmethod
    def of(cls, head: bytes) -> "Framing | None":
        """How the file that starts with `head` is written, or None if it is no cash letter."""
        for codec, line_end in _LINE_ENDS.items():
            for framing in cls(codec, "big"), cls(codec, "little"):
                if head.startswith(framing.usual_prefix + "01".encode(codec)):
                    return framing
            # The file header gives its type, a standard level, test or production, and a routing number.
            header = re.match(r"01\d\d[TP][\d ]{9}", head[:_USUAL_LENGTH].decode(codec))
            if header and re.match(line_end, head[_USUAL_LENGTH:]):
                return cls(codec, None)
        return None

    @property
    def usual_prefix(self) -> bytes:
        return _USUAL_LENGTH.to_bytes(_PREFIX, self.order) if self.order else b""


class RecordReader:
    """Iterates over the records of a file, holding one at a time and never an image."""

    def __init__(self, file: IO[bytes], framing: Framing) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)
        self._codec, self._order = framing.codec, framing.order
        line_end = _LINE_ENDS[self._codec]
        self._line_end = re.compile(line_end + rb"|\Z")
        before = re.escape(framing.usual_prefix) if self._order else line_end
        types = b"|".join(kind.encode(self._codec) for kind in _LANDMARKS)
        self._landmark = re.compile(b"%b(%b)" % (before, types))

    def __iter__(self) -> Iterator[Record | Gap]:
        position = trusted = 0
        while position < self._size:
            if found := (self._prefixed if self._order else self._line)(position):
                record, following = found
                yield record
                trusted, position = position + 1, following
            else:
                # The fault may be the previous record's length, so the search starts inside that record.
                resumed = self._next_landmark(trusted, position)
                yield Gap(position, final=resumed is None)
                if resumed is None:
                    return
                trusted, position = resumed + 1, resumed

    def _prefixed(self, position: int) -> tuple[Record, int] | None:
        data = self._read(position, _PREFIX + _TEXT_BYTES)
        length = int.from_bytes(data[:_PREFIX], self._order or "big")
        text = data[_PREFIX : _PREFIX + length].decode(self._codec)
        start, end = position + _PREFIX, position + _PREFIX + length
        if not _has_type(text) or length > MAX_RECORD_BYTES or end > self._size:
            return None
        image = self._image(start) if text.startswith(IMAGE_DATA) else None
        content_end = sum(image) if image else start + _USUAL_LENGTH
        # A wrong length that happens to end at a later record would swallow the items between.
        if content_end < end and self._landmark.search(self._read(content_end, end - content_end)):
            return None
        return Record(text, image if content_end <= end else None), end

    def _line(self, position: int) -> tuple[Record, int] | None:
        text = self._read(position, _TEXT_BYTES).decode(self._codec)
        if not _has_type(text):
            return None
        image = self._image(position) if text.startswith(IMAGE_DATA) else None
        if text.startswith(IMAGE_DATA) and (image is None or sum(image) > self._size):
            return None
        start = sum(image) if image else position
        rest = self._read(start, 2 if image else _LONGEST_LINE)
        end = self._line_end.match(rest) if image else self._line_end.search(rest)
        if end is None or end.start() == _LONGEST_LINE:
            return None
        return Record(text[: start + end.start() - position], image), start + end.end()

    def _image(self, start: int) -> tuple[int, int] | None:
        offset, length = start + _IMAGE_FIELDS_START, 0
        for digits in _IMAGE_LENGTH_DIGITS:
            offset += length
            field = self._read(offset, digits).decode(self._codec).strip(" ") or "0"
            if not field.isdecimal():
                return None
            offset, length = offset + digits, int(field)
        return offset, length

    def _next_landmark(self, start: int, failed: int) -> int | None:
        """The first position from `start` on, other than `failed`, at which an item or a header begins."""
        for block in range(start, self._size, _SEARCH_BYTES):
            for found in self._landmark.finditer(self._read(block, _SEARCH_BYTES + _PREFIX + 2)):
                position = block + found.start(0 if self._order else 1)
                if position != failed and self._is_landmark(position):
                    return position
        return None

    def _is_landmark(self, position: int) -> bool:
        """Image bytes can look like the start of a record, but not like a whole one."""
        found = (self._prefixed if self._order else self._line)(position)
        return found is not None and len(found[0].text) >= _USUAL_LENGTH and found[0].text.isprintable()

    def _read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)


def _has_type(text: str) -> bool:
    return len(text) >= 2 and text[:2].isdecimal()
