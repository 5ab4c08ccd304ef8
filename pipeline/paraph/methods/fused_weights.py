"""How the default method's opinions add up to one score. These few numbers were tuned on labelled data."""

import math
from typing import NamedTuple

import numpy as np

from paraph.types import Floats


class Opinions(NamedTuple):
    """What is known about one signature and its claimed writer; or a number that goes with each of those."""

    patches: float
    hmm: float
    shape: float
    #: NaN where the grain of the line cannot be compared.
    pen: float
    #: Of the references: a steady hand is held to a higher mark.
    steadiness: float
    #: Of the signature: a bold pen fills loops and joins strokes, which is not the writer's doing.
    boldness: float


#: A genuine signature typically gets `_TYPICAL - _SHORTFALL / sqrt(references)`.
_TYPICAL = Opinions(patches=0.2, hmm=-0.257, shape=1.17, pen=0.9, steadiness=-0.13, boldness=-2.3)
_SHORTFALL = Opinions(patches=0.565, hmm=0.145, shape=1.0, pen=0.66, steadiness=0.39, boldness=0)
#: Scaled so that genuine signatures have a standard deviation near 1.
_WITH_PEN = Opinions(patches=6.4, hmm=3.0, shape=0.1, pen=4.0, steadiness=-6.8, boldness=0)
_WITHOUT_PEN = Opinions(patches=9.0, hmm=4.0, shape=0.9, pen=0, steadiness=-8.4, boldness=0.7)
#: No pen is excused more than one of this boldness, nor held to more than one of that.
_BOLDEST, _FINEST = -1.7, -3.1


def fuse(opinions: Opinions, references: int, multipliers: Opinions) -> float:
    """A score that is about standard normal for genuine signatures."""
    bounded = opinions._replace(boldness=min(max(opinions.boldness, _FINEST), _BOLDEST))
    surprises = np.subtract(bounded, _TYPICAL) + np.divide(_SHORTFALL, math.sqrt(references))
    weights = _WITH_PEN if multipliers.pen and not math.isnan(opinions.pen) else _WITHOUT_PEN
    terms: Floats = surprises * weights * _trust(references) * multipliers
    return float(np.nansum(terms))


def _trust(references: int) -> Opinions:
    """Few references say little about how a hand varies. The order of the strokes then counts for more."""
    return Opinions(
        patches=references / (references + 0.5),
        hmm=1 / references,
        shape=1,
        pen=references / (references + 1.5),
        steadiness=(references - 1) / (references + 2),
        boldness=1,
    )
