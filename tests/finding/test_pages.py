"""Pages that are neither crops nor cheques, the options, odd images and the explanation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from finding.scenes import cheque, laid, likeness, overlap, printed, rescanned
from paraph.errors import Unreadable
from paraph.finding.explain import explain
from paraph.finding.find import find_signatures
from paraph.synthetic.signatures import draw_signature
from paraph.types import Box

SPECIMENS = [draw_signature(4, take) for take in range(3)]
PITCH = max(len(specimen) for specimen in SPECIMENS) + 120


def card(with_print=True):
    page, boxes = np.full((3 * PITCH + 300, 1300), 255, np.uint8), []
    for row, specimen in enumerate(SPECIMENS):
        page, box = laid(page, specimen, 250, 220 + row * PITCH)
        boxes.append(box)
        if with_print:
            page[box.y1 - 20 : box.y1 - 17, 100:1200] = 0
            page = printed(page, f"Specimen signature {row + 1}", (260, box.y1 + 30), 28)
    if with_print:
        page = printed(page, "SIGNATURE CARD   Account 0012345678", (100, 100), 44)
        page = printed(page, "The holder should write the usual name in black on each line", (100, 160), 28)
    return page, boxes


@pytest.mark.parametrize("with_print", [True, False])
def test_a_card_is_not_guessed_at(with_print):
    found = find_signatures(card(with_print)[0])
    assert (found.layout, found.problem) == ("other", "poor-image") and "box" in found.detail


@pytest.mark.parametrize("degrees", [0, 2, 180])
def test_a_box_picks_one_specimen_without_its_rule_and_caption(degrees):
    page, boxes = card()
    for specimen, box in zip(SPECIMENS, boxes, strict=True):
        pixels, tight = rescanned(page, box, degrees)
        found = find_signatures(pixels, box=Box(*np.add(tight, (-40, -30, 40, 45)).tolist()))
        assert found.layout == "crop" and overlap(found.signatures[0].box, tight) > 0.75
        assert likeness(found.signatures[0].ink, find_signatures(specimen).signatures[0].ink) > 0.9


def test_an_empty_box_on_a_card_is_unsigned():
    page, boxes = card()
    assert find_signatures(page, box=Box(1000, boxes[0].y0, 1290, boxes[0].y1 + 20)).problem == "unsigned"


def test_a_box_on_a_cheque_gives_the_same_ink():
    pixels, box = cheque(0)
    found = find_signatures(pixels, box=box)
    assert (
        found.signatures[0].ink.from_cheque
        and likeness(found.signatures[0].ink, find_signatures(pixels).signatures[0].ink) > 0.97
    )


@pytest.mark.parametrize("box", [Box(2000, 0, 2300, 100), Box(-300, -90, 50, 20), Box(50, 50, 50, 90)])
def test_a_box_off_the_page_is_unreadable(box):
    with pytest.raises(Unreadable, match="box"):
        find_signatures(cheque(0)[0], box=box)


@pytest.mark.parametrize("degrees", [0, 180])
@pytest.mark.parametrize("form", ["cheque", "card"])
def test_a_region_is_a_part_of_the_upright_page(form, degrees):
    if form == "card":
        page, (box, *_) = card()
    else:
        page, box = laid(cheque(2, signed=False)[0], SPECIMENS[0][::2, ::2], 560, 420)
    region = tuple(np.add(box, (-20, -10, 20, 10)) / (page.shape[::-1] * 2))
    pixels, box = rescanned(page, box, degrees)
    assert overlap(find_signatures(pixels, region=region).signatures[0].box, box) > 0.7


def test_the_layout_can_be_forced():
    pixels, box = cheque(0)
    assert overlap(find_signatures(pixels, layout="crop").signatures[0].box, box) < 0.2
    assert find_signatures(card()[0], layout="cheque").layout == "cheque"


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    shape=st.tuples(*[st.sampled_from([1, 2, 9, 60, 300, 700])] * 2),
    grain=st.sampled_from([(1, 1), (3, 3), (9, 7), (2, 200), (40, 3)]),
    share=st.sampled_from([0, 0.01, 0.1, 0.3, 1]),
    shades=st.sampled_from([(0, 255), (90, 200), (250, 255)]),
    layout=st.sampled_from(["auto", "crop", "cheque"]),
    region=st.sampled_from([None, (0, 0, 1, 1), (0.5, 0.5, 0.51, 0.9)]),
)
def test_any_image_gets_ink_or_a_reason(shape, grain, share, shades, layout, region):
    cells = np.random.default_rng(0).random(np.floor_divide(shape, grain) + 1) < share
    pixels = np.where(np.kron(cells, np.ones(grain)), *shades).astype(np.uint8)[: shape[0], : shape[1]]
    found = find_signatures(pixels, layout=layout, region=region)
    if found.problem:
        assert found.detail and (found.problem == "poor-image" or not found.signatures)
    else:
        x0, y0, x1, y1 = found.signatures[0].box
        assert found.signatures[0].ink.pixels.any() and 0 <= x0 < x1 <= shape[1] and 0 <= y0 < y1 <= shape[0]


@pytest.mark.parametrize("name", ["pillow-hopper.jpg", "pillow-tiff_strip_ycbcr_jpeg_2x2_sampling.tif"])
def test_a_photograph_is_no_signature(shared_data, name):
    assert (
        find_signatures(np.asarray(Image.open(shared_data / "scans" / name).convert("L"))).layout == "other"
    )


def test_a_huge_page_of_noise_is_a_poor_image():
    noise = np.random.default_rng(0).integers(256, size=(5000, 4000), dtype=np.uint8)
    assert find_signatures(noise).problem == "poor-image"


def test_the_explanation_shows_what_was_removed_in_red():
    def red(image):
        pixels = np.asarray(image).astype(int)
        return np.count_nonzero(pixels[..., 0] - pixels[..., 1] > 100)

    whole, crop = explain(cheque(0)[0]), explain(SPECIMENS[0])
    assert whole.height > 2 * crop.height and red(whole) > 300 and red(crop) == 0
    assert explain(np.zeros((1, 1), np.uint8)).height > 0
