from statistics import NormalDist

import numpy as np
import pyarrow as pa
import pytest

from paraph.reports.budgets import TRIED, alternatives, straying
from paraph.reports.tally import Tally
from paraph.store.columns import with_columns
from paraph.verdicts import Band, Result

BANDS = [Band(0, budget, NormalDist().inv_cdf(budget / 100)) for budget in TRIED]


def tally(scores, budget=3.0, unsigned=0):
    verdicts = np.where(scores > NormalDist().inv_cdf(budget / 100), "match", "mismatch").tolist()
    rows = pa.table({"verdict": verdicts + ["unsigned"] * unsigned, "score": [*scores, *[None] * unsigned]})
    rows = with_columns(Result, rows, item="", source="", extra={}, budget=budget)
    return Tally.of(rows, [band.threshold for band in BANDS], 0)


@pytest.mark.parametrize("items", [5, 40, 300, 5000])
@pytest.mark.parametrize("budget", [0.5, 3.0, 10.0])
def test_chance_and_a_few_forgeries_give_no_warning(items, budget):
    chance = np.random.default_rng(items)
    for forgeries in [0, 0.03] * 10:
        assert (
            straying(tally(chance.normal(size=items) - 6 * (chance.random(items) < forgeries), budget)) == []
        )


@pytest.mark.parametrize(("items", "shift"), [(100, -1.5), (2000, -0.8), (2000, 1.2)])
def test_scores_that_have_moved_give_a_warning_with_advice(items, shift):
    (warning,) = straying(tally(np.random.default_rng(0).normal(shift, size=items)))
    assert "budget is 3%" in warning and "changed scanner" in warning and "paraph calibrate" in warning
    assert ("let forgeries pass" in warning) == (shift > 0)


def test_the_budget_for_a_capacity_counts_the_other_referrals_too():
    scores = np.array([NormalDist().inv_cdf((n + 0.5) / 1000) for n in range(1000)])
    shown, fitting = alternatives(tally(scores, unsigned=20), BANDS, 62)
    assert fitting == 4 and [one.budget for one in shown] == [0.1, 0.2, 0.5, 1, 2, 3, 4, 5, 10]
    assert [(one.mismatches, one.referred) for one in shown[::6]] == [(1, 21), (40, 60)]
    assert alternatives(tally(scores, unsigned=20), BANDS, 20)[1] is None
