"""Look at an image until it is clear what it shows, which way is up, and where its signatures are."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from paraph.finding import quality
from paraph.finding.detector import Detection, Kind, detect, halved, thumbnail
from paraph.finding.outline import outline_of
from paraph.finding.pose import Pose
from paraph.finding.skew import slope_of
from paraph.finding.view import View, moved, stretch
from paraph.finding.voting import Candidate
from paraph.types import Box, Floats, Pixels

#: An image of fewer pixels is most likely a crop, and a glance at half the size that is this sure settles it.
_SMALL, _SURELY = 500_000, 0.9
#: A page is also tried the other way up unless the logit for upright leads by this much.
_SURELY_UPRIGHT = 3.5
#: Most pages come upright, so turning one over needs this much more evidence than leaving it.
_UPRIGHT_PRIOR = 1.5
#: What it counts that a signature shows one way up and not the other. Some forms look alike both ways.
_SIGNED = 6
#: Turning blurs strokes, and a hand tilts more than this by itself.
_LEAST_SKEW = math.radians(1.5)
#: A page that is more askew than this is looked at again once it is level.
_MOST_SKEW = math.radians(7)
#: Cheques are 6 to 8.5 inches wide. These are their widths at 200 dpi.
_CHEQUE_WIDTHS = 1200, 1700
#: The width to which a sheet is drawn for a second look.
_SECOND_LOOK = 1152


@dataclass(frozen=True)
class Look:
    """What the detector saw in a thumbnail of a sheet."""

    pose: Pose
    small: Pixels
    seen: Detection

    @cached_property
    def skew(self) -> float:
        return math.atan(
            slope_of(self.seen.dark)
            * self.pose.height
            / len(self.small)
            * self.small.shape[1]
            / self.pose.width
        )

    @property
    def uprightness(self) -> float:
        return float(self.seen.turns[0] - self.seen.turns[2])

    @property
    def strokes(self) -> View:
        """For each cell, the probability of a signature's strokes, from 0 to 255."""
        return self.showing((255 * self.seen.strokes).astype(np.uint8))

    def showing(self, pixels: Pixels) -> View:
        """Pixels that are stretched over the sheet."""
        return View(pixels, self.pose.to_image @ stretch(pixels.shape, (self.pose.height, self.pose.width)))

    @property
    def best_confidence(self) -> float:
        return max((each.confidence for each in self.seen.candidates), default=0)


@dataclass(frozen=True)
class Survey:
    #: The image, with dark ink on light paper.
    grey: View
    kind: Kind
    #: The last look, at the sheet in the image's own resolution.
    look: Look
    #: Upright and level, and for a cheque at about 200 dpi.
    pose: Pose

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Where signatures may be on the upright sheet, most confident first."""
        return self._on_sheet(self.look.seen, self.look.showing(self.look.small).to_source)

    @cached_property
    def sheet(self) -> View:
        """The upright sheet, pixel for pixel."""
        return _drawn(self.grey, self.pose, math.inf)

    def drawn(self, longest: int) -> View:
        """The upright sheet, reduced until neither side is longer than `longest`."""
        return _drawn(self.grey, self.pose, longest)

    def box_of(self, view: View) -> Box:
        """Where a view lies on the upright sheet."""
        return moved(view.box, np.linalg.inv(self.pose.to_image) @ view.to_source)

    def candidates_in(self, view: View) -> list[Candidate]:
        """Those of another look, at a part of the upright sheet or at the sheet with something changed."""
        small = thumbnail(view.pixels)
        return self._on_sheet(detect(small), view.to_source @ stretch(small.shape, view.pixels.shape))

    def _on_sheet(self, seen: Detection, to_image: Floats) -> list[Candidate]:
        to_sheet = np.linalg.inv(self.pose.to_image) @ to_image
        return [Candidate(moved(each.box, to_sheet), each.confidence) for each in seen.candidates]


def survey(pixels: Pixels, *, is_cheque: bool = False) -> Survey:
    small = thumbnail(pixels)
    if quality.is_inverted(small):
        pixels, small = ~pixels, ~small
    grey, whole = View(pixels), Pose.filling(pixels.shape)
    if pixels.size < _SMALL and not is_cheque:
        glance = _look(whole, halved(small))
        if glance.seen.kinds["crop"] > _SURELY:
            return Survey(grey, "crop", glance, whole)
    look = _look(whole, small)
    if (look.seen.kind == "crop" or look.seen.is_blank) and not is_cheque:
        return Survey(grey, "crop", look, whole)
    look = _right_way_up(_flattened(grey, look))
    pose = look.pose.levelled(look.skew) if abs(look.skew) > _LEAST_SKEW else look.pose
    kind = "cheque" if is_cheque and look.seen.kind != "back" else look.seen.kind
    if kind == "cheque":
        pose = pose.zoomed(min(max(pose.width, _CHEQUE_WIDTHS[0]), _CHEQUE_WIDTHS[1]) / pose.width)
    return Survey(grey, kind, look, pose)


def _drawn(grey: View, pose: Pose, longest: float) -> View:
    pose = pose.zoomed(min(1, longest / max(pose.width, pose.height)))
    return grey.covering(pose.to_image, pose.box).warped(pose.to_image, pose.box, cv2.BORDER_REPLICATE)


def _look(pose: Pose, small: Pixels) -> Look:
    return Look(pose, small, detect(small))


def _flattened(grey: View, look: Look) -> Look:
    """A look at the sheet alone, with its lines about level."""
    corners, turns = outline_of(grey, look.seen.sheet), int(look.seen.turns.argmax())
    if corners is not None:
        pose = Pose.between(corners)
    elif turns % 2:
        pose = look.pose
    elif abs(look.skew) > _MOST_SKEW:
        pose = look.pose.levelled(look.skew)
    else:
        return look
    is_sideways = pose.height > pose.width if look.seen.kind in ("cheque", "back") else turns % 2 == 1
    pose = pose.righted(turns | 1) if is_sideways else pose
    return _look(pose, thumbnail(_drawn(grey, pose, _SECOND_LOOK).pixels))


def _right_way_up(look: Look) -> Look:
    if look.uprightness > _SURELY_UPRIGHT or look.seen.kind == "back":
        return look
    turned = _look(look.pose.righted(2), np.ascontiguousarray(look.small[::-1, ::-1]))
    lead = turned.uprightness - look.uprightness + _SIGNED * (turned.best_confidence - look.best_confidence)
    return turned if lead > _UPRIGHT_PRIOR else look
