"""Thresholds and shifts from 20,000 simulated scores, tried on later ones."""

import numpy as np
import pytest
from scipy import stats

from paraph.methods.calibration import threshold
from paraph.methods.mixture import FORGED, GENUINE, UNDECIDED, Mixture, histogram
from paraph.methods.shifts import BETWEEN, Histories

ITEMS, WRITERS = 20_000, 400
BUDGETS = 0.3, 1, 3, 5
#: None of these is the curve that is fitted.
LAWS = {
    "normal": stats.norm(),
    "skewed": stats.skewnorm(-3, 1.2, 1.6),
    "heavy": stats.t(8, scale=0.85),
    "exponential": stats.gumbel_l(0.3, 0.75),
}


class Bank:
    """Its scores lie lower than the usual ones, and 2% of its items are forged."""

    def __init__(self, law, *, reviewed):
        self.law, self.random = LAWS[law], np.random.default_rng(0)
        self.centres = self.random.normal(-0.5, 0.45, WRITERS)
        self.writers, self.scores = self.genuine(ITEMS)
        is_forged = self.random.random(ITEMS) < 0.02
        self.scores[is_forged] = self.forgeries(is_forged.sum())
        self.decisions = np.where(
            reviewed & (self.scores < -2.3), np.where(is_forged, FORGED, GENUINE), UNDECIDED
        )

    def genuine(self, count):
        writers = np.arange(count) % WRITERS
        return writers, self.centres[writers] + self.law.rvs(count, random_state=self.random)

    def forgeries(self, count):
        return self.random.normal(np.where(self.random.random(count) < 0.7, -5.2, -10), 1.6)

    def add(self, writer, scores):
        self.writers = np.append(self.writers, np.full(len(scores), writer))
        self.scores = np.append(self.scores, scores)
        self.decisions = np.append(self.decisions, np.full(len(scores), UNDECIDED))

    def calibrated(self):
        """Each writer's shift, and the calibration."""
        curve = Mixture.fit(histogram(self.scores, self.decisions)).curve
        histories = Histories(self.writers, self.scores, self.decisions, curve)
        between = BETWEEN[histories.likelihoods().argmax()]
        by_writer, by_item = histories.shifts(between)
        counts = histogram(self.scores - by_item, self.decisions, histories.weights(between))
        return by_writer, {"thresholds": Mixture.fit(counts).thresholds(counts)}


@pytest.mark.parametrize(
    ("law", "reviewed"), [("normal", False), ("skewed", False), *((law, True) for law in LAWS)]
)
def test_budgets_come_true_within_a_quarter_on_later_items(law, reviewed):
    bank = Bank(law, reviewed=reviewed)
    shifts, calibration = bank.calibrated()
    writers, later = bank.genuine(400_000)
    assert 100 * np.mean(later <= threshold({}, 1)) > 2
    for budget in BUDGETS:
        referred = 100 * np.mean(later - shifts[writers] <= threshold(calibration, budget))
        assert referred == pytest.approx(budget, rel=0.25), budget


def test_a_steady_writer_gets_a_higher_mark_and_only_analysts_can_lower_one():
    unreviewed, reviewed = (Bank("normal", reviewed=reviewed) for reviewed in (False, True))
    order, shifts = unreviewed.centres.argsort(), unreviewed.calibrated()[0]
    assert shifts[order[-40:]].mean() > 0.4
    assert shifts.min() == pytest.approx(0, abs=1e-9)
    assert reviewed.calibrated()[0][order[:40]].mean() < -0.3


@pytest.mark.parametrize("reviewed", [False, True])
@pytest.mark.parametrize("rank", [0, WRITERS // 2, -1])
def test_a_run_of_attempts_does_not_lower_the_accounts_mark(rank, reviewed):
    def mark():
        shifts, calibration = bank.calibrated()
        return shifts[victim] + threshold(calibration, 1)

    bank = Bank("normal", reviewed=reviewed)
    victim = bank.centres.argsort()[rank]
    before = mark()
    bank.add(victim, bank.random.normal(-3.2, 0.6, 400))
    assert mark() > before - 0.05


def test_the_usual_thresholds_allow_for_a_long_low_tail():
    assert threshold({}, 50) == 0
    assert threshold({}, 3) == pytest.approx(stats.norm.ppf(0.03), abs=0.05)
    assert threshold({}, 0.1) < stats.norm.ppf(0.001) - 0.25
    assert threshold({}, 0.001) < threshold({}, 0.01)
