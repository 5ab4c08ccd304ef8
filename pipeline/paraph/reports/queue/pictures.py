"""The small images that show an item to a reviewer."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import png

from paraph.finding.signature import Ink
from paraph.reports.queue.compare import Sketch, Spot, differences
from paraph.types import Box, Pixels

#: Every signature is drawn on a sheet of this width and height, so that they can be compared at one size.
SHEET = (560, 224)
SHOWN_REFERENCES = 3

_MARGIN = 10
# Five greys from paper to full ink are as smooth to the eye as 256, in half the bytes.
_GREY_OF_INK = (255 - 58 * np.round(np.arange(256) / 255 * 4)).astype(np.uint8)
# A bitonal cheque is smaller as it is than shrunk to greys, up to about 240 dpi.
_WIDEST_BITONAL = 2100
_WIDEST_PHOTO = 880
_SHEET_PNG = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
_PHOTO_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 40, cv2.IMWRITE_JPEG_OPTIMIZE, 1)


@dataclass(frozen=True, slots=True)
class Comparison:
    """One signature beside references, as PNG files."""

    #: None where none was found.
    signature: bytes | None
    score: float | None
    #: By signatory. The one whom it fits best comes first, and of each the closest reference.
    references: dict[str, tuple[bytes, ...]]
    #: Where the signature is least like that signatory's, on its sheet.
    spots: tuple[Spot, ...]


@dataclass(frozen=True, slots=True)
class Cheque:
    #: A PNG or JPEG file.
    picture: bytes
    #: The width and height before it was shrunk, which is what its signatures' `boxes` are measured in.
    size: tuple[int, int]
    boxes: Sequence[Box]


class Drawing:
    """A signature in the middle of a sheet. Most references are never shown, so encoding waits."""

    def __init__(self, ink: Ink) -> None:
        pixels, (width, height) = ink.pixels, SHEET
        scale = min((width - 2 * _MARGIN) / pixels.shape[1], (height - 2 * _MARGIN) / pixels.shape[0])
        fitted = _resize(pixels, scale)
        top, left = (height - fitted.shape[0]) // 2, (width - fitted.shape[1]) // 2
        self._sheet = np.zeros((height, width), np.uint8)
        self._sheet[top : top + fitted.shape[0], left : left + fitted.shape[1]] = fitted

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch.of(self._sheet)

    @cached_property
    def picture(self) -> bytes:
        return cv2.imencode(".png", cv2.LUT(self._sheet, _GREY_OF_INK), _SHEET_PNG)[1].tobytes()


def comparison(
    ink: Ink | None,
    score: float | None,
    references: Mapping[str, Iterable[Drawing]],
    most: int = SHOWN_REFERENCES,
) -> Comparison:
    """A signature beside the `most` references of each signatory that it is most like."""
    questioned = Drawing(ink) if ink else None

    def distance(reference: Drawing) -> float:
        return questioned.sketch.distance(reference.sketch) if questioned else 0

    shown = {writer: sorted(own, key=distance)[:most] for writer, own in references.items()}
    nearest = next(iter(shown.values()), [])
    return Comparison(
        questioned.picture if questioned else None,
        score,
        {writer: tuple(one.picture for one in own) for writer, own in shown.items() if own},
        differences(questioned.sketch, [one.sketch for one in nearest]) if questioned and nearest else (),
    )


def show_cheque(pixels: Pixels, boxes: Sequence[Box]) -> Cheque:
    return Cheque(_cheque_picture(pixels), (pixels.shape[1], pixels.shape[0]), boxes)


def _cheque_picture(cheque: Pixels) -> bytes:
    side = max(cheque.shape)
    if side <= _WIDEST_BITONAL and not cv2.countNonZero(cv2.inRange(cheque, (1,), (254,))):
        return _bitonal_png(cheque)
    return cv2.imencode(".jpg", _resize(cheque, min(1, _WIDEST_PHOTO / side)), _PHOTO_JPEG)[1].tobytes()


def _bitonal_png(pixels: Pixels) -> bytes:
    """OpenCV and Pillow pack the bits one by one, which takes longer than compressing them."""
    packed, file = np.ascontiguousarray(np.packbits(pixels, axis=1)), io.BytesIO()
    rows = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    png.Writer(*pixels.shape[::-1], greyscale=True, bitdepth=1, compression=1).write_packed(file, rows)
    return file.getvalue()


def _resize(pixels: Pixels, scale: float) -> Pixels:
    size = (max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale)))
    # Interpolation alone would step over thin strokes. Halving first is much faster than one averaging step.
    while scale < 0.5 and min(pixels.shape) > 1:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
        scale *= 2
    return np.asarray(cv2.resize(pixels, size), np.uint8)
