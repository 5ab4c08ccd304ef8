import itertools

import cv2
import numpy as np
import pytest
from benchmarks.copies import WARPS, History, counterfeit, found_on, genuine_inks
from hypothesis import given, settings
from hypothesis import strategies as st

from paraph.archive.images.decode import decode
from paraph.features.copies.centrelines import DIRECTIONS, RADIUS, UNITS, centre_lines
from paraph.features.copies.compare import SKETCH_SIZE, candidates, compare, same_writing, sketch
from paraph.features.copies.overlay import Bending, Chart, spaced_points, trial_poses
from paraph.finding.signature import Ink
from paraph.synthetic.signatures import sample_inks


@pytest.fixture(scope="module")
def histories():
    return [History(sample_inks(writer, 24)) for writer in range(6)]


def moved(ink, degrees=0.0, scale=1.0, stretch=1.0):
    pixels = np.pad(ink.pixels, 90)
    turn = cv2.getRotationMatrix2D((pixels.shape[1] / 2, pixels.shape[0] / 2), degrees, 1)
    pixels = cv2.warpAffine(pixels, turn, pixels.shape[::-1])
    return Ink(cv2.resize(pixels, None, fx=scale * stretch, fy=scale, interpolation=cv2.INTER_AREA))


def with_print(ink, caption="Sign above", size=0.7):
    pixels = np.pad(ink.pixels, 20)
    pixels[-50:-47] = 255
    cv2.putText(pixels, caption, (60, len(pixels) - 8), cv2.FONT_HERSHEY_SIMPLEX, size, 255, 1)
    return Ink(pixels)


def bitonal_at_200_dpi(ink):
    pixels = cv2.GaussianBlur(moved(ink, degrees=1, scale=2 / 3).pixels, (0, 0), 0.6)
    return Ink((pixels > 70).astype(np.uint8) * 255)


