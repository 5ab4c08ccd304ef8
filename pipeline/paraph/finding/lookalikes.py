"""Ink that lies where a signature should, and is none: a smudge, typed words, or a faded cheque."""

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.marks import Indices, Marks, runs_of
from paraph.finding.pose import CHEQUE_SHAPES, COARSEST_WIDTH, FEWEST_GLYPHS
from paraph.types import Pixels

#: Writing leaves gaps: a bold pen and its soft edges cover less of a signature's outline than this.
_BLOT = 0.8
#: The widest pore of a smudge, in pixels at 200 dpi.
_PORE = 7
#: With gaps that narrow closed, writing still fills less of its outline, and keeps more of its runs.
_CLOSED_BLOT, _CLOSED_RUNS = 0.7, 0.26
#: Typed words have this many glyphs on their baseline, this tall in pixels, with this share of the ink.
_FEWEST_TYPED, _SHORTEST_TYPE, _TYPED_INK = 4, 20, 0.75
#: A faded cheque covers less of its extent than this, with marks shorter than this share of its width.
_THINLY, _REMNANT = 0.035, 0.2
#: The share of the ink, at each side, that may be dust.
_DUST = 0.02


def is_blot(ink: Pixels, outline: Indices) -> bool:
    """Whether the ink nearly fills its convex `outline`, as a smudge or a single dash does."""
    return bool(cv2.countNonZero(ink) > _BLOT * cv2.contourArea(outline))


def is_mottled(ink: Pixels, outline: Indices) -> bool:
    """Whether ink at about 200 dpi is a smudge that the scanner broke into grains or pores."""
    grains = levels.with_margin((ink >= levels.SOLID).view(np.uint8), _PORE)
    closed = np.asarray(cv2.morphologyEx(grains, cv2.MORPH_CLOSE, levels.block(_PORE, _PORE)), np.uint8)
    is_solid = cv2.countNonZero(closed) > _CLOSED_BLOT * cv2.contourArea(outline)
    return is_solid or runs_of(closed).size < _CLOSED_RUNS * runs_of(grains).size


def is_typed(marks: Marks) -> bool:
    """Whether the ink is separate glyphs on one baseline, with heights that repeat to the pixel."""
    tallest = int(marks.height.max(initial=0))
    glyphs = (marks.height >= max(_SHORTEST_TYPE, 0.45 * tallest)).nonzero()[0]
    if len(glyphs) < _FEWEST_TYPED:
        return False
    feet = marks.y1[glyphs]
    overshoot = max(1, tallest // 35)  # of round letters
    glyphs = glyphs[np.abs(feet - np.sort(feet)[len(feet) // 2]) <= overshoot]
    if len(glyphs) < _FEWEST_TYPED or marks.area[glyphs].sum() < _TYPED_INK * marks.area.sum():
        return False
    _, alike = np.unique([marks.y0[glyphs], marks.y1[glyphs]], axis=1, return_counts=True)
    is_narrow = np.median(marks.width[glyphs] / marks.height[glyphs]) <= 1.2
    return bool(is_narrow and alike[alike > 1].sum() > 0.4 * len(glyphs))


def is_faded_cheque(marks: Marks) -> bool:
    """Whether an image of a cheque's shape shows only thinly spread remnants, some too heavy for a pen."""
    height, width = marks.shape
    if len(marks) <= FEWEST_GLYPHS or width < max(COARSEST_WIDTH, CHEQUE_SHAPES[0] * height):
        return False
    ink = marks.area.sum()
    if marks.strokes[marks.area >= _DUST / 4 * ink].max(initial=0) < 2 * marks.stroke(marks.area > 0):
        return False
    x0, y0, x1, y1 = (
        np.quantile(edge, share, weights=marks.area, method="inverted_cdf")
        for edge, share in (
            (marks.x0, _DUST),
            (marks.y0, _DUST),
            (marks.x1, 1 - _DUST),
            (marks.y1, 1 - _DUST),
        )
    )
    usual = np.average(np.maximum(marks.width, marks.height), weights=marks.length)
    return bool(ink < _THINLY * (x1 - x0) * (y1 - y0) and usual < _REMNANT * (x1 - x0))
