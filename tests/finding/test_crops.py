import cv2
import numpy as np
import pytest
from PIL import Image

from finding.scenes import laid, likeness, printed, shaded
from paraph.finding.find import find_signatures
from paraph.synthetic.signatures import draw_signature

SIGNATURE = draw_signature(1, 0)
PLAIN = find_signatures(SIGNATURE)


def test_a_crop_gives_tight_levelled_ink():
    x0, y0, x1, y1 = PLAIN.signatures[0].box
    pixels = PLAIN.signatures[0].ink.pixels
    assert (PLAIN.layout, PLAIN.problem, PLAIN.signatures[0].ink.from_cheque) == ("crop", None, False)
    assert cv2.boundingRect(pixels) == (0, 0, x1 - x0, y1 - y0)
    assert pixels.max() == 255 and len(np.unique(pixels)) <= 6
    assert pixels[SIGNATURE[y0:y1, x0:x1] < 128].all()


@pytest.mark.parametrize("margin", [1, 300, 1200])
def test_the_canvas_does_not_move_the_ink(margin):
    found = find_signatures(np.pad(SIGNATURE, margin, constant_values=255))
    assert np.array_equal(found.signatures[0].ink.pixels, PLAIN.signatures[0].ink.pixels)
    assert np.array_equal(found.signatures[0].box, np.add(PLAIN.signatures[0].box, margin))


@pytest.mark.parametrize(("ink", "paper"), [(0, 200), (140, 255), (120, 225), (20, 110)])
def test_the_shades_of_ink_and_paper_do_not_move_the_ink(ink, paper):
    found = find_signatures(shaded(SIGNATURE, ink, paper))
    assert np.abs(np.subtract(found.signatures[0].box, PLAIN.signatures[0].box)).max() <= 1
    assert likeness(found.signatures[0].ink, PLAIN.signatures[0].ink) > 0.99


def test_a_shadow_and_dust_are_not_ink():
    page = np.pad(SIGNATURE, 150, constant_values=255)
    page[20:23, 30:33] = page[-40:-37, 200:203] = 0
    found = find_signatures((page * np.linspace(1, 0.5, page.shape[1])).astype(np.uint8))
    assert np.abs(np.subtract(found.signatures[0].box, 150) - PLAIN.signatures[0].box).max() <= 1


def test_an_underline_drawn_in_one_straight_stroke_is_ink():
    page = np.pad(SIGNATURE, 30, constant_values=255)
    cv2.line(page, (60, len(page) - 18), (page.shape[1] - 70, len(page) - 32), 30, 3, cv2.LINE_AA)
    assert find_signatures(page).signatures[0].box.y1 >= len(page) - 17


def test_a_crop_cut_from_a_form_loses_its_rule_and_caption():
    page, box = laid(np.full((len(SIGNATURE) + 60, SIGNATURE.shape[1] + 80), 255, np.uint8), SIGNATURE, 40, 0)
    page[box.y1 - 25 : box.y1 - 22] = 0
    found = find_signatures(printed(page, "AUTHORIZED SIGNATURE", (60, len(page) - 10), 24))
    assert found.layout == "crop" and likeness(found.signatures[0].ink, PLAIN.signatures[0].ink) > 0.93


def test_large_ink_is_reduced_but_its_box_is_not():
    found = find_signatures(cv2.resize(SIGNATURE, None, fx=4, fy=4))
    assert max(found.signatures[0].ink.pixels.shape) == 1000
    assert np.abs(np.divide(found.signatures[0].box, 4) - PLAIN.signatures[0].box).max() <= 2


def blank():
    return np.full((200, 500), 255, np.uint8)


@pytest.mark.parametrize(
    ("pixels", "problem", "words"),
    [
        (blank(), "unsigned", "no writing"),
        (np.random.default_rng(0).normal(220, 3, (200, 500)).astype(np.uint8), "unsigned", "no writing"),
        (cv2.ellipse(blank(), (250, 100), (70, 30), 20, 0, 360, 0, -1), "unsigned", "smudge"),
        (printed(blank(), "SPECIMEN", (20, 140), 90), "unsigned", "typed"),
        (shaded(SIGNATURE, 232, 255), "poor-image", "faint"),
        (shaded(SIGNATURE, 0, 30), "poor-image", "dark"),
        (cv2.resize(SIGNATURE, (40, 16), interpolation=cv2.INTER_AREA), "poor-image", "coarse"),
    ],
    ids=["blank", "grain", "smudge", "typed", "faint", "dark", "coarse"],
)
def test_what_cannot_be_judged_says_why(pixels, problem, words):
    found = find_signatures(pixels)
    assert (found.problem, found.signatures) == (problem, ()) and words in found.detail


@pytest.mark.parametrize("name", ["cedar", "cedar-originals", "bengali", "hindi", "utsig"])
def test_real_crops_stay_whole(shared_data, name):
    files = sorted((shared_data / name).glob("w*/*"))
    for file in files[:: len(files) // 40]:
        pixels = np.asarray(Image.open(file).convert("L"))
        found = find_signatures(pixels)
        assert (found.layout, found.problem) == ("crop", None), file
        x0, y0, x1, y1 = found.signatures[0].box
        strokes = pixels < (int(pixels.min()) + np.median(pixels)) / 2
        kept = cv2.resize(found.signatures[0].ink.pixels, (x1 - x0, y1 - y0))[strokes[y0:y1, x0:x1]]
        assert np.count_nonzero(kept) > 0.98 * strokes.sum(), file
