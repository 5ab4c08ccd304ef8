"""The bytes of an image file to the grey pixels that a viewer shows."""

from paraph.archive.images.formats import is_image, is_pdf
from paraph.archive.images.page import Page
from paraph.archive.images.raster import read_raster
from paraph.errors import Unreadable

__all__ = ["Page", "decode"]


def decode(data: bytes, page: int | None = None) -> Page:
    """Decode one page, counted from 1; None is the first. Thread-safe, and raises only `Unreadable`."""
    if not data:
        raise Unreadable("The file is empty.")
    if not is_image(data):
        raise Unreadable("This is not a TIFF, PNG, JPEG, BMP or PDF image.")
    read = read_raster
    if is_pdf(data):
        from paraph.archive.images.pdf import read_pdf  # PDFium is slow to load, and few archives need it.

        read = read_pdf
    try:
        return read(data, 1 if page is None else page)
    except Unreadable:
        raise
    except MemoryError as error:
        raise Unreadable("There was not enough memory to decode the image.", passing=True) from error
    except Exception as error:  # Decoders raise nearly every kind on damaged input.
        raise Unreadable(f"The image is cut off or damaged ({str(error).rstrip('.')}).") from error
