"""How much higher or lower than other people's a writer's genuine signatures score, by their history.

A forger can add any number of items to an account, so what nobody has vouched for must not lower its mark.
Such items count only where they score so well that few imitations do, and even then only to raise it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, logsumexp, ndtr, softmax

from paraph.methods.mixture import GENUINE, UNDECIDED
from paraph.methods.tail import Curve
from paraph.types import Floats

#: The shares of the scores' deviation that may lie between writers, rather than within them.
BETWEEN = np.array([0.05, 0.2, 0.35, 0.5, 0.6, 0.7, 0.8])
#: These are all points on the normal curve. A writer's centre may be any of the first.
_CENTRES = np.linspace(-3, 3, 41)
_COUNTED_FROM, _LOW = -1.0, -1.6
#: This share of a writer's items may be anyone's, so that a lucky attempt tells little.
_ODD = 0.1
#: A writer's low scores may be a run of attempts, and surely are, at these multiples of what is expected.
_RUN = 6, 15


@dataclass(frozen=True)
class Histories:
    """Some writers' items, with one entry for each item in every array."""

    #: Numbered from 0.
    writers: NDArray[np.intp]
    scores: Floats
    #: As in `mixture.histogram`.
    decisions: Floats
    curve: Curve

    def likelihoods(self) -> Floats:
        """The log-likelihood of each of `BETWEEN`."""
        each = (self._by_writer(self._evidence(between)) + _prior(between) for between in BETWEEN)
        return np.array([logsumexp(beliefs, axis=1).sum() for beliefs in each])

    def shifts(self, between: float) -> tuple[Floats, Floats]:
        """What to take off each writer's scores; and off each item's, had that item not been known."""
        evidence = self._evidence(between)
        whole, without = [], []
        for some in (evidence, evidence * (self.decisions == GENUINE)[:, None]):
            beliefs = self._by_writer(some) + _prior(between)
            whole.append(softmax(beliefs, axis=1) @ _CENTRES)
            without.append(softmax(beliefs[self.writers] - some, axis=1) @ _CENTRES)
        return self._shift(*whole), self._shift(*without)

    def weights(self, between: float) -> Floats:
        """1 for each item, but down to 0 in a run of attempts, which must not lower the whole bank's mark."""
        levels, within = self.curve.level_of(self.scores), np.sqrt(1 - between**2)
        beliefs = softmax(self._by_writer(self._evidence(between)) + _prior(between), axis=1)
        odds = ndtr((_LOW - _CENTRES) / within) / ndtr((_CENTRES - _COUNTED_FROM) / within)
        expected = np.bincount(self.writers, levels > _COUNTED_FROM) * (beliefs @ odds)
        is_low = (levels < _LOW) & (self.decisions == UNDECIDED)
        excess = np.bincount(self.writers, is_low) / (1 + expected)
        return np.where(is_low, np.interp(excess, _RUN, (1, 0))[self.writers], 1)

    def _evidence(self, between: float) -> Floats:
        """(items, centres): how well each centre explains each item, as a log."""
        levels, within = self.curve.level_of(self.scores).clip(-3.5, 3.5)[:, None], np.sqrt(1 - between**2)
        density = -np.square((levels - _CENTRES) / within) / 2 - np.log(within)
        is_high = (levels > _COUNTED_FROM) & (self.decisions == UNDECIDED)[:, None]
        among_high = density - log_ndtr((_CENTRES - _COUNTED_FROM) / within)
        anyones = -np.square(levels) / 2 - log_ndtr(-_COUNTED_FROM)
        among_high = np.logaddexp(among_high + np.log1p(-_ODD), anyones + np.log(_ODD))
        return np.asarray(density * (self.decisions == GENUINE)[:, None] + among_high * is_high)

    def _by_writer(self, evidence: Floats) -> Floats:
        return np.column_stack([np.bincount(self.writers, column) for column in evidence.T])

    def _shift(self, by_all: Floats, by_confirmed: Floats) -> Floats:
        return self.curve.score_at(np.maximum(by_all, by_confirmed.clip(max=0))) - self.curve.median


def _prior(between: float) -> Floats:
    prior = -np.square(_CENTRES / between) / 2
    return np.asarray(prior - logsumexp(prior))
