"""The answers that the networks are taught agree with the pixels that they are shown."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from training.examples import cleaner, describer, detector
from training.pages import cheques, fonts
from training.pages.hands import SCRIPTS, Hand

from paraph.features.fused.frame import SPREAD
from paraph.finding.voting import CELL


def drawn(module, seeds):
    return [example for seed in seeds for example in module.draw(np.random.default_rng(seed))]


@pytest.mark.parametrize("module", [detector, cleaner, describer])
def test_a_seed_gives_the_same_examples_whatever_was_drawn_before(module):
    first, _, again = (drawn(module, [seed]) for seed in (1, 2, 1))
    np.testing.assert_equal(again, first)


def test_each_cell_with_strokes_shows_ink_and_lies_in_its_box():
    signed = [example for example in drawn(detector, range(30)) if example["maps"][0].any()]
    assert len(signed) > 15
    for example in signed:
        rows, columns = np.nonzero(example["maps"][0] == 1)
        middles, boxes = (np.array([columns, rows]) + 0.5) * CELL, example["boxes"][:, rows, columns]
        assert (boxes[:2] - CELL < middles).all() and (middles < boxes[2:] + CELL).all()
        dark = example["planes"][0]
        assert (dark.reshape(len(dark) // CELL, CELL, -1, CELL).max(axis=(1, 3))[rows, columns] > 0.1).all()


def test_the_cleaner_is_shown_both_kinds_of_ink_and_the_signature_is_in_the_box():
    own = outside = other = 0
    for example in drawn(cleaner, range(5)):
        (dark, box), (covered,) = example["planes"], example["covered"]
        own += (dark * covered).sum()
        outside += (dark * covered * (1 - box)).sum()
        other += (dark * (1 - covered)).sum()
    assert 0 < outside < 0.2 * own and 0.2 * own < other < 5 * own


def test_the_marked_places_lie_on_the_strokes_of_every_signature():
    for example in drawn(describer, range(8)):
        on_ink = []
        for planes, places in zip(example["planes"], SPREAD * example["places"], strict=True):
            near = cv2.dilate(planes[0], np.ones((3, 3), np.uint8))
            on_ink += list(ndimage.map_coordinates(near, places.T[::-1], order=0) > 40)
        assert np.mean(on_ink) > 0.8


def test_imitations_stray_further_than_the_writer_does():
    def distance(one, other):
        return np.hypot(*(one - one.mean(axis=0) - other + other.mean(axis=0)).T).mean()

    places = [example["places"] for example in drawn(describer, range(20))]
    own, imitated = (np.median([distance(each[0], each[other]) for each in places]) for other in (1, -1))
    assert 0 < 1.2 * own < imitated < 0.5


def test_cheques_bear_no_one_or_two_signatures():
    assert {len(cheques.front(np.random.default_rng(seed)).signatures) for seed in range(25)} == {0, 1, 2}


@pytest.mark.parametrize("script", SCRIPTS)
def test_every_script_can_be_written(script):
    rng = np.random.default_rng(0)
    assert fonts.faces("hand", script)
    assert np.ptp(Hand.random(rng, script).line(rng, 20, "name")[:, 0]) > 5
