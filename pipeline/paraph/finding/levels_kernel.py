"""A histogram of a sample of the pixels, without copying them."""

import numpy as np
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Pixels


@kernel
def count_up_to(image: Pixels, down: int, across: int, counts: NDArray[np.int64]) -> None:
    """Count in `counts` (256,) the pixels up to each value, in steps `down` and `across`."""
    for y in range(0, len(image), down):
        for x in range(0, image.shape[1], across):
            counts[image[y, np.uint32(x)]] += 1
    for value in range(1, 256):
        counts[value] += counts[value - 1]
