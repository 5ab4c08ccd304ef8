"""From raw scores to one scale, on which the review budget sets the threshold.

The sample writers' references are held out in turn and scored, as they are and as rescans. That shows where
genuine signatures lie, for crops and for cheques, and how that moves with the number of references. A
reported score is the distance from there, in standard deviations. `paraph calibrate` later fits the
thresholds to the bank's own items.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from paraph.features.halves import halves
from paraph.finding.rescan import rescan
from paraph.finding.signature import Ink
from paraph.methods.base import Method, Specimen
from paraph.methods.drift import allowance
from paraph.methods.tail import LEVELS, Curve
from paraph.types import Arrays, Floats

#: Each factor of e in signatories costs this many deviations, which cut strangers' passes by that factor.
_RIVALRY = 0.4
#: Each factor of e in imitations on one item costs this many, which cut imitations' passes by that factor.
_FURTHER_TRIES = 0.65
#: A signature that scores above this is a try at the writer's. Most imitations do, and few strangers.
_TRY = -5.5
#: How far later signatures lie above held-out references on a standardised scale, as a row of `calibrate`.
#: A trial with many references is made with fewer, while few references of one sitting are unusually alike.
_LATER = np.array([0.3, -0.1])
#: What is known beforehand weighs as much as this many held-out references.
_PRIOR_WEIGHT = 12.0
#: A held-out reference counts as no further out than this many deviations: it may be in another hand.
_FURTHEST = 4.0
#: With nothing held out, genuine scores are taken to lie this many of strangers' deviations above theirs.
_ASSUMED_GAP = 4.0
#: Later signatures spread this much wider than references from which the odd ones were left out.
#: It does not follow how many were, or some accounts' paid forgeries would lower everyone's mark.
_HIDDEN_BY_PICKING = 0.25
_SOME_REFERENCES = 5
_MAD_TO_DEVIATION = 1.4826


def make_specimen(method: Method, vocabulary: Arrays, ink: Ink) -> list[Arrays]:
    """A reference's features, then those of its simulated rescans, then those of any halves."""
    views = [ink, *(rescan(ink, variant) for variant in range(method.rescans))]
    views += halves(ink) if method.halves else ()
    return [method.extract(vocabulary, view) for view in views]


def trial(
    method: Method,
    cohort: Arrays,
    specimens: Sequence[Specimen],
    cohort_index: int | None,
    strangers: Sequence[Specimen],
) -> Arrays:
    """One sample writer's `raw` scores for their own held-out references and for other writers' specimens.

    The other arrays say of each score how many `references` the model had, and whether the signature was
    `genuine` and `rescanned`.
    """
    raw, labels, tried = [], [], set()
    for used, unused in _splits(specimens):
        held_out = list(map(method.genuine, unused))
        others = [] if len(used) in tried else [views[:2] for views in strangers]
        tried.add(len(used))
        features = [method.with_another_pen(view) for views in (*held_out, *others) for view in views]
        if features:
            raw += method.score(cohort, method.train(cohort, used, cohort_index), features).tolist()
        for genuine, group in ((True, held_out), (False, others)):
            labels += [(len(used), genuine, index > 0) for views in group for index in range(len(views))]
    references, own, rescanned = np.array(labels, np.int64).reshape(-1, 3).T
    return {"raw": np.array(raw), "references": references, "genuine": own > 0, "rescanned": rescanned > 0}


