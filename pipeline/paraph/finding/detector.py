"""The detector: what a page is, how it lies, and where its signatures are."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import cv2
import numpy as np

from paraph import networks
from paraph.finding import levels
from paraph.finding.voting import Candidate, elect
from paraph.types import Pixels, Reals

Kind = Literal["crop", "cheque", "back", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)
#: The heights and widths that a page is stretched to.
_SHAPES = (224, 512), (288, 384), (384, 288)
#: The darkness, of 255, below which a page's ink is not strengthened any further.
_FAINTEST = 40
_SURE = 0.5  # a logit
_LEAST_INK = 30  # pixels


@dataclass(frozen=True)
class Detection:
    """What the network saw. Places are in the pixels of its input."""

    #: The probability of each kind of page, and the logits of its lying 0 to 3 quarter turns clockwise.
    kinds: dict[Kind, float]
    turns: Reals
    #: The page's darkness against its paper.
    dark: Reals
    #: For each cell, the logit that it lies on the sheet.
    sheet: Reals
    #: How many cells surely hold ink that is no signature's.
    clutter: int
    #: For each cell: the chances of a signature's strokes and of its having a neighbour, and its box's edges.
    strokes: Reals
    paired: Reals
    reach: Reals

    @cached_property
    def candidates(self) -> list[Candidate]:
        return elect(self.strokes, self.paired, self.reach)

    @property
    def is_blank(self) -> bool:
        """A page with no ink to speak of has no kind."""
        return int(np.count_nonzero(self.dark > 1)) < _LEAST_INK

    @property
    def kind(self) -> Kind:
        return max(self.kinds, key=self.kinds.__getitem__)


def detect(small: Pixels) -> Detection:
    """Look at a `thumbnail`, or a `halved` one."""
    planes = planes_of(small)
    cells, page = networks.run("detector", planes)
    strokes, clutter, sheet, paired = cells[:4]
    # Each part of the sheet has a say about the page.
    says = cv2.resize(_sigmoid(sheet), page.shape[:0:-1], interpolation=cv2.INTER_AREA) + 0.01
    kinds, turns = np.split(page.reshape(len(page), -1) @ says.ravel() / says.sum(), [len(KINDS)])
    odds = np.exp(kinds - kinds.max())
    return Detection(
        dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True)),
        turns,
        planes[0],
        sheet,
        int(np.count_nonzero(clutter > _SURE)),
        _sigmoid(strokes),
        _sigmoid(paired),
        cells[4:],
    )


def _sigmoid(logits: Reals) -> Reals:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def thumbnail(grey: Pixels) -> Pixels:
    """The page in whichever of the network's shapes is nearest to its own."""
    aspect = grey.shape[1] / len(grey)
    return levels.resized(grey, min(_SHAPES, key=lambda shape: abs(math.log(aspect * shape[0] / shape[1]))))


def halved(small: Pixels) -> Pixels:
    """At about half the size. The network wants sides that are multiples of 32."""
    return levels.resized(small, tuple(math.ceil(side / 64) * 32 for side in small.shape))


def planes_of(small: Pixels) -> Reals:
    """(2, height, width): darkness against the local paper, and that paper against the lightest."""
    paper = np.asarray(cv2.morphologyEx(small, cv2.MORPH_CLOSE, levels.block(11, 11)), np.uint8)
    dark = np.asarray(cv2.divide(paper - small, paper, scale=255), np.uint8)
    planes = np.array([dark, paper], np.float32)
    planes[0] *= 2 / max(_FAINTEST, levels.quantiles(dark, 0.995)[0])
    planes[1] = 1 - planes[1] / max(1, int(paper.max()))
    return planes
