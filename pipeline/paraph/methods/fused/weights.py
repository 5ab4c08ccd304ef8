"""How the default method's opinions add up to one score. `python -m training.fusion` fits the table."""

from typing import NamedTuple

import numpy as np

from paraph.types import Floats


class Opinions(NamedTuple):
    """What is known about some signatures and their claimed writer; or a number that goes with each part.

    NaN stands for no opinion.
    """

    #: As in `prototypes.Fit`. Only a cheque's blemishes are excused, since print has crossed its strokes.
    likeness: Floats | float
    blemishes: Floats | float
    rarity: Floats | float
    hmm: Floats | float
    shape: Floats | float
    #: Of the references: a steady hand is held to a higher mark.
    steadiness: Floats | float
    #: Of the references: where the cohort has seen nothing like them, any stranger's patches are rare too.
    novelty: Floats | float
    #: Of the signature: a bold pen fills loops and joins strokes, which is not the writer's doing.
    boldness: Floats | float
    #: How familiar the grain of the line is.
    pen: Floats | float
    #: 1 for a crop against references from cheques, which have lost details that it shows.
    detail: Floats | float
    #: How much more it is like half of a reference than like a whole one.
    half: Floats | float


#: Only a lead past this counts, and this much. No labelled set has halves, so these two are not fitted.
_CLEAR_LEAD, _FOR_HALF = 0.06, 30.0
#: Being like a half lowers no score past this, which fails at any budget. A stranger's is like one by chance.
_FLOOR_FOR_HALF = -10.0
WEIGHTS_VERSION = 2
#: A row for each of the `Opinions` but the last: what a genuine signature typically gets, and the weight that
#: gives genuine signatures a standard deviation near 1. Each is `a + b / sqrt(references)`, and has both
#: numbers. A cohort keeps the table that it was gathered with.
WEIGHTS = np.array(
    [
        [-0.576, -0.45, 16.473, -6.255],  # likeness
        [0.078, 0.015, 12.036, -3.466],  # blemishes
        [1.101, 0.133, 10.059, -4.76],  # rarity
        [-0.191, -0.142, 2.678, -3.189],  # hmm
        [1.209, -0.992, 0.541, -0.487],  # shape
        [-0.491, -0.674, -12.592, 14.496],  # steadiness
        [1.2, -0.077, -4.997, 3.62],  # novelty
        [-2.821, 0.002, 1.187, -0.776],  # boldness
        [0.0, 0.0, 1.505, 0.572],  # pen
        [0.0, 0.0, 0.789, -0.28],  # detail
    ]
)


def terms(weights: Floats, opinions: Floats, references: int | Floats) -> Floats:
    """What each of the opinions (signatures, parts) adds to each signature's score."""
    scarcity = np.reshape(references, (-1, 1)) ** -0.5
    typical, weight = (weights[:, column] + weights[:, column + 1] * scarcity for column in (0, 2))
    return np.asarray(np.nan_to_num((opinions - typical) * weight))


def as_table(opinions: Opinions) -> Floats:
    return np.stack(np.broadcast_arrays(*opinions), axis=1, dtype=np.float64)


def fuse(weights: Floats, opinions: Opinions, references: int, multipliers: Opinions) -> Floats:
    """Scores that are about standard normal for genuine signatures."""
    each = terms(weights, as_table(opinions)[:, :-1], references)
    as_whole = (each * np.array(multipliers[:-1])).sum(axis=1)
    for_half = _FOR_HALF * multipliers.half * np.maximum(opinions.half - _CLEAR_LEAD, 0)
    return np.asarray(np.maximum(as_whole - for_half, np.minimum(as_whole, _FLOOR_FOR_HALF)))
