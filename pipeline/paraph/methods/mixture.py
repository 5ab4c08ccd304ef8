"""Thresholds from the scores of a bank's own items.

A bank's items are nearly all genuine, but at a budget of 0.3% a few forgeries would fill the whole queue. So
the scores are taken for a mixture of genuine ones, imitations and strangers' signatures, and each item counts
as genuine by its chance of being so. An analyst's decision takes the place of that chance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr, ndtri

from paraph.methods.tail import LEVELS, Curve
from paraph.types import Floats

#: The edges of the bins in which scores are counted. The outermost bins hold all beyond them too.
EDGES = np.linspace(-20, 8, 1401)
#: The rows of a `histogram`.
UNDECIDED, GENUINE, FORGED = range(3)
#: The fitted curve weighs as much as this many items, and so steadies a small store's thresholds.
_CURVE_WEIGHT = 3000


@dataclass(frozen=True)
class Mixture:
    curve: Curve
    #: (2, bins): how many genuine items and forgeries each bin is expected to hold, of one in all.
    shares: Floats

    @classmethod
    def fit(cls, counts: Floats) -> Self:
        """From a `histogram`."""
        undecided, genuine, forged = counts

        def cost(free: Floats) -> float:
            own, other = cls._of(free).shares
            fit = undecided @ np.log(own + other) + genuine @ np.log(own) + forged @ np.log(other)
            return float(np.square(free).sum() / 2 - fit)

        return cls._of(minimize(cost, np.zeros(9), method="L-BFGS-B").x)

    @classmethod
    def _of(cls, free: Floats) -> Self:
        """Each free number says how far a parameter is from the usual, in units of how much banks differ."""
        usual, (median, spread, skew, *others) = Curve(), free
        curve = Curve(0.5 * median, usual.spread * np.exp(0.25 * spread), usual.skew * np.exp(0.3 * skew))
        shares, centres, spreads = np.reshape(others, (3, 2, 1))
        shares = np.array([[0.005], [0.003]]) * np.exp(1.5 * shares)
        centres = np.array([[-4.5], [-9.0]]) + np.array([[0.5], [1.5]]) * centres
        forged = shares * _binned(ndtr((EDGES - centres) / (1.8 * np.exp(0.12 * spreads))))
        # The least share keeps one wild score from bending the curve.
        both = np.array([_binned(ndtr(curve.level_of(EDGES))), forged.sum(axis=0)]) + 1e-7
        return cls(curve, both / both.sum())

    def genuine(self, counts: Floats) -> Floats:
        """How many of each bin's items are."""
        return np.asarray(counts[GENUINE] + counts[UNDECIDED] * self.shares[0] / self.shares.sum(axis=0))

    def thresholds(self, counts: Floats) -> Floats:
        """The scores below which the shares of genuine items lie that `LEVELS` stand for."""
        genuine = self.genuine(counts) + _CURVE_WEIGHT * self.shares[0]
        below = ndtri((genuine.cumsum() / genuine.sum()).clip(max=0.9))
        return np.interp(LEVELS, below, EDGES[1:])


def histogram(scores: Floats, decisions: Floats, weights: Floats | None = None) -> Floats:
    """(3, bins): the items by score, where `decisions` has each one's row."""
    rows = np.arange(4) - 0.5
    counts = np.histogram2d(decisions, scores.clip(*EDGES[[0, -1]]), (rows, EDGES), weights=weights)[0]
    return np.asarray(counts)


def _binned(below: Floats) -> Floats:
    return np.diff(below[..., 1:-1], prepend=0, append=1)
