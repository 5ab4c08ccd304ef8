"""Calibration of a stand-in method, whose scores follow a known law."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

from paraph.checks.budget import by_amount
from paraph.errors import ParaphError
from paraph.methods.base import Method
from paraph.methods.calibration import calibrate, standardise, threshold, trial

SIZE = 30
RANDOM = np.random.default_rng(0)
HANDS = 1.5 * RANDOM.normal(size=(100, SIZE))


@dataclass(frozen=True)
class NearestMean(Method):
    name: ClassVar[str] = "nearest-mean"
    rescans: ClassVar[int] = 1

    def extract(self, vocabulary, ink):
        raise NotImplementedError

    def feature_arrays(self):
        return {}

    def train(self, cohort, specimens, cohort_index):
        return {"mean": np.mean([views[0]["point"] for views in specimens], axis=0)}

    def score(self, cohort, model, features):
        return -np.linalg.norm([one["point"] - model["mean"] for one in features], axis=1)

    def outline(self, cohort, features):
        raise NotImplementedError


class FixedRule(NearestMean):
    fixed_threshold = -7.0


def sign(writer, count, random):
    """Specimens, whose rescans are noisier."""
    points = HANDS[writer] + random.normal(size=(count, SIZE))
    return [[{"point": point}, {"point": point + 0.7 * random.normal(size=SIZE)}] for point in points]


def calibrated(counts, method=None, synthetic=(), picked=0):
    method, random = method or NearestMean(), np.random.default_rng(1)
    writers = [sign(writer, count, random) for writer, count in enumerate(counts)]
    trials = [
        trial(method, {}, own, cohort_index, [other[0] for other in writers[:9] if other is not own])
        for cohort_index, own in enumerate(writers)
    ]
    return calibrate(
        method, trials, [cohort_index in synthetic for cohort_index in range(len(writers))], picked
    )


def scores(calibration, references, from_cheque=False, forged=False, signatories=1):
    """Of 40 new signatures for each writer."""
    method, random, found = NearestMean(), np.random.default_rng(2), []
    for writer in range(len(HANDS)):
        model = method.train({}, sign(writer, references, random), None)
        raw = method.score({}, model, [views[from_cheque] for views in sign(writer - forged, 40, random)])
        found += list(standardise(calibration, raw, references, np.full(40, from_cheque), signatories))
    return np.array(found)


@pytest.mark.parametrize("from_cheque", [False, True])
@pytest.mark.parametrize("references", [1, 3, 10])
def test_the_budget_comes_true_for_any_count_and_kind_of_image(references, from_cheque):
    calibration = calibrated([10, 6, 3, 1] * 25)
    genuine = scores(calibration, references, from_cheque)
    for budget in 3, 20:
        assert budget / 3 < 100 * np.mean(genuine <= threshold(calibration, budget)) < 2 * budget


def test_synthetic_writers_stand_in_for_a_lone_reference():
    calibration = calibrated([1] + [8] * 15, synthetic=range(1, 16))
    assert 0.05 < np.mean(scores(calibration, 1) <= threshold(calibration, 20)) < 0.4


def test_with_nothing_to_hold_out_strangers_are_still_referred():
    calibration = calibrated([1] * 30)
    assert np.mean(scores(calibration, 1, forged=True) > threshold(calibration, 3)) < 0.05


def test_references_that_were_picked_for_being_typical_are_allowed_a_wider_spread():
    every, picked = (scores(calibrated([5] * 20, picked=share), 5) for share in (0, 1))
    assert picked.std() == pytest.approx(every.std() / 1.25)


def test_more_signatories_lower_every_score():
    calibration = calibrated([5] * 20)
    one, two, five = (scores(calibration, 5, forged=True, signatories=count) for count in (1, 2, 5))
    bar = np.percentile(one, 99)
    assert 2 * np.mean(two > bar) < 0.015
    assert 5 * np.mean(five > bar) < 0.015


def test_a_fixed_rule_ignores_the_budget():
    calibration = calibrated([5] * 20, FixedRule())
    assert threshold(calibration, 1) == threshold(calibration, 30) == -7
    assert standardise(calibration, np.array([-6.5]), 5, np.array([True]), 2).tolist() == [-6.5]


@pytest.mark.parametrize("budget", [0, -1, 50.5, float("nan")])
def test_an_impossible_budget_is_refused(budget):
    with pytest.raises(ParaphError, match="above 0 and at most 50"):
        by_amount(budget)
