"""Cut one signature out of its page, as levelled ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from paraph.finding import cleaner, levels
from paraph.finding.components import Components, hull_of
from paraph.finding.dust import without_dust
from paraph.finding.pose import Pose
from paraph.finding.quality import FAINTEST_INK
from paraph.finding.signature import Ink, Problem, Signature
from paraph.finding.trace import Step, Trace
from paraph.finding.view import View, around, clipped, moved, shift, union
from paraph.types import Box, Pixels

#: In pixels: the longest side of stored ink, of the smallest signature that can be judged, and of a speck.
_LARGEST, _SMALLEST, _SPECK = 1000, 48, 20
#: Writing leaves gaps: a bold pen and its soft edges cover less of a signature's outline than this.
_BLOT = 0.8
#: Below this confidence, pores up to this many pixels wide count as ink, as in a smudge or in clogged type.
_BEYOND_DOUBT, _PORE = 0.9, 7
#: The coverage from which a pixel is kept, and between which the cleaner is undecided.
_KEPT, _UNDECIDED = 118, (84, 172)
#: Each piece that is kept has this coverage somewhere. Up to this darkness, paper joins no pieces.
_SURE, _PAPER = 180, 12


@dataclass(frozen=True, slots=True)
class Cleaned:
    #: The darkness of a window with nothing but the signature left in it.
    dark: View
    #: Against the signature's ink: how much the cleaner removed, and how much it could not place.
    removed: float = 0
    undecided: float = 0

    @property
    def amount(self) -> float:
        """The total darkness, in the pixels of the image that was given."""
        return cv2.norm(self.dark.pixels, cv2.NORM_L1) * float(abs(np.linalg.det(self.dark.to_source)))


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why some ink is no signature that can be judged."""

    problem: Problem
    detail: str


def cleaned(grey: View, pose: Pose, box: Box, trace: Trace) -> Cleaned:
    """The signature in a box of the upright sheet, with any strokes that run on beyond it."""
    if (zoom := _LARGEST / max(box.x1 - box.x0, box.y1 - box.y0)) < 1:
        pose, box = pose.zoomed(zoom), moved(box, np.diag([zoom, zoom, 1]))
    window = cleaner.window_around(box)
    dark, coverage = _looked_at(grey, pose, box, window)
    solid = (coverage > _UNDECIDED[1]) & (dark.pixels >= FAINTEST_INK)
    x, y, width, height = cv2.boundingRect(solid.view(np.uint8))
    if width and (min(x, y) == 0 or x + width == solid.shape[1] or y + height == len(solid)):
        box = union(box, moved(Box(x, y, x + width, y + height), shift(window.x0, window.y0)))
        dark, coverage = _looked_at(grey, pose, box, cleaner.window_around(box))

    # A scrap of a rule or a letter may be kept in doubt, but a stroke is sure somewhere along it.
    pieces = Components(coverage * ((coverage >= _KEPT) & (dark.pixels > _PAPER)))
    kept = dark.pixels & pieces.paint(pieces.darkest >= _SURE)
    trace.append(Step("The cleaner keeps the signature's strokes", kept, dark.pixels))
    inked = np.asarray(cv2.threshold(dark.pixels, FAINTEST_INK, 0, cv2.THRESH_TOZERO)[1], np.uint8)
    own, undecided = (_amount(inked, coverage, *span) for span in ((_KEPT, 255), _UNDECIDED))
    return Cleaned(
        dark.showing(kept), _amount(inked, coverage, 0, _UNDECIDED[0] - 32) / (own + 1), undecided / (own + 1)
    )


def _looked_at(grey: View, pose: Pose, box: Box, window: Box) -> tuple[View, Pixels]:
    part = grey.covering(pose.to_image, window)
    dark = part.showing(levels.darkness(part.pixels)).warped(pose.to_image, window)
    return dark, cleaner.coverage(dark.pixels, moved(box, shift(-window.x0, -window.y0)))


def _amount(dark: Pixels, coverage: Pixels, least: int, most: int) -> float:
    """The total darkness where the coverage is in a range."""
    return cv2.norm(dark, cv2.NORM_L1, cv2.inRange(coverage, np.array(least), np.array(most)))


def _closed(ink: Pixels) -> Pixels:
    closed = cv2.morphologyEx(levels.with_margin(ink, _PORE), cv2.MORPH_CLOSE, levels.block(_PORE, _PORE))
    return np.asarray(closed, np.uint8)


def untouched(grey: View) -> Cleaned:
    """A crop that holds nothing but a signature, dust and paper."""
    if max(grey.pixels.shape) > 2 * _LARGEST:
        # A large canvas must not cost the signature its detail.
        small = grey.at_most(2 * _LARGEST)
        dark = levels.darkness(small.pixels)
        written = small.showing(levels.strength(dark, levels.pen_darkness(dark))).trimmed()
        grey = grey.cut(grey.from_source(moved(written.box, written.to_source)), 100).at_most(2 * _LARGEST)
    return Cleaned(grey.showing(levels.without_pattern(levels.darkness(grey.pixels))))


def as_signature(dark: View, image: Box, confidence: float, *, from_cheque: bool) -> Signature | Refusal:
    """Level cleaned ink and drop its dust. `image` is the whole of what was given."""
    dark = dark.trimmed()
    pen = levels.pen_darkness(dark.pixels)
    ink = dark.showing(without_dust(levels.strength(dark.pixels, pen))).trimmed()
    side = max(ink.pixels.shape)
    if not pen or side < _SPECK:
        return Refusal("unsigned", "")
    outline = hull_of(ink.pixels)
    covered = _closed(ink.pixels) if confidence < _BEYOND_DOUBT else ink.pixels
    if cv2.countNonZero(covered) > _BLOT * cv2.contourArea(outline):
        return Refusal("unsigned", "there is a smudge, but no writing")
    if pen < FAINTEST_INK:
        return Refusal("poor-image", "the signature is too faint to judge")
    if side < _SMALLEST:
        detail = f"the signature is too coarse: it is {side} pixels long, and {_SMALLEST} are needed"
        return Refusal("poor-image", detail)
    stored = ink.pixels.copy() if side <= _LARGEST else levels.strength(ink.at_most(_LARGEST).pixels, 255)
    # Turning and enlarging can smear ink at the image's edge a pixel beyond it.
    return Signature(Ink(stored, from_cheque), clipped(around(outline, ink.to_source), image), confidence)
