"""The arithmetic behind the charts that templates draw as SVG."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto a drawing's coordinates from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

    def ticks(self, most: int = 8) -> list[float]:
        """Round values on this axis."""
        if self.high <= self.low:
            return [self.low]
        least_step = (self.high - self.low) / most
        unit = 10 ** math.floor(math.log10(least_step))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least_step)
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
