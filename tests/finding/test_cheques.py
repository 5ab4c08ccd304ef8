import csv

import cv2
import numpy as np
import pytest
from PIL import Image

from finding.scenes import cheque, laid, likeness, overlap, printed, rescanned, shaded
from paraph.finding.find import find_signatures
from paraph.finding.view import moved
from paraph.synthetic.signatures import draw_signature

DESIGNS = range(24)


@pytest.mark.parametrize("grey", [False, True])
def test_the_signature_is_found_on_any_design(grey):
    overlaps = []
    for design in DESIGNS:
        pixels, box = cheque(design, grey=grey)
        found = find_signatures(pixels)
        assert found.layout == "cheque" and found.signatures[0].ink.from_cheque, design
        overlaps.append(overlap(found.signatures[0].box, box))
    assert min(overlaps) > 0.6 and np.mean(overlaps) > 0.9


def test_a_cheque_with_only_print_and_other_entries_is_unsigned():
    problems = [find_signatures(cheque(design, signed=False)[0]).problem for design in DESIGNS]
    assert problems == ["unsigned"] * len(DESIGNS)


def test_a_smudge_is_no_signature():
    pixels = cheque(0, signed=False)[0].copy()
    x0, y0, x1, y1 = cheque(0)[1]
    cv2.ellipse(pixels, ((x0 + x1) // 2, (y0 + y1) // 2), (60, 22), 10, 0, 360, 0, -1)
    assert find_signatures(pixels).problem == "unsigned"


@pytest.mark.parametrize("grain", [0.8, 1.5])
def test_a_smudge_that_the_scanner_broke_up_is_no_signature(grain):
    pixels = cheque(0, signed=False)[0].copy()
    x0, y0, x1, _ = cheque(0)[1]
    smudge = cv2.ellipse(np.zeros_like(pixels), ((x0 + x1) // 2, y0 + 30), (80, 28), 10, 0, 360, 1, -1)
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=pixels.shape), (0, 0), grain)
    pixels[(smudge > 0) & (noise > 0)] = 0
    assert find_signatures(pixels).problem == "unsigned"


def test_a_whole_signature_is_found_on_a_cheque_worn_down_to_its_logo():
    page = np.full((630, 1400), 255, np.uint8)
    page[60:110, 70:120] = 0
    page, box = laid(page, cv2.resize(draw_signature(1, 0), (330, 120)), 950, 400)
    page[560:563, 200:900:25] = 0
    assert overlap(find_signatures(page).signatures[0].box, box) > 0.8


SCANS = {
    "upside down": {"degrees": 180},
    "on its side": {"degrees": 90},
    "skewed": {"degrees": 4},
    "100 dpi": {"zoom": 0.5},
    "300 dpi": {"zoom": 1.5},
    "dark lid": {"degrees": -2, "margins": (60, 30, 40, 200), "lid": 10},
    "A4 page": {"zoom": 1.5, "margins": (80, 200, 120, 2300)},
}


@pytest.mark.parametrize("scan", SCANS)
@pytest.mark.parametrize("design", [0, 2])
def test_however_it_was_scanned_the_ink_is_upright_and_the_box_in_place(design, scan):
    pixels, box = rescanned(*cheque(design), **SCANS[scan])
    found = find_signatures(shaded(pixels, 30, 230))
    assert overlap(found.signatures[0].box, box) > 0.7
    assert likeness(found.signatures[0].ink, find_signatures(cheque(design)[0]).signatures[0].ink) > 0.75


def photographed(pixels, corners):
    """The cheque on a grained table in uneven light, and the matrix that put it there."""
    rng = np.random.default_rng(0)
    table = cv2.resize(rng.normal(95, 14, (300, 12)).astype(np.uint8), (2000, 1500))
    height, width = pixels.shape
    flat = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    matrix = cv2.getPerspectiveTransform(flat, np.float32(corners))
    cv2.warpPerspective(
        shaded(pixels, 30, 235), matrix, (2000, 1500), table, borderMode=cv2.BORDER_TRANSPARENT
    )
    return (table * np.linspace(1, 0.6, 2000)).astype(np.uint8), matrix


PHOTOS = {
    "in perspective": [(330, 420), (1680, 400), (1800, 1020), (210, 1050)],
    "turned": [(420, 200), (1800, 700), (1580, 1310), (200, 810)],
    "turned upside down": [(1750, 950), (350, 1200), (240, 580), (1640, 330)],
}


@pytest.mark.parametrize("photo", PHOTOS)
@pytest.mark.parametrize("design", [0, 2])
def test_a_photo_on_a_table_gives_the_ink_of_a_scan(design, photo):
    pixels, box = cheque(design)
    image, matrix = photographed(pixels, PHOTOS[photo])
    (found,), (scanned,) = (find_signatures(each).signatures for each in (image, pixels))
    # The box around a turned box is looser than that around the turned ink.
    assert overlap(found.box, moved(box, matrix)) > 0.55 and likeness(found.ink, scanned.ink) > 0.8


def test_white_on_black_is_the_same_cheque():
    pixels, _ = cheque(1)
    (found,), (usual,) = (find_signatures(each).signatures for each in (~pixels, pixels))
    assert found.box == usual.box and np.array_equal(found.ink.pixels, usual.ink.pixels)


def test_the_back_of_a_cheque_is_a_poor_image():
    end = printed(np.full((1400, 620), 255, np.uint8), "ENDORSE HERE", (30, 50), 24)
    end[[130, 131, 200, 201, 270, 271], 30:590] = 0
    end, _ = laid(end, written(2, 380), 90, 60)
    end = printed(end, "DO NOT WRITE OR STAMP BELOW THIS LINE", (60, 300), 22)
    found = find_signatures(printed(np.rot90(end), "999999992 SYNTHETIC BANK 03/03/2025", (560, 330), 28))
    assert found.problem == "poor-image" and "back of a cheque" in found.detail


def written(writer, width):
    signature = draw_signature(writer, 0)
    zoom = min(width / signature.shape[1], 0.42 * width / len(signature))
    small = cv2.resize(signature, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return np.where(small < 200, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("stacked", [False, True], ids=["side by side", "stacked"])
def test_two_signatures_are_two(stacked):
    right = 0
    for writer in range(10):
        page, _, _ = clear_cheque()
        places = [(1150, 405), (1150, 515)] if stacked else [(900, 480), (1240, 480)]
        boxes = []
        for number, (x, y) in enumerate(places):
            page, box = laid(page, written(writer + 20 * number, 290), x, y)
            page[box.y1 - 8 : box.y1 - 6, 1100 : 1100 + 440 * stacked] = 0
            boxes.append(box)
        found = [signature.box for signature in find_signatures(page).signatures]
        right += len(found) == 2 and all(max(overlap(box, each) for each in found) > 0.6 for box in boxes)
    assert right >= 9


def clear_cheque():
    pixels = cheque(2, signed=False)[0].copy()
    height, width = pixels.shape
    pixels[height * 58 // 100 : height * 87 // 100, width // 2 :] = 255
    return pixels, width * 6 // 10, height * 6 // 10


def rule(page, box, thickness=3):
    page[box.y1 - 20 : box.y1 - 20 + thickness, box.x0 - 60 : box.x1 + 60] = 0
    return page


def dotted_rule(page, box):
    for x in range(box.x0 - 60, box.x1 + 60, 9):
        page[box.y1 - 20 : box.y1 - 18, x : x + 4] = 0
    return page


def frame(page, box):
    return cv2.rectangle(page, (box.x0 - 20, box.y0 + 12), (box.x1 - 25, box.y1 + 15), 0, 2)


def caption(page, box):
    return printed(page, "AUTHORIZED SIGNATURE HERE", (box.x0 - 30, box.y1 + 6), 20)


def barcode(page, box):
    for y in range(box.y0 - 60, box.y1 + 30, 9):
        page[y : y + 3 + y % 4, box.x1 - 3 : box.x1 + 32] = 0
    return page


@pytest.mark.parametrize("add", [rule, dotted_rule, frame, caption, barcode])
def test_print_goes_and_the_strokes_across_it_stay(add):
    blank, x, y = clear_cheque()
    signature = cv2.resize(draw_signature(3, 0), (340, 130), interpolation=cv2.INTER_AREA)
    page, box = laid(blank, np.where(signature < 190, 0, 255).astype(np.uint8), x, y)
    clean, found = find_signatures(page), find_signatures(add(page, box))
    assert overlap(found.signatures[0].box, box) > 0.85
    assert int(found.signatures[0].ink.pixels.sum()) == pytest.approx(
        int(clean.signatures[0].ink.pixels.sum()), rel=0.1
    )


def test_a_straight_headline_is_ink():
    page, x, y = clear_cheque()
    cv2.line(page, (x, y + 40), (x + 250, y + 40), 0, 3)
    for step, left in enumerate(range(x + 10, x + 230, 42)):
        cv2.line(page, (left + 26, y + 40), (left + 24, y + 85 + 5 * (step % 3)), 0, 3)
        cv2.ellipse(page, (left + 10, y + 54), (13, 15 + 3 * step), 15, 0, 250, 0, 3)
    found = find_signatures(page)
    assert overlap(found.signatures[0].box, (x - 2, y + 30, x + 252, y + 98)) > 0.75
    assert (found.signatures[0].ink.pixels[:20] > 0).any(axis=0).mean() > 0.95


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda pixels: shaded(pixels, 0, 35), "dark"),
        (lambda pixels: pixels * (np.random.default_rng(0).random(pixels.shape) > 0.5), "dark"),
        (lambda pixels: shaded(pixels, 228, 252), "faint"),
        (lambda pixels: cv2.resize(pixels, None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA), "coarse"),
    ],
    ids=["underexposed", "blackened", "faint", "coarse"],
)
def test_a_spoilt_cheque_is_a_poor_image(spoil, words):
    found = find_signatures(spoil(cheque(1)[0]))
    assert found.problem == "poor-image" and words in found.detail


@pytest.mark.parametrize("name", ["cedar-cheques", "hindi-cheques"])
def test_real_signatures_are_located(shared_data, name):
    with (shared_data / name / "questioned.csv").open() as file:
        rows = list(csv.DictReader(file))[::12]
    right = 0
    for row in rows:
        found = find_signatures(np.asarray(Image.open(shared_data / name / row["path"]).convert("L")))
        if row["truth"] == "unsigned":
            right += found.problem == "unsigned"
        elif found.signatures:
            right += (
                overlap(found.signatures[0].box, [int(row[edge]) for edge in ("x0", "y0", "x1", "y1")]) >= 0.5
            )
    assert right >= len(rows) - 1


def test_a_cheque_from_a_bank_scanner(shared_data):
    pixels = np.asarray(Image.open(shared_data / "scans" / "moov-cheque-front-g4.tif").convert("L"))
    assert overlap(find_signatures(pixels).signatures[0].box, (700, 375, 1087, 460)) > 0.85
