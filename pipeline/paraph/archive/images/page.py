"""One decoded page, and the limits on it."""

import math
from dataclasses import dataclass
from typing import cast

import cv2

from paraph.archive.limits import MAX_PAGES, MAX_PIXELS
from paraph.errors import Unreadable
from paraph.types import Box, Pixels

#: Resolutions closer than this differ by rounding only.
_SQUARE_ENOUGH = 1.01
#: A fax's pixels are about twice as tall as wide. Far beyond that, the resolution tags are wrong.
_LONGEST_PIXEL = 4.5
_JPEG_FILLER = 128


@dataclass(frozen=True, slots=True)
class Page:
    #: (height, width) grey with 255 for white: upright, with square pixels.
    pixels: Pixels
    #: Width and height of the upright source image, whose pixels may not be square.
    source_size: tuple[int, int]
    #: How many pages the file has.
    pages: int = 1

    @classmethod
    def squared(cls, pixels: Pixels, aspect: float, pages: int) -> "Page":
        """The page whose source has `aspect` times as many pixels an inch across as down."""
        height, width = pixels.shape
        if aspect > 0 and _SQUARE_ENOUGH < max(aspect, 1 / aspect) < _LONGEST_PIXEL:
            size = round(width * max(1, 1 / aspect)), round(height * max(1, aspect))
            check_size(*size)
            pixels = cast(Pixels, cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR))
        return cls(pixels, (width, height), pages)

    def to_source(self, box: Box) -> Box:
        """A box on `pixels`, in the pixels of the upright source image."""
        return _rescaled(box, self.pixels.shape[::-1], self.source_size)

    def from_source(self, box: Box) -> Box:
        """A box on the upright source image, in `pixels`. It is not clipped to the page."""
        return _rescaled(box, self.source_size, self.pixels.shape[::-1])


def _rescaled(box: Box, old: tuple[int, ...], new: tuple[int, ...]) -> Box:
    x0, y0, x1, y1 = (value * new[axis % 2] / old[axis % 2] for axis, value in enumerate(box))
    return Box(math.floor(x0), math.floor(y0), math.ceil(x1), math.ceil(y1))


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Unreadable(f"The image has {width} x {height} pixels, over the limit of {MAX_PIXELS:,}.")


def check_jpeg_is_whole(pixels: Pixels) -> None:
    """Where its data ends early, libjpeg fills the rest with one grey. That may be on any side by now."""
    for rows in pixels, pixels.T:
        if (rows[0] == _JPEG_FILLER).all() != (rows[-1] == _JPEG_FILLER).all():
            raise Unreadable("The image is cut off or damaged (its JPEG data ends early).")


def check_page(page: int, pages: int) -> None:
    if pages > MAX_PAGES:
        raise Unreadable(f"The file has more pages than the limit of {MAX_PAGES:,}. Split it.")
    if not 1 <= page <= pages:
        raise Unreadable(f"There is no page {page}: the file has {pages}, counted from 1.")
