import cv2
import numpy as np
import pytest

from paraph.finding.outline import outline_of
from paraph.finding.pose import Pose
from paraph.finding.skew import slope_of
from paraph.finding.view import View, corners_of, projected


@pytest.mark.parametrize("slope", [-0.2, -0.03, 0, 0.08, 0.25])
def test_the_slope_of_lines_is_measured(slope):
    dark = np.zeros((224, 512), np.float32)
    for y in range(-100, 330, 37):
        cv2.line(dark, (0, y), (511, round(y + 511 * slope)), 1)
    assert slope_of(dark) == pytest.approx(slope, abs=0.011)


def test_a_blank_page_is_level():
    assert slope_of(np.zeros((32, 64), np.float32)) == 0


@pytest.mark.parametrize("quarters", range(4))
def test_righting_a_sheet_undoes_its_turns(quarters):
    upright = np.random.default_rng(0).integers(256, size=(30, 70), dtype=np.uint8)
    given = np.ascontiguousarray(np.rot90(upright, -quarters))
    pose = Pose.filling(given.shape).righted(quarters)
    assert np.array_equal(View(given).warped(pose.to_image, pose.box).pixels, upright)


def test_the_corners_of_a_sheet_in_perspective_are_found_in_order():
    corners = np.array([(330, 300), (1200, 380), (1330, 850), (180, 760)])
    photo = cv2.fillConvexPoly(np.full((1200, 1600), 90, np.uint8), corners, 220)
    rough = cv2.fillConvexPoly(
        np.full(photo.shape, -4, np.float32), corners + np.array([(-40, 20), (30, -25), (0, 30), (35, 0)]), 4
    )
    found = outline_of(View(photo), cv2.resize(rough, (48, 36), interpolation=cv2.INTER_AREA))
    assert np.abs(found - corners).max() < 8
    pose = Pose.between(found)
    np.testing.assert_allclose(projected(corners_of(pose.box), pose.to_image), found, atol=0.01)


@pytest.mark.parametrize("logit", [-3, 3])
def test_an_image_that_is_all_sheet_or_none_has_no_outline(logit):
    assert outline_of(View(np.zeros((600, 1400), np.uint8)), np.full((28, 64), logit, np.float32)) is None
