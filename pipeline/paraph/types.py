"""Names for the array shapes that every layer passes around."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]
#: Single precision, as the compiled loops of the features want it.
Reals = NDArray[np.float32]
#: Places in a flat array. Being unsigned, they need no test for counting from its end.
Offsets = NDArray[np.uint32]

#: Named arrays: the only form in which features and models are stored. Under one name every record has the
#: same dtype and trailing shape. The first axis must exist, and its length may differ between records.
Arrays = dict[str, NDArray[Any]]


class Box(NamedTuple):
    """A rectangle in pixels; `x1` and `y1` lie just outside it."""

    x0: int
    y0: int
    x1: int
    y1: int

    @property
    def area(self) -> int:
        return max(0, self.x1 - self.x0) * max(0, self.y1 - self.y0)

    def iou(self, other: "Box") -> float:
        """The area of the intersection over that of the union."""
        both = Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:])).area
        return both / (self.area + other.area - both) if both else 0.0
