import cv2
import numpy as np
import pytest

from paraph.finding.rules import without_rules
from paraph.finding.rules_kernel import fit_line, median_crossing


def test_a_rule_is_fitted_by_least_squares_to_its_thin_columns():
    x = np.arange(1200)
    tops = np.rint(40 + 0.008 * x + np.random.default_rng(0).normal(0, 0.3, len(x)))
    spans = np.array([tops, tops + 3], np.int32)
    spans[0, 500:520] -= 25  # a stroke rests on it
    thin = spans[1] - spans[0] == 3
    astray = np.zeros(len(x))
    count, row, slope = fit_line(spans, astray, 3.0, 4.0)
    assert count == thin.sum()
    assert np.allclose((slope, row), np.polyfit(x[thin], spans.mean(axis=0)[thin], 1), rtol=0.002)
    assert (astray[~thin] > 5).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_median_crossing_is_the_middle_of_a_stable_sort(seed):
    rows, heights = np.random.default_rng(seed).integers(1, 7, (2, 90), np.int32)
    near = np.flatnonzero((rows == 3) | (rows == 4))
    expected = near[heights[near].argsort(kind="stable")[len(near) // 2]]
    assert median_crossing(rows, heights, 3, np.zeros(7, np.int32)) == expected


def test_a_box_goes_and_the_strokes_across_its_sides_stay():
    pen = np.zeros((300, 700), np.uint8)
    cv2.line(pen, (300, 150), (330, 280), 255, 3)
    cv2.line(pen, (520, 120), (660, 140), 255, 3)
    cleaned, rules = without_rules(
        cv2.rectangle(pen.copy(), (60, 50), (600, 230), 255, 2), lambda line: False
    )
    assert len(rules) == 2
    assert cleaned[pen > 0].mean() > 0.98 * 255
    assert np.count_nonzero(cleaned & ~pen) < 0.03 * np.count_nonzero(pen)