def cut(ink):
    pixels = ink.pixels[:, : ink.pixels.shape[1] * 92 // 100].copy()
    pixels[len(pixels) * 2 // 3 :][:8] = 0
    return Ink(pixels)


CHANGES = {
    "none": lambda ink: ink,
    "turned": lambda ink: moved(ink, degrees=6),
    "halved": lambda ink: moved(ink, degrees=-3, scale=0.5),
    "enlarged": lambda ink: moved(ink, scale=1.8),
    "stretched by a feeder": lambda ink: moved(ink, stretch=1.04),
    "bolder": lambda ink: Ink(cv2.dilate(ink.pixels, np.ones((3, 3), np.uint8))),
    "scanned again": bitonal_at_200_dpi,
    "print left": with_print,
    "strokes cut": cut,
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_copy_is_traced_to_its_original(histories, change):
    assert [history.original_of(CHANGES[change](history.inks[7])) for history in histories] == [7] * 6


@pytest.mark.parametrize("warp", WARPS)
def test_copies_on_other_cheques_are_caught(histories, warp):
    caught = [
        history.original_of(counterfeit(history.inks[row], 10 * number + row, warp)) == row
        for number, history in enumerate(histories)
        for row in range(4)
    ]
    assert np.mean(caught) >= 0.9


def test_warped_copies_of_real_references_are_caught(shared_data):
    inks = genuine_inks(shared_data / "cedar", "references.csv", ["w003", "w006"])
    for name, writer in [("copy-wave2px.tif", "w003"), ("copy-stretch15.tif", "w006")]:
        page = decode((shared_data / "hard-cases" / name).read_bytes()).pixels
        assert History(inks[writer]).original_of(found_on(page)) is not None


def test_distinct_takes_are_not_copies_and_seldom_candidates(histories):
    for history in histories:
        assert not any(same_writing(a, b) for a, b in itertools.combinations(history.inks[:6], 2))
    looked_at = [bool(found) for history in histories for found in history.honest_overlaps()]
    assert np.mean(looked_at) < 0.35


def test_real_writers_with_plain_signatures_do_not_copy_themselves(shared_data):
    inks = genuine_inks(shared_data / "utsig", "references.csv", None)
    for history in map(History, inks.values()):
        for index, ink in enumerate(history.inks[1:], 1):
            rows = candidates(history.sketches[index], history.sketches[:index])
            assert not any(same_writing(ink, history.inks[row]) for row in rows)


def test_the_same_print_left_on_two_signatures_makes_no_copy(histories):
    for history in histories:
        first, second = (with_print(ink, "AUTHORIZED SIGNATURE", 1.0) for ink in history.inks[:2])
        assert not same_writing(first, second)


def test_two_ruled_crosses_are_too_plain_to_be_copies():
    cross = np.zeros((120, 400), np.uint8)
    cross[58:62], cross[:, 150:154] = 255, 255
    assert not same_writing(Ink(cross), moved(Ink(cross), degrees=2))


def test_overlap_ignores_the_order(histories):
    first, second = histories[0].inks[:2]
    assert compare(first, second) == compare(second, first)


def test_candidates_are_at_most_three_and_ties_go_to_the_earliest(histories):
    sketches = histories[1].sketches
    stamped = np.concatenate([sketches[1:], np.tile(sketches[0], (40, 1))])
    assert candidates(sketches[0], stamped) == [23, 24, 25]
    assert candidates(sketches[0], sketches[:0]) == []


def test_an_original_is_found_among_ten_thousand(histories):
    crowd = np.tile(histories[2].sketches[1:], (440, 1))
    crowd[7777] = histories[2].sketches[0]
    assert candidates(sketch(bitonal_at_200_dpi(histories[2].inks[0])), crowd)[0] == 7777


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 300), st.integers(1, 900), st.sampled_from([0, 1e-4, 0.01, 0.5, 1]), st.integers(0, 99))
def test_any_ink_and_any_bytes_are_safe(height, width, density, seed):
    rng = np.random.default_rng(seed)
    ink = Ink(np.uint8(255) * (rng.random((height, width)) < density))
    drawn = sketch(ink)
    assert (drawn.dtype, drawn.shape) == (np.int8, (SKETCH_SIZE,))
    assert 0 <= min(shares := compare(ink, ink)[:2]) <= max(shares) <= 1
    noise = rng.integers(-128, 128, (20, SKETCH_SIZE), dtype=np.int8)
    assert candidates(drawn, noise) == []
    assert candidates(noise[0], np.zeros_like(noise)) == []


@pytest.mark.parametrize("pen", [2, 5, 9])
def test_the_centre_line_of_a_ring_is_its_circle(pen):
    x, y, directions = centre_lines(cv2.circle(np.zeros((300, 300), np.uint8), (150, 150), 130, 255, pen, 16))
    assert np.abs(np.hypot(x, y) / UNITS - RADIUS).max() < 1.5
    askew = (
        np.arctan2(y, x) * DIRECTIONS / np.pi - directions + DIRECTIONS / 2
    ) % DIRECTIONS - DIRECTIONS / 2
    assert np.abs(askew).max() < 2


def test_the_overlay_recovers_a_known_pose(histories):
    lines = centre_lines(histories[3].inks[0].pixels)
    pose, shift = 1.1 * np.exp(0.1j), 9 - 5j
    points = spaced_points(lines, 200)
    placed = ((points[0] + 1j * points[1]) - shift * UNITS) / pose
    moving = np.rint([[placed.real, placed.imag, (points[2] - 1) % DIRECTIONS]]).astype(np.int16)

    chart = Chart(lines, 2.0)
    poses, _ = chart.vote(moving, trial_poses([0.92, 1, 1.08], [-4, 0, 4]))
    gaps = chart.fit(moving, poses)
    assert poses[0, :2] == pytest.approx([pose.real, pose.imag], abs=0.002)
    assert poses[0, 2:4] == pytest.approx([shift.real, shift.imag], abs=0.1)
    assert np.median(gaps) < 0.15


def test_bending_undoes_a_known_wave(histories):
    lines = centre_lines(histories[3].inks[0].pixels)
    moving = lines[None].copy()
    moving[0, 1] += np.rint(2 * UNITS * np.sin(lines[0] / UNITS / 15)).astype(np.int16)
    chart, poses = Chart(lines, 2.0), np.array([[1, 0, 0, 0, 0, 0]], np.float32)
    assert np.median(chart.fit(moving, poses)) > 0.4
    assert np.median(chart.bend(moving, poses, Bending(20, 1, (3.0, 2.0, 1.0, 1.0)))) < 0.15
