import cv2
import numpy as np
import pytest

from paraph.finding.stacks import stacked
from paraph.finding.view import View


def loops(*corners, tall=90):
    """The darkness of a window with a ring of 200 pixels' width at each corner."""
    dark = np.zeros((300, 500), np.uint8)
    for x, y in corners:
        cv2.ellipse(dark, (x + 100, y + tall // 2), (100, tall // 2), 0, 0, 360, 255, 3)
    return View(dark)


def test_two_writings_with_a_clear_row_between_them_are_two():
    boxes = stacked(loops((20, 20), (40, 130)), 600)
    np.testing.assert_allclose(boxes, [(20, 20, 220, 110), (40, 130, 240, 220)], atol=3)


@pytest.mark.parametrize(
    "dark",
    [
        pytest.param(loops(), id="blank"),
        pytest.param(loops((20, 20)), id="one"),
        pytest.param(loops((20, 20), (40, 90)), id="overlapping"),
        pytest.param(loops((200, 20), (20, 130)), id="a rising name"),
        pytest.param(loops((20, 20), (20, 80), tall=40), id="a name and its flourish"),
    ],
)
def test_the_parts_of_one_signature_are_not(dark):
    assert stacked(dark, 600) == []
