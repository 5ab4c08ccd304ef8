"""A first look at an image: what it shows, and whether it is fit to be judged."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.marks import Marks, hull_of
from paraph.finding.pose import (
    CHEQUE_SHAPES,
    COARSEST_WIDTH,
    FEWEST_GLYPHS,
    NARROWEST_SHAPE,
    Pose,
    could_be_printed,
    pose_of,
)
from paraph.finding.signature import Layout
from paraph.finding.view import Region, View, moved, share_of, turn
from paraph.types import Box, Pixels

#: Larger images are reduced for the first look, a cheque to about 200 dpi.
_LONGEST, _REDUCED = 1800, 1600
#: A sheet narrower than usual cheques must show this many digits of a code line.
_CODE_DIGITS = 12

#: The grey of the paper, and the darkness of the print on it, of 255.
_DARKEST_PAPER, FAINTEST_PRINT = 50, 40
#: Shares of the sheet under ink.
_MOST_INK, _LEAST_INK = 0.4, 0.01
_MOST_MARKS = 12_000

FADED = "the cheque is too faint: even its print hardly shows"


@dataclass(frozen=True, slots=True)
class Page:
    layout: Layout
    #: How much darker than its paper each pixel is, and the marks in that.
    dark: View
    marks: Marks
    #: Where the sheet lies in `dark`. None unless it is printed.
    pose: Pose | None = None
    #: Why it cannot be judged.
    flaw: str = ""

    @property
    def angle(self) -> float:
        """Clockwise from upright in the image that was given, in radians."""
        cos, sin = self.dark.to_source[:2, 0]
        return math.atan2(sin, cos) + (self.pose.angle if self.pose else 0)

    def in_source(self, image: Box, region: Region) -> Box:
        """Where a region of the upright page is in `image`, the whole of what was given."""
        turning = turn(round(self.angle / (math.pi / 2)) * math.pi / 2)
        return moved(share_of(moved(image, turning.T), region), turning)

    def describe(self) -> str:
        what = {"crop": "no page of print", "cheque": "a cheque", "other": "neither a cheque nor a crop"}
        degrees = (math.degrees(self.angle) + 180) % 360 - 180
        lying = f", turned {degrees:z.1f} degrees clockwise" if self.pose else ""
        return f"The paper is levelled. This is {what[self.layout]}{lying}"


def survey(grey: View, layout: Layout | None = None) -> Page:
    """Look at an image, which is taken to have `layout` if one is given."""
    page = _look(grey, layout)
    if layout != "crop" and len(page.marks) > 2 * FEWEST_GLYPHS:
        x0, y0, x1, y1 = page.marks.box(page.marks.area >= 0.5 * page.marks.area.mean())
        if y1 - y0 > CHEQUE_SHAPES[0] * (x1 - x0):
            turned = _look(grey.on_its_side(), layout)
            if turned.layout == "cheque":
                page, grey = turned, grey.on_its_side()
    is_reduced = page.dark.pixels.size < grey.pixels.size
    if is_reduced and page.pose and page.layout == "cheque" and page.pose.width < 0.75 * _REDUCED:
        # The cheque is a small part of a large scan, and deserves a closer look.
        sheet = Box(0, 0, math.ceil(page.pose.width), math.ceil(page.pose.height))
        return _look(
            grey.cut(grey.from_source(moved(sheet, page.dark.to_source @ page.pose.to_image(1)))), "cheque"
        )
    return page


def _look(grey: View, layout: Layout | None) -> Page:
    small = grey.at_most(_REDUCED) if max(grey.pixels.shape) > _LONGEST else grey
    dark = levels.darkness(small.pixels)
    if (paper := _paper_within_border(small.pixels)) is not None:
        dark &= paper
    ink = levels.bold_strokes(dark)
    marks = Marks(ink)
    flaw = _too_dark(small.pixels, marks) or _washed_out(dark, marks)
    page = Page(layout or "other", small.showing(dark), marks, flaw=flaw)
    if page.flaw or layout == "crop":
        return page
    pose = pose_of(ink, marks) if layout or could_be_printed(marks) else None
    if pose is None or (layout is None and not pose.is_printed):
        return replace(page, layout="crop")
    narrowest = NARROWEST_SHAPE if pose.code_digits >= _CODE_DIGITS else CHEQUE_SHAPES[0]
    if layout or narrowest <= pose.width / pose.height <= CHEQUE_SHAPES[1]:
        return replace(page, layout="cheque", pose=pose, flaw=_too_weak(marks, pose))
    return replace(page, pose=pose)


def _paper_within_border(grey: Pixels) -> Pixels | None:
    """A mask of the sheet, if a scanner's dark lid or track shows around it."""
    step = 1 + max(grey.shape) // 400
    small = np.ascontiguousarray(grey[::step, ::step])
    light = small > int(small.max()) // 3
    edges = sorted(
        np.count_nonzero(edge) / len(edge) for edge in (light[0], light[-1], light[:, 0], light[:, -1])
    )
    if edges[0] > 0.02 and edges[1] > 0.4:  # a tight crop may have a stroke along most of one edge
        return None
    paper = cv2.morphologyEx(light.view(np.uint8), cv2.MORPH_OPEN, levels.block(5, 5))
    if not paper.any():
        return None
    sheet = cv2.fillConvexPoly(np.zeros_like(small), hull_of(np.asarray(paper, np.uint8)), 255)
    sheet = cv2.erode(sheet, levels.block(3, 3))
    return np.asarray(cv2.resize(sheet, grey.shape[::-1], interpolation=cv2.INTER_NEAREST), np.uint8)


def _too_dark(grey: Pixels, marks: Marks) -> str:
    if grey[::4].max() < _DARKEST_PAPER:
        return "the image is too dark: it shows no paper"
    if (covered := marks.area.sum() / grey.size) > _MOST_INK:
        return f"the image is too dark: {covered:.0%} of it is ink, and the limit is {_MOST_INK:.0%}"
    if len(marks) > _MOST_MARKS:
        return f"the image is too noisy: it has {len(marks):,} marks, and the limit is {_MOST_MARKS:,}"
    return ""


def _washed_out(dark: Pixels, marks: Marks) -> str:
    if len(marks) and marks.darkest.max() >= FAINTEST_PRINT:
        return ""
    ghosts = np.count_nonzero(cv2.blur(dark, (3, 3)) >= levels.FAINTEST_PEN // 2)
    return "the image is too faint: what is on it hardly shows" if ghosts > 0.003 * dark.size else ""


def _too_weak(marks: Marks, pose: Pose) -> str:
    if pose.width < COARSEST_WIDTH:
        return f"the cheque is too coarse: {pose.width:.0f} pixels wide, where {COARSEST_WIDTH} are needed"
    ink = marks.area[marks.darkest >= FAINTEST_PRINT].sum() / (pose.width * pose.height)
    if ink < _LEAST_INK:
        return FADED
    return ""
