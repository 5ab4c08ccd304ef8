"""The bytes of an image file to the grey pixels that a viewer shows."""

from PIL import Image

from paraph.archive.images import libtiff
from paraph.archive.images.formats import is_image, is_pdf
from paraph.archive.images.page import Page, check_size
from paraph.archive.images.raster import page_of, read_raster
from paraph.errors import Unreadable


def decode(image: bytes | Image.Image, page: int | None = None) -> Page:
    """One page of a file, counted from 1; None is the first. Thread-safe, and raises only `Unreadable`.

    A Pillow image is taken at its present frame, and left as it is.
    """
    try:
        return (
            _from_file(image, 1 if page is None else page)
            if isinstance(image, bytes)
            else _from_pillow(image)
        )
    except Unreadable:
        raise
    except MemoryError as error:
        raise Unreadable("There was not enough memory to decode the image.", passing=True) from error
    except Exception as error:  # Decoders raise nearly every kind on damaged input.
        raise Unreadable(f"The image is cut off or damaged ({str(error).rstrip('.')}).") from error


def _from_file(data: bytes, page: int) -> Page:
    if not data:
        raise Unreadable("The file is empty.")
    if not is_image(data):
        raise Unreadable("This is not a TIFF, PNG, JPEG, BMP or PDF image.")
    if is_pdf(data):
        from paraph.archive.images.pdf import read_pdf  # PDFium is slow to load, and few archives need it.

        return read_pdf(data, page)
    return read_raster(data, page)


def _from_pillow(image: Image.Image) -> Page:
    check_size(*image.size)
    with libtiff.refusing_damage():
        own = image.copy()
    return page_of(own)
