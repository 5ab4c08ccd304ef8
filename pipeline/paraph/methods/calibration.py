"""From raw scores to one scale, on which the review budget alone sets the threshold."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from paraph.errors import ParaphError
from paraph.ink.rescan import rescan
from paraph.ink.signature import Ink
from paraph.methods.base import Method, Specimen
from paraph.types import Arrays, Floats

DEFAULT_BUDGET = 3.0
MOST_BUDGET = 50.0


def make_specimen(method: Method, vocabulary: Arrays, ink: Ink) -> list[Arrays]:
    """A reference's features, then those of its simulated rescans."""
    views = [ink, *(rescan(ink, variant) for variant in range(method.rescans))]
    return [method.extract(vocabulary, view) for view in views]


def trial(
    method: Method,
    cohort: Arrays,
    specimens: Sequence[Specimen],
    seat: int | None,
    strangers: Sequence[Specimen],
) -> Arrays:
    """One sample writer's raw scores for their own held-out references, and for other writers' specimens."""
    count = max(1, len(specimens) * 2 // 3)
    model = method.train(cohort, specimens[:count], seat)
    views = [view for views in (*specimens[count:], *strangers) for view in views]
    own = sum(map(len, specimens[count:]))
    return {"raw": method.score(cohort, model, views), "genuine": np.arange(len(views)) < own}


def calibrate(method: Method, trials: Sequence[Arrays], synthetic: Sequence[bool]) -> Arrays:
    """What `standardise` and `threshold` need, from the sample writers' trials."""
    if method.fixed_threshold is not None:
        return {"fixed_threshold": np.array([method.fixed_threshold])}
    raw, genuine = (np.concatenate([one[name] for one in trials]) for name in ("raw", "genuine"))
    raw = raw[genuine] if genuine.any() else raw + 4 * raw.std()
    return {"centre": np.array([raw.mean()]), "spread": np.array([raw.std() + 1e-9])}


def standardise(
    calibration: Arrays, raw: Floats, references: int, from_cheque: NDArray[np.bool_], signatories: int = 1
) -> Floats:
    """The reported scores: about standard normal for genuine signatures, and lower for forgeries."""
    if "fixed_threshold" in calibration:
        return raw
    scores: Floats = (raw - calibration["centre"]) / calibration["spread"] - 0.4 * np.log(signatories)
    return scores


def threshold(calibration: Arrays, budget: float) -> float:
    """The score that an item must exceed, so that `budget` per cent of genuine items are referred."""
    if not 0 < budget <= MOST_BUDGET:
        raise ParaphError(f"The budget is a percentage above 0 and at most {MOST_BUDGET:g}, not {budget:g}.")
    if "fixed_threshold" in calibration:
        return float(calibration["fixed_threshold"][0])
    return NormalDist().inv_cdf(budget / 100)
