import numpy as np
import pytest

from paraph.finding.voting import CELL, elect
from paraph.types import Box

LEFT, RIGHT, BOTH = Box(40, 40, 120, 80), Box(128, 40, 232, 80), Box(40, 40, 232, 80)


def elected(*claims, paired):
    """Each claim is the cells' own area and the box that they vote for."""
    strokes, reach = np.zeros((28, 64), np.float32), np.zeros((4, 28, 64), np.float32)
    y, x = (np.indices(strokes.shape) + 0.5) * CELL
    for area, box in claims:
        inside = (x > area.x0) & (x < area.x1) & (y > area.y0) & (y < area.y1)
        strokes[inside] = 0.9
        reach[:, inside] = np.array([x - box.x0, y - box.y0, box.x1 - x, box.y1 - y])[:, inside]
    return sorted(each.box for each in elect(strokes, np.full_like(strokes, paired), reach))


def test_no_strokes_elect_nothing():
    assert elected(paired=0.1) == []


def test_words_that_vote_for_one_box_are_one_signature():
    assert elected((LEFT, BOTH), (RIGHT, BOTH), paired=0.1) == [BOTH]


@pytest.mark.parametrize(("paired", "expected"), [(0.1, [BOTH]), (0.95, [LEFT, RIGHT])])
def test_touching_boxes_are_two_only_if_their_cells_see_a_neighbour(paired, expected):
    assert elected((LEFT, LEFT), (RIGHT, RIGHT), paired=paired) == expected


def test_distant_boxes_are_never_joined():
    far = Box(360, 160, 480, 200)
    assert elected((LEFT, LEFT), (far, far), paired=0.1) == [LEFT, far]
