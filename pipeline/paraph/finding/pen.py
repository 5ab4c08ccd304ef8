"""The width of the pen."""

import numpy as np

from paraph.finding.levels import with_margin
from paraph.types import Pixels


def stroke_width(inked: Pixels) -> float:
    """Twice the area of the 0/1 mask `inked` over its perimeter, in pixels. A blank mask gives 1."""
    padded = with_margin(inked, 1).ravel()
    edges = sum(np.count_nonzero(padded[step:] != padded[:-step]) for step in (1, inked.shape[1] + 2))
    # Over all directions, the pixels' edges along a line are 4 / pi times as long as the line.
    return float(2 * np.count_nonzero(inked) / (edges * np.pi / 4)) if edges else 1.0
