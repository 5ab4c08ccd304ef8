"""Images that a program holds: as bytes, a file object, a Pillow image or an array."""

import io
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from paraph.archive.limits import MAX_FILE_BYTES
from paraph.errors import ParaphError

InMemory = bytes | bytearray | memoryview | IO[bytes] | Image.Image | NDArray[Any]

_KINDS = "a path or URL, bytes, a binary file object, a Pillow image or a NumPy array"
_WHITE = 255


def held_image(image: object) -> bytes | Image.Image:
    """A file's bytes, or pixels. Raises `ParaphError` for what is no image at all."""
    if isinstance(image, np.ndarray):
        image = _from_array(image)
    elif callable(read := getattr(image, "read", None)):
        try:
            image = read(0) if isinstance(image, io.TextIOBase) else read(MAX_FILE_BYTES + 1)
        except (OSError, ValueError) as error:
            raise ParaphError(f"`image` cannot be read: {error}") from error
    if isinstance(image, Image.Image):
        if not (image.width and image.height):
            raise ParaphError("`image` has no pixels.")
        return image
    if not isinstance(image, bytes | bytearray | memoryview):
        raise ParaphError(f"`image` must be {_KINDS}, and gives {type(image).__name__}.")
    return bytes(image)


def _from_array(values: NDArray[Any]) -> Image.Image:
    if values.shape[2:] == (1,):
        values = values[..., 0]
    if not values.size or values.ndim < 2 or values.shape[2:] not in ((), (3,), (4,)):
        raise ParaphError(
            f"`image` has the shape {values.shape}. Give (height, width), or 3 or 4 channels last."
        )
    if values.dtype == np.uint16:
        values = values >> 8
    elif values.dtype.kind not in "buif" or not 0 <= values.min() <= values.max() <= _WHITE:
        raise ParaphError(f"`image` must hold numbers from 0 for black to 1 or {_WHITE} for white.")
    elif values.max() <= 1:
        values = values * float(_WHITE)
    return Image.fromarray(np.rint(values).astype(np.uint8) if values.dtype != np.uint8 else values)
