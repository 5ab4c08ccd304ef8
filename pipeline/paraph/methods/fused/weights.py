"""How the default method's opinions add up to one score. These few numbers were tuned on labelled data."""

import math
from typing import NamedTuple

import numpy as np

from paraph.types import Floats


class Opinions(NamedTuple):
    """What is known about some signatures and their claimed writer; or a number that goes with each part."""

    patches: Floats | float
    hmm: Floats | float
    shape: Floats | float
    #: NaN where the grain of the line cannot be compared.
    pen: Floats | float
    #: Of the references: a steady hand is held to a higher mark.
    steadiness: Floats | float
    #: Of the references: where the cohort has seen nothing like them, such as their script, any signature in
    #: that script would look like the writer's.
    novelty: Floats | float
    #: Of the signature: a bold pen fills loops and joins strokes, which is not the writer's doing.
    boldness: Floats | float
    #: How much more it is like half of a reference than like a whole one. Only a clear lead counts.
    half: Floats | float


_UNBOUNDED = 1e9  # stored arrays are finite
#: Being like a half lowers no score past this, which fails. A stranger's is like one by mere chance.
_FLOOR_FOR_HALF = -4.0
WEIGHTS_VERSION = 2
#: A row for each of the `Opinions`. A cohort keeps the table that it was gathered with.
WEIGHTS = np.array(
    [
        # A genuine signature typically gets `typical - shortfall / sqrt(references)`. The weights apply with
        # and without the pen's opinion, and give genuine signatures a standard deviation near 1.
        # typical, shortfall, with, without, least, most
        [0.28, 0.565, 6.4, 9.0, -_UNBOUNDED, _UNBOUNDED],  # patches
        [-0.257, 0.145, 3.0, 4.0, -_UNBOUNDED, _UNBOUNDED],  # hmm
        [1.17, 1.0, 0.1, 0.9, -_UNBOUNDED, _UNBOUNDED],  # shape
        [0.9, 0.66, 4.0, 0.0, -_UNBOUNDED, _UNBOUNDED],  # pen
        [-0.06, 0.39, -6.8, -8.4, -_UNBOUNDED, _UNBOUNDED],  # steadiness
        [2.17, 0.0, -17.0, -17.0, 2.17, 2.4],  # novelty
        [-2.3, 0.0, 0.0, 0.7, -3.1, -1.7],  # boldness
        [0.06, 0.0, -30.0, -30.0, 0.06, _UNBOUNDED],  # half
    ]
)


def fuse(weights: Floats, opinions: Opinions, references: int, multipliers: Opinions) -> Floats:
    """Scores that are about standard normal for genuine signatures."""
    typical, shortfall, with_pen, without_pen, least, most = weights.T
    table = np.stack(np.broadcast_arrays(*opinions), axis=1, dtype=np.float64)
    surprises = table.clip(least, most) - (typical - shortfall / math.sqrt(references))
    has_pen = ~np.isnan(opinions.pen) & bool(multipliers.pen)
    trust = np.array([_trust(references), multipliers]).prod(axis=0)
    factors = np.where(has_pen[:, None], with_pen, without_pen) * trust
    terms = np.nan_to_num(surprises * factors)
    as_whole, for_half = terms[:, :-1].sum(axis=1), terms[:, -1]
    return np.asarray(np.maximum(as_whole + for_half, np.minimum(as_whole, _FLOOR_FOR_HALF)))


def _trust(references: int) -> Opinions:
    """Few references say little about how a hand varies. Stroke order and novelty then count for more."""
    return Opinions(
        patches=references / (references + 0.5),
        hmm=1 / references,
        shape=1,
        pen=references / (references + 1.5),
        steadiness=(references - 1) / (references + 2),
        novelty=0.4 + 0.85 / math.sqrt(references),
        boldness=1,
        half=1,
    )