def _splits(specimens: Sequence[Specimen]) -> Iterator[tuple[list[Specimen], list[Specimen]]]:
    """References to train on and to hold out. It trains on one, on three, and on either end of them all."""
    most = max(1, len(specimens) * 3 // 4)
    for count in sorted({1, min(3, most), most}):
        yield list(specimens[:count]), list(specimens[count : count + 4])
    if len(specimens) > 1:
        yield list(specimens[-most:]), list(specimens[:-most])


def calibrate(
    method: Method, trials: Sequence[Arrays], synthetic: Sequence[bool], picked: float = 0
) -> Arrays:
    """What `standardise` and `threshold` need, from the sample writers' trials.

    `centre` and `variance` of genuine raw scores each have a row for crops and one for cheques.
    A row holds the value with very many references, and what is added with only one.
    The share `picked` of the references were chosen for being typical of their hand.
    """
    scores = {name: np.concatenate([one[name] for one in trials]) for name in trials[0]}
    scores["synthetic"] = np.repeat(synthetic, [len(one["raw"]) for one in trials])
    lines = []
    for rescanned in (False, True):
        kind = scores["rescanned"] == (rescanned and method.rescans > 0)
        lines.append(_lines(method, {name: values[kind] for name, values in scores.items()}))
    calibration = dict(zip(("centre", "variance"), np.array(lines).swapaxes(0, 1), strict=True))
    if method.standardised:
        # References that differ more than usual have shown some of the drift already.
        calibration["drift"] = 1 / _at(calibration["variance"], _SOME_REFERENCES).clip(1)
    calibration["variance"] *= (1 + _HIDDEN_BY_PICKING * picked) ** 2
    if method.fixed_threshold is not None:
        calibration["fixed_threshold"] = np.array([method.fixed_threshold])
    return calibration


def _lines(method: Method, scores: Arrays) -> tuple[Floats, Floats]:
    """The centre and the variance for one kind of image."""
    raw, references, weights = _evidence(method, scores)
    errors = raw - _at(_fit(raw, references, weights), references)
    middle = np.median(errors)
    raw = raw + np.maximum(
        middle - _FURTHEST * _MAD_TO_DEVIATION * np.median(abs(errors - middle)) - errors, 0
    )
    centre = _fit(raw, references, weights)

    # Only the low side matters to a threshold, and it is the longer one.
    squares = 2 * np.minimum(raw - _at(centre, references), 0) ** 2
    usual = np.average(squares, weights=weights) + 1e-12
    ends = _at(_fit(squares, references, weights), np.array([np.inf, 1]))
    many, one = ends.clip(usual / 2, 2 * usual)
    return centre + _LATER * method.standardised, np.array([many, one - many])


def _evidence(method: Method, scores: Arrays) -> tuple[Floats, NDArray[np.int64], Floats]:
    """Genuine raw scores, their reference counts and their weights: the real writers', then a prior."""
    raw, references, genuine = scores["raw"], scores["references"], scores["genuine"]
    real, generated = genuine & ~scores["synthetic"], genuine & scores["synthetic"]
    prior, counts = np.array([-1.0, 1.0, -1.0, 1.0]), np.array([1, 1, 10, 10])
    if not method.standardised and genuine.any():
        known = generated if generated.any() else real
        prior, counts = raw[known], references[known]
    elif not method.standardised:
        prior = raw.mean() + raw.std() * (_ASSUMED_GAP + prior)
    # The rescans of one reference tell as much as one signature.
    views = method.rescans if scores["rescanned"].any() else 1
    weights = np.repeat([1 / views, _PRIOR_WEIGHT / len(prior)], [real.sum(), len(prior)])
    return np.concatenate([raw[real], prior]), np.concatenate([references[real], counts]), weights


def _fit(values: Floats, references: NDArray[np.int64], weights: Floats) -> Floats:
    """The line through `values` against 1 / sqrt(references). It is level where the counts are all alike."""
    scarcity = references**-0.5
    middle, mean = np.average(scarcity, weights=weights), np.average(values, weights=weights)
    slope = weights @ ((scarcity - middle) * (values - mean)) / (weights @ (scarcity - middle) ** 2 + 1e-3)
    return np.array([mean - slope * middle, slope])


def _at(line: Floats, references: int | NDArray[np.int64] | Floats) -> Floats:
    value: Floats = line[..., 0] + line[..., 1] / np.sqrt(references)
    return value


def deviations(calibration: Arrays, raw: Floats, references: int, from_cheque: NDArray[np.bool_]) -> Floats:
    """How far each raw score lies above the typical genuine one, in standard deviations."""
    kind = from_cheque.astype(np.intp)
    centre, variance = (_at(calibration[name], references)[kind] for name in ("centre", "variance"))
    scores: Floats = (raw - centre) / np.sqrt(variance)
    return scores


def standardise(
    calibration: Arrays,
    raw: Floats,
    references: int,
    from_cheque: NDArray[np.bool_],
    signatories: int = 1,
    one_sitting: float = 0,
) -> Floats:
    """The reported scores: about standard normal for genuine signatures, and lower for forgeries.

    An account gets the best score of its `signatories`, so each of theirs is lowered to make up for that.
    The more of the references are from `one_sitting`, the more drift is allowed for.
    """
    if "fixed_threshold" in calibration:
        return raw
    scores = deviations(calibration, raw, references, from_cheque) - _RIVALRY * math.log(signatories)
    if "drift" in calibration:
        scores += calibration["drift"][from_cheque.astype(np.intp)] * allowance(references, one_sitting)
    return scores


def allowing_for_tries(calibration: Arrays, scores: Floats) -> Floats:
    """The scores of one item's signatures for one writer, lowered if several of them resemble the writer's.

    The best decides, so each further imitation would be another chance to pass.
    """
    if "fixed_threshold" in calibration:
        return scores
    tries = int((scores > _TRY).sum())
    return scores - _FURTHER_TRIES * math.log(max(1, tries))


def threshold(calibration: Arrays, budget: float) -> float:
    """The score that an item must exceed, so that `budget` per cent of genuine items are referred."""
    if "fixed_threshold" in calibration:
        return float(calibration["fixed_threshold"][0])
    level = NormalDist().inv_cdf(budget / 100)
    usual = Curve().score_at(np.array([level]))[0]
    if "thresholds" not in calibration:
        return float(usual)
    return float(usual + np.interp(level, LEVELS, calibration["thresholds"] - Curve().score_at(LEVELS)))
