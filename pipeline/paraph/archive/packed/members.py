"""Which files are packed, and what lies directly inside one."""

import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from paraph.archive.images.formats import HEAD_BYTES
from paraph.archive.limits import MEGABYTE
from paraph.archive.packed.layers import DEFLATED, PLAIN, STORED, Allowance, Layer, naming_damage, size_of
from paraph.errors import Unreadable

_MARKS = re.compile(
    rb"(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh\d1AY&SY)|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<other>7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd)|(?P<tar>.{257}ustar)",
    re.DOTALL,
)
_ZIP_KINDS = {zipfile.ZIP_STORED: STORED, zipfile.ZIP_DEFLATED: DEFLATED}
_ENCRYPTED, _UTF_8 = 0x1, 0x800
_LONGEST_ZIP_HEADER, _LONGEST_ZIP_END = 30 + 2 * 0xFFFF, 98 + 0xFFFF
_ZIP64_END = re.compile(rb"PK\x06\x06.{28}(?P<entries>.{8}).{16}PK\x06\x07", re.DOTALL)


class Member(NamedTuple):
    #: Its path within a ZIP or tar file. Empty for the content of a compressed file.
    name: str
    layer: Layer
    problem: str | None = None


def packing_of(head: bytes) -> str | None:
    """`zip`, `tar`, the name of a compression, `other` for one that is not read, or None."""
    mark = _MARKS.match(head)
    return mark and mark.lastgroup


def compression_of(head: bytes, size: int) -> Layer | None:
    """The one layer of a compressed file."""
    kind = packing_of(head)
    return Layer(kind, 0, size) if kind and kind not in ("zip", "tar", "other") else None


def head_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read(HEAD_BYTES)


def members(file: IO[bytes]) -> Iterator[Member]:
    """In the order in which they lie. Raises `Unreadable`, perhaps after those that are whole."""
    head = head_of(file)
    with naming_damage():
        if layer := compression_of(head, size_of(file)):
            yield Member("", layer)
        elif packing_of(head) == "zip":
            yield from _in_zip(file)
        elif packing_of(head) == "tar":
            yield from _in_tar(file)
        else:
            raise Unreadable("The file is packed in a way that paraph does not read. Use ZIP, tar or gzip.")


def _in_zip(file: IO[bytes]) -> Iterator[Member]:
    file.seek(max(0, size_of(file) - _LONGEST_ZIP_END))
    if end_record := _ZIP64_END.search(file.read()):  # `zipfile` would first hold every entry in memory
        Allowance(0).spend(files=int.from_bytes(end_record["entries"], "little"))
    entries = sorted(zipfile.ZipFile(file).infolist(), key=lambda entry: entry.header_offset)
    ends = [*(entry.header_offset for entry in entries), size_of(file)][1:]
    for entry, end in zip(entries, ends, strict=True):
        if not 0 <= entry.header_offset < end:
            raise zipfile.BadZipFile("its directory does not fit its content")
        name, problem = entry.filename, None
        if not entry.flag_bits & _UTF_8:
            with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
                name = name.encode("cp437").decode()
        if entry.flag_bits & _ENCRYPTED:
            problem = "The ZIP file needs a password. Pack it without one."
        elif entry.compress_type not in _ZIP_KINDS:
            problem = "The ZIP file uses another compression than Deflate. Pack it with that."
        if not name.endswith(("/", "\\")):
            stop = min(end, entry.header_offset + _LONGEST_ZIP_HEADER + entry.compress_size)
            kind, sizes = _ZIP_KINDS.get(entry.compress_type, STORED), (entry.compress_size, entry.file_size)
            yield Member(_plain(name), Layer(kind, entry.header_offset, stop, *sizes, entry.CRC), problem)


def _in_tar(file: IO[bytes]) -> Iterator[Member]:
    file.seek(0)
    tar = tarfile.TarFile(fileobj=file)
    for entry in tar:
        layer = Layer(PLAIN, entry.offset_data, entry.offset_data + entry.size)
        if entry.isreg() and not entry.issparse():
            yield Member(_plain(entry.name), layer)
        elif not entry.isdir():
            yield Member(_plain(entry.name), layer, "The tar file holds a link here. Pack the file itself.")
    # `tarfile` takes a missing or damaged header for the end, which should be zeros and nothing else.
    is_ended = tar.offset + tarfile.BLOCKSIZE <= size_of(file)
    file.seek(tar.offset)
    rest = iter(partial(file.read, MEGABYTE), b"")
    if not is_ended or any(chunk.strip(b"\0") for chunk in rest):
        raise tarfile.ReadError(f"it cannot be read on from byte {tar.offset}")


def _plain(name: str) -> str:
    return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".")) or "(no name)"
