"""Put a trace's points in an order that a pen could follow. Those of a font's centre line have none."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paraph.compiled import kernel
from paraph.types import Floats
from training.pages.hands import Content, Hand

#: In heights of a small letter. A pen goes on to a point this near, and rubs out those much nearer.
_REACH, _RUBBED = 0.2, 0.05


@dataclass(frozen=True, slots=True)
class OrderedHand(Hand):
    def word(self, rng: Generator, content: Content) -> Floats:
        trace = Hand.word(self, rng, content)
        return trace[_walk(np.ascontiguousarray(trace[:, :2]))] if self.face else trace


@kernel
def _walk(points: Floats) -> NDArray[np.int64]:
    """Go on as straight as possible. At a stroke's end, start again near the top left of what remains."""
    left, order = np.ones(len(points), np.bool_), np.empty(len(points), np.int64)
    done, at, across, down = 0, -1, 0.0, 1.0
    while left.any():
        best, least = -1, np.inf
        for point in range(len(points)):
            x, y = points[point, 0] - points[at, 0], points[point, 1] - points[at, 1]
            gap = np.sqrt(x * x + y * y)
            if done and left[point] and gap < _REACH:
                cost = gap / _REACH + 1.5 * (1 - (x * across + y * down) / (gap + 1e-9))
                if gap < _RUBBED:
                    left[point] = False
                elif cost < least:
                    best, least = point, cost
        if best >= 0:
            across = 0.5 * across + 0.5 * (points[best, 0] - points[at, 0]) / _RUBBED
            down = 0.5 * down + 0.5 * (points[best, 1] - points[at, 1]) / _RUBBED
            across, down = across / np.hypot(across, down), down / np.hypot(across, down)
        else:
            best = int(np.argmin(np.where(left, points[:, 0] + 0.3 * points[:, 1], np.inf)))
        at, order[done], left[best], done = best, best, False, done + 1
    return order[:done]
