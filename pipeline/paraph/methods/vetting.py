"""Find references that were filed under the wrong writer."""

from collections.abc import Sequence

import numpy as np

from paraph.methods.base import Method, Specimen
from paraph.types import Arrays

#: With fewer references there is no majority to tell which one is the stray.
LEAST_REFERENCES = 3


def strays(
    method: Method, cohort: Arrays, calibration: Arrays, specimens: Sequence[Specimen], seat: int | None
) -> list[int]:
    """The indices of the references that are clearly in another hand than the writer's others."""
    if len(specimens) < LEAST_REFERENCES:
        return []
    outlines = np.array([method.outline(cohort, views[0]) for views in specimens])
    likeness = (outlines @ outlines.sum(0) - 1) / (len(outlines) - 1)
    return [int(index) for index in np.flatnonzero(likeness < 0.3 * np.median(likeness))]
