"""A layer is one step into a packed file. It says where its bytes lie, so reading it needs no directory."""

import bz2
import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from paraph.archive.limits import MAX_EXPANSION, MAX_FILE_BYTES, MAX_PACKED_FILES, MEGABYTE
from paraph.errors import Unreadable

#: A tar file's member, and a ZIP file's two kinds. Other layers are named for their compression.
PLAIN, STORED, DEFLATED = "plain", "stored", "deflated"

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
#: All of a ZIP member's header, but for its name and extra field, whose lengths end it.
_ZIP_HEADER = struct.Struct("<26xHH")
_CHUNK_BYTES = 1 << 16
_DAMAGE = (
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    struct.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class Layer(NamedTuple):
    kind: str
    #: Where it lies among the bytes around it.
    start: int
    stop: int
    #: Of a ZIP file's member: its size packed and unpacked, and its CRC-32.
    packed_size: int = 0
    size: int = 0
    crc: int = 0


def as_packing(layers: Sequence[Layer]) -> str:
    """The outermost layer comes first."""
    return json.dumps(layers, separators=(",", ":")) if layers else ""


def layers_in(packing: str) -> tuple[Layer, ...]:
    return tuple(Layer(*fields) for fields in json.loads(packing)) if packing else ()


class PastLimit(Unreadable):
    """No more of the file is unpacked."""


class Allowance:
    """What a packed file of `size` bytes may still yield, with all those inside it."""

    def __init__(self, size: int) -> None:
        self._bytes, self._files = max(MAX_FILE_BYTES, MAX_EXPANSION * size), MAX_PACKED_FILES

    def spend(self, size: int = 0, files: int = 0) -> None:
        self._bytes, self._files = self._bytes - size, self._files - files
        if self._bytes < 0:
            raise PastLimit(
                f"The file unpacks to more than {MAX_FILE_BYTES // MEGABYTE} MB, "
                f"and to more than the limit of {MAX_EXPANSION} times its size."
            )
        if self._files < 0:
            raise PastLimit(f"The file holds more files than the limit of {MAX_PACKED_FILES:,}. Split it.")


@contextmanager
def naming_damage() -> Iterator[None]:
    """Faults of the packed bytes become `Unreadable`. Those of the storage under them stay what they are."""
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if not (isinstance(error, _DAMAGE) or str(error) == "Invalid data stream"):  # bz2 has no own kind
            raise
        cause = str(error).rstrip(".") or "its data ends early"
        raise Unreadable(f"The packed file is cut off or damaged ({cause}). Ask for it again.") from error


def chunks(file: IO[bytes], layer: Layer) -> Iterator[bytes]:
    """The layer's content. `file` holds the bytes around it."""
    with naming_damage():
        file.seek(layer.start)
        if layer.kind in _DECOMPRESSORS:
            content = _DECOMPRESSORS[layer.kind](file)
        else:
            member = zipfile.ZipInfo()
            member.compress_size = member.file_size = layer.stop - layer.start
            if layer.kind != PLAIN:
                file.seek(sum(_ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))), io.SEEK_CUR)
                member.compress_size, member.file_size, member.CRC = layer.packed_size, layer.size, layer.crc
                member.compress_type = zipfile.ZIP_DEFLATED if layer.kind == DEFLATED else zipfile.ZIP_STORED
            content = zipfile.ZipExtFile(file, "r", member)
        yield from iter(partial(content.read, _CHUNK_BYTES), b"")


def unpack(file: IO[bytes], layer: Layer, into: IO[bytes], allowance: Allowance) -> None:
    for chunk in chunks(file, layer):
        allowance.spend(len(chunk))
        into.write(chunk)


@contextmanager
def unpacked(file: IO[bytes], layer: Layer, allowance: Allowance) -> Iterator[IO[bytes]]:
    """The layer's content in a temporary file, where it can be read in any order."""
    with TemporaryFile(prefix="paraph-") as content:
        unpack(file, layer, content, allowance)
        content.seek(0)
        yield content


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)
