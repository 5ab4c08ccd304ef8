"""The loop that projects a page's ink along a slope."""

import numpy as np

from paraph.compiled import kernel
from paraph.finding.marks_kernel import Table


@kernel
def project(points: Table, slope: float, origin: float, pitch: float, counts: Table) -> int:
    """Count the `points` (2, n) in strips of this `slope` and `pitch`, and return how many pairs share one.

    The first strip starts `origin` rows above the image. `counts` starts as zeros, and has room for all.
    """
    pairs = 0
    for point in range(points.shape[1]):
        strip = np.uint32((origin + points[1, point] - slope * points[0, point]) / pitch)
        pairs += counts[strip]
        counts[strip] += 1
    return pairs
