"""From grey pixels to ink strength, whatever the shade of the paper and the pen."""

import cv2
import numpy as np

from paraph.types import Pixels

#: Strength from which a pixel is surely ink.
SOLID = 128
#: Grey levels of stored ink, paper included. Few levels compress well.
LEVELS = 6
#: The share of the pen's darkness below which a pixel is paper.
_GRAIN = 0.2
#: Darkness, of 255, that the paper's own grain does not reach.
FAINTEST_PEN = 24
_STEP = 4


def darkness(pixels: Pixels, widest_stroke: int) -> Pixels:
    """How much darker each pixel is than the paper around it: 0 is paper and 255 is black."""
    height, width = pixels.shape
    small = pixels[::_STEP, ::_STEP]
    if 2 * np.count_nonzero(small == 255) > small.size:
        return ~pixels
    side = max(3, widest_stroke // _STEP | 1)
    paper = cv2.morphologyEx(cv2.medianBlur(small, 3), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    paper = cv2.resize(paper, (width, height), interpolation=cv2.INTER_LINEAR)
    return ~np.asarray(cv2.divide(pixels, paper, scale=255), np.uint8)


def pen_darkness(dark: Pixels) -> int:
    """The darkness of a stroke's core, or 0 on blank paper. The amount of paper has no part in it."""
    counts = np.bincount(dark[dark >= FAINTEST_PEN], minlength=256).cumsum()
    if not counts[-1]:
        return 0
    pen = int(np.searchsorted(counts, 0.98 * counts[-1]))
    for _ in range(3):
        lighter = counts[pen // 2]
        pen = int(np.searchsorted(counts, lighter + 0.75 * (counts[-1] - lighter)))
    return pen


def strength(dark: Pixels, pen: int) -> Pixels:
    """Darkness as a share of the pen's, in `LEVELS` steps from 0 to 255."""
    share = np.arange(256) / max(pen, FAINTEST_PEN)
    steps = np.where(share < _GRAIN, 0, np.rint(share.clip(0, 1) * (LEVELS - 1)))
    return np.asarray(cv2.LUT(dark, (steps * 255 / (LEVELS - 1)).astype(np.uint8)), np.uint8)
