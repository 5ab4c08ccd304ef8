"""Pillow lets a garbled or short fax image pass, so its libtiff is asked directly."""

import ctypes
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_char_p, c_int, c_ssize_t, c_uint64, c_void_p

from PIL import _imaging

from paraph.errors import Unreadable

_Read = CFUNCTYPE(c_ssize_t, c_void_p, c_void_p, c_ssize_t)
_Seek = CFUNCTYPE(c_uint64, c_void_p, c_uint64, c_int)
_Ask = CFUNCTYPE(c_uint64, c_void_p)

_thread = threading.local()


def _hear(function: bytes | None, _template: int, _arguments: int) -> None:
    # Other codecs fail the read themselves, and complaints about tags do not touch the pixels.
    if function and function.startswith(b"Fax"):
        _thread.garbled = True


def _hear_warning(_tiff: int, _own: int, function: bytes | None, template: bytes, _arguments: int) -> int:
    if b"without EOL" not in template:  # G3 data may lack its line ends
        _hear(function, 0, 0)
    return 1


_ON_ERROR = CFUNCTYPE(None, c_char_p, c_void_p, c_void_p)(_hear)
_ON_WARNING = CFUNCTYPE(c_int, c_void_p, c_void_p, c_char_p, c_char_p, c_void_p)(_hear_warning)
_libtiff = ctypes.CDLL(_imaging.__file__)
_libtiff.TIFFClientOpenExt.restype = _libtiff.TIFFOpenOptionsAlloc.restype = c_void_p
_libtiff.TIFFSetErrorHandler(_ON_ERROR)
_WITH_WARNINGS = c_void_p(_libtiff.TIFFOpenOptionsAlloc())
_libtiff.TIFFOpenOptionsSetWarningHandlerExtR(_WITH_WARNINGS, _ON_WARNING, None)


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Raise `Unreadable` if G3 or G4 data that this thread decodes in the block is garbled."""
    _thread.garbled = False
    yield
    if _thread.garbled:
        raise Unreadable("The image is cut off or damaged (its fax data is garbled or ends early).")


def check_fax_is_whole(data: bytes, page: int) -> None:
    """Data that ends early, or in the middle of a row, earns only a warning, and Pillow turns those off."""
    with refusing_damage(), _opened(data) as tiff:
        _libtiff.TIFFSetDirectory(tiff, page - 1)
        part = "Tile" if _libtiff.TIFFIsTiled(tiff) else "Strip"
        rows = ctypes.create_string_buffer(_libtiff[f"TIFF{part}Size"](tiff))
        for index in range(_libtiff[f"TIFFNumberOf{part}s"](tiff)):
            _libtiff[f"TIFFReadEncoded{part}"](tiff, index, rows, c_ssize_t(len(rows)))


@contextmanager
def _opened(data: bytes) -> Iterator[c_void_p]:
    file = io.BytesIO(data)
    read = _Read(lambda _, address, size: file.readinto((ctypes.c_char * size).from_address(address)))
    seek = _Seek(lambda _, offset, whence: file.seek(min(offset, len(data) + 1), whence))
    close, size = _Ask(lambda _: 0), _Ask(lambda _: len(data))
    access = read, read, seek, close, size, None, None
    tiff = c_void_p(_libtiff.TIFFClientOpenExt(b"", b"rm", None, *access, _WITH_WARNINGS))
    if not tiff:
        raise Unreadable("The image is cut off or damaged (its header cannot be read).")
    try:
        yield tiff
    finally:
        _libtiff.TIFFClose(tiff)
