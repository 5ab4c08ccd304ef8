"""From grey pixels to ink strength, whatever the shade of the paper and the pen."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.finding.levels_kernel import count_up_to
from paraph.finding.signature import LEVELS
from paraph.types import Pixels

#: Strength from which a pixel is surely ink.
SOLID = 128
#: Darkness, of 255, that the grain of plain paper does not reach.
FAINTEST_PEN = 24
#: The share of the pen's darkness below which a pixel is paper.
_GRAIN = 0.2
#: Paper is estimated on every fourth pixel.
_STEP = 4


@cache
def block(width: int, height: int) -> Pixels:
    """A rectangular structuring element."""
    return np.ones((height, width), np.uint8)


def grown(mask: Pixels, reach: int) -> Pixels:
    return np.asarray(cv2.dilate(mask, block(2 * reach + 1, 2 * reach + 1)), np.uint8)


def with_margin(image: Pixels, margin: int) -> Pixels:
    """With zeros all round. `np.pad` takes ten times as long."""
    return np.asarray(
        cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_CONSTANT), np.uint8
    )


def resized(image: Pixels, shape: tuple[int, ...]) -> Pixels:
    """Stretched to (height, width). Halving first keeps thin lines, in a fifth of `INTER_AREA`'s time."""
    while True:
        height, width = (
            held // 2 if held >= 2 * side else held for held, side in zip(image.shape, shape, strict=True)
        )
        if (height, width) == image.shape:
            return np.asarray(cv2.resize(image, shape[::-1]), np.uint8)
        # Without an odd last row or column, OpenCV takes a faster path.
        whole = image[: len(image) // height * height, : image.shape[1] // width * width]
        image = np.asarray(cv2.resize(whole, (width, height)), np.uint8)


def darkness(pixels: Pixels) -> Pixels:
    """How much darker each pixel is than the paper around it: 0 is paper and 255 is black."""
    height, width = pixels.shape
    small = np.ascontiguousarray(pixels[::_STEP, ::_STEP])
    if _is_levelled(small):
        return ~pixels
    paper = cv2.morphologyEx(cv2.medianBlur(small, 5), cv2.MORPH_CLOSE, block(11, 11))
    paper = cv2.resize(paper, (width, height), interpolation=cv2.INTER_LINEAR)
    return ~np.asarray(cv2.divide(pixels, paper, scale=255), np.uint8)


def _is_levelled(small: Pixels) -> bool:
    """Whether the paper is pure white wherever it shows, as after a scanner's own levelling."""
    lightest = cv2.dilate(small, block(7, 7))
    return not np.any((lightest < 255) & (lightest > 0))


def pen_darkness(dark: Pixels) -> int:
    """The darkness of a stroke's core, or 0 on blank paper. The amount of paper has no part in it."""
    counts = _counts_up_to(dark[dark >= FAINTEST_PEN][None])
    if not counts[-1]:
        return 0
    pen = int(counts.searchsorted(0.98 * counts[-1]))
    for _ in range(3):
        lighter = counts[pen // 2]
        pen = int(counts.searchsorted(lighter + 0.75 * (counts[-1] - lighter)))
    return pen


def strength(dark: Pixels, pen: int) -> Pixels:
    """Darkness as a share of the pen's, in `LEVELS` steps from 0 to 255."""
    return np.asarray(cv2.LUT(dark, _strengths(max(pen, FAINTEST_PEN))), np.uint8)


@cache
def _strengths(pen: int) -> Pixels:
    share = np.arange(256) / pen
    steps = np.where(share < _GRAIN, 0, np.rint(share.clip(0, 1) * (LEVELS - 1)))
    return np.asarray(steps * 255 / (LEVELS - 1), np.uint8)


def quantiles(image: Pixels, *shares: float) -> list[int]:
    """The values below which these shares of a sample of the pixels lie."""
    counts = _counts_up_to(image, 5, 7)
    return [int(counts.searchsorted(share * counts[-1])) for share in shares]


def _counts_up_to(image: Pixels, down: int = 1, across: int = 1) -> NDArray[np.int64]:
    counts = np.zeros(256, np.int64)
    count_up_to(np.ascontiguousarray(image), down, across, counts)
    return counts


def without_pattern(dark: Pixels) -> Pixels:
    """`dark` without the paper's pattern, which is judged by the median, as a tight crop is largely ink."""
    if (floor := min(5 * quantiles(dark, 0.5)[0], SOLID)) < FAINTEST_PEN:
        return dark
    return np.asarray(cv2.threshold(dark, floor, 0, cv2.THRESH_TOZERO)[1], np.uint8)
