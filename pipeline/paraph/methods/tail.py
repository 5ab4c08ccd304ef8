"""How low genuine signatures score."""

from dataclasses import dataclass

import numpy as np

from paraph.types import Floats

#: Thresholds are kept for the budgets at these points of the normal curve: from 0.003% to 50%.
LEVELS = np.linspace(-4, 0, 17)


@dataclass(frozen=True)
class Curve:
    """Genuine scores. The low side is the longer one: a hand has bad days, and print cuts strokes."""

    median: float = 0.0
    spread: float = 0.85
    #: With none the curve is normal. The scores are a log-normal variable, mirrored and moved.
    skew: float = 0.16

    def score_at(self, levels: Floats) -> Floats:
        """The scores that lie where `levels` do on the normal curve."""
        return np.asarray(self.median - self.spread * np.expm1(-self.skew * levels) / self.skew)

    def level_of(self, scores: Floats) -> Floats:
        above = self.skew * (scores - self.median) / self.spread
        return np.asarray(-np.log1p(-above.clip(max=0.99)) / self.skew)
