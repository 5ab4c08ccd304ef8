import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.metrics import roc_curve

from paraph.methods.metrics import CAUGHT_AT, Outcomes, equal_error_rate, measure

scores = st.lists(st.integers(-4, 4), min_size=1, max_size=12).map(lambda values: np.array(values, float))


def outcomes(rows):
    """From (writer, truth, score, place); an item passes with a positive score."""
    writer, truth, score, place = map(np.array, zip(*rows, strict=True))
    verdict = np.where(score > 0, "match", "mismatch")
    return Outcomes(
        np.arange(len(rows)).astype(str), writer, truth, verdict, score, np.zeros(len(rows)), place
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(scores, scores)
def test_the_equal_error_rate_is_where_the_roc_curve_meets_the_diagonal(genuine, forged):
    accepted, kept, _ = roc_curve([1] * len(genuine) + [0] * len(forged), [*genuine, *forged])
    steps = np.arange(len(kept))
    at = brentq(lambda step: np.interp(step, steps, 1 - kept - accepted), 0, steps[-1])
    assert equal_error_rate(genuine, forged) == pytest.approx(100 * np.interp(at, steps, accepted), abs=1e-6)


def test_rates_on_a_set_small_enough_to_count():
    rates = measure(
        outcomes(
            [
                ("a", "genuine", 4.0, 1),
                ("a", "genuine", 3.0, 2),
                ("a", "skilled", 2.0, np.nan),
                ("b", "genuine", 1.0, 1),
                ("b", "genuine", -np.inf, np.inf),
                ("b", "skilled", -1.0, np.nan),
            ]
        )
    )
    assert {name: rate.value for name, rate in rates.items()} == {
        "genuine_referred": 25,
        "skilled_passed": 50,
        "skilled_eer": 50,
        "skilled_eer_per_writer": 25,
        **dict.fromkeys(CAUGHT_AT, 0),
        "identified": 50,
        "shortlisted": 75,
    }


def test_the_share_caught_is_at_the_highest_threshold_that_keeps_to_the_budget():
    genuine = [("a", "genuine", float(score), 1) for score in range(1000)]
    skilled = [("a", "skilled", score + 0.5, np.nan) for score in range(-50, 50)]
    rates = measure(outcomes(genuine + skilled))
    assert [rates[name].value for name in CAUGHT_AT] == pytest.approx([53, 60, 80])


def test_an_interval_is_wide_when_the_errors_belong_to_few_writers():
    def interval(fails):
        rows = [(str(w), "genuine", -1.0 if fails(w, n) else 1.0, 1) for w in range(20) for n in range(20)]
        return measure(outcomes(rows))["genuine_referred"]

    assert interval(lambda writer, item: item < 2) == (10, 10, 10)
    assert interval(lambda writer, item: writer < 2) == (10, 0, 25)
