"""Hears the complaints of Pillow's libtiff, which otherwise go to stderr while a garbled fax image passes."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PIL import _imaging

from paraph.errors import Unreadable

_thread = threading.local()


def _hear(function: bytes | None, _template: int, _arguments: int) -> None:
    # Other codecs fail the read themselves, and complaints about tags do not touch the pixels.
    if function and function.startswith(b"Fax"):
        _thread.garbled = True


_HANDLER = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)(_hear)
with suppress(AttributeError):  # A Pillow that links libtiff statically hides the function.
    ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(_HANDLER)


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Raise `Unreadable` if G3 or G4 data that this thread decodes in the block is garbled."""
    _thread.garbled = False
    yield
    if _thread.garbled:
        raise Unreadable("The image is cut off or damaged (its fax data is garbled).")
