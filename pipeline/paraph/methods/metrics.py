"""Error rates on labelled items, in per cent, with confidence intervals over writers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.types import Floats

FORGERIES = ("skilled", "random")
TRUTHS = ("genuine", *FORGERIES, "unsigned")
#: An item counts as shortlisted when its writer is among this many best candidates.
SHORTLIST = 5
#: The review budgets at which the share of imitations caught is given, by the name of that rate.
CAUGHT_AT = {f"skilled_caught_at_{budget:g}": budget for budget in (0.3, 1, 3)}
_RESAMPLES = 1000
_INTERVAL = (2.5, 97.5)

#: A rate, given how many times each writer counts. It is NaN when no writer who has such items does.
_Rate = Callable[[NDArray[np.int64]], float]


@dataclass(frozen=True)
class Outcomes:
    """What became of labelled items. Every array has one entry an item."""

    item: NDArray[np.str_]
    #: The claimed writer.
    writer: NDArray[np.str_]
    #: One of `TRUTHS`.
    truth: NDArray[np.str_]
    verdict: NDArray[np.str_]
    #: Where nothing could be scored, these are minus infinity and NaN.
    score: Floats
    threshold: Floats
    #: The place of a genuine item's writer among all, from 1. Infinite if not listed, NaN if not tried.
    place: Floats

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        """In order of item, however the work was shared out."""
        columns = {name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])}
        order = np.argsort(columns["item"])
        return cls(**{name: column[order] for name, column in columns.items()})

    def scores(self, truth: str) -> Floats:
        return np.extract(self.truth == truth, self.score)

    def counts(self) -> dict[str, int]:
        return {truth: count for truth in TRUTHS if (count := len(self.scores(truth)))}


class Estimate(NamedTuple):
    """A percentage and its 95% confidence interval."""

    value: float
    low: float
    high: float


def measure(outcomes: Outcomes) -> dict[str, Estimate]:
    """Every rate that the labels allow. One writer's errors go together, so intervals resample writers."""
    names, writer = np.unique(outcomes.writer, return_inverse=True)
    genuine, passed = outcomes.truth == "genuine", outcomes.verdict == "match"

    def share(of: NDArray[np.bool_], among: NDArray[np.bool_]) -> _Rate:
        hits, tries = (np.bincount(writer[each], minlength=len(names)) for each in (of & among, among))
        return _ratio(100 * hits, tries)

    rates = {"genuine_referred": share(~passed, genuine)}
    for kind in FORGERIES:
        forged = outcomes.truth == kind
        each = per_writer(outcomes, kind)
        rates[f"{kind}_passed"] = share(passed, forged)
        rates[f"{kind}_eer"] = _pooled(outcomes.score, writer, genuine, forged, _crossing)
        rates[f"{kind}_eer_per_writer"] = _ratio(np.nan_to_num(each), ~np.isnan(each))
    for name, budget in CAUGHT_AT.items():
        skilled = outcomes.truth == "skilled"
        rates[name] = _pooled(outcomes.score, writer, genuine, skilled, partial(_caught, budget))
    tried = genuine & ~np.isnan(outcomes.place)
    rates["identified"] = share(outcomes.place == 1, tried)
    rates["shortlisted"] = share(outcomes.place <= SHORTLIST, tried)
    rates["unsigned_found"] = share(outcomes.verdict == "unsigned", outcomes.truth == "unsigned")

    everyone = np.ones(len(names), np.int64)
    resamples = np.random.default_rng(0).multinomial(len(names), everyone / len(names), _RESAMPLES)
    return {
        name: Estimate(value, *np.nanpercentile([rate(counts) for counts in resamples], _INTERVAL).tolist())
        for name, rate in rates.items()
        if not np.isnan(value := rate(everyone))
    }


def per_writer(outcomes: Outcomes, kind: str) -> Floats:
    """Each writer's equal error rate at a threshold of their own, in order of name, or NaN without items."""
    order = np.argsort(outcomes.writer, kind="stable")
    starts = np.unique(outcomes.writer[order], return_index=True)[1]
    return np.array(
        [
            equal_error_rate(score[truth == "genuine"], score[truth == kind])
            for score, truth in zip(
                np.split(outcomes.score[order], starts[1:]),
                np.split(outcomes.truth[order], starts[1:]),
                strict=True,
            )
        ]
    )


def equal_error_rate(genuine: Floats, forged: Floats) -> float:
    """Where the rates of rejection and acceptance cross, between the two nearest thresholds."""
    return _crossing(*trade_off(genuine, forged)) if len(genuine) and len(forged) else np.nan


def trade_off(genuine: Floats, forged: Floats) -> tuple[Floats, Floats]:
    """The shares of genuine items rejected and of forgeries accepted, as the threshold passes each score."""
    levels, level = np.unique(np.concatenate([genuine, forged]), return_inverse=True)
    return _sweep(*(np.bincount(part, minlength=len(levels)) for part in np.split(level, [len(genuine)])))


def _sweep(genuine: NDArray[np.number], forged: NDArray[np.number]) -> tuple[Floats, Floats]:
    rejected, caught = (np.append(0.0, np.cumsum(counts)) for counts in (genuine, forged))
    return 100 * rejected / rejected[-1], 100 - 100 * caught / caught[-1]


def _crossing(rejected: Floats, accepted: Floats) -> float:
    return float(np.interp(0, rejected - accepted, rejected))


def _caught(budget: float, rejected: Floats, accepted: Floats) -> float:
    """At the highest threshold that keeps to the budget."""
    return float(100 - accepted[rejected.searchsorted(budget + 1e-9) - 1])


def _ratio(above: NDArray[np.number], below: NDArray[np.number] | NDArray[np.bool_]) -> _Rate:
    return lambda counts: float(counts @ above / (counts @ below or np.nan))


def _pooled(
    score: Floats,
    writer: NDArray[np.intp],
    genuine: NDArray[np.bool_],
    forged: NDArray[np.bool_],
    read: Callable[[Floats, Floats], float],
) -> _Rate:
    """What is `read` off the `trade_off` of all writers. Scores are sorted once for all resamples."""
    levels, level = np.unique(score, return_inverse=True)
    kinds = [(level[kind], writer[kind]) for kind in (genuine, forged)]

    def rate(counts: NDArray[np.int64]) -> float:
        weights = [np.bincount(levels_met, counts[writers], len(levels)) for levels_met, writers in kinds]
        return read(*_sweep(*weights)) if all(each.any() for each in weights) else np.nan

    return rate
