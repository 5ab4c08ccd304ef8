"""What is particular to each published method."""

import numpy as np
import pytest
from scipy import fft, ndimage

from paraph.errors import ParaphError
from paraph.features.papers import dct
from paraph.features.papers.gabor import gabor_grid
from paraph.finding.pen import stroke_width
from paraph.finding.signature import Ink
from paraph.methods import svm
from paraph.methods.registry import make_method
from paraph.synthetic.signatures import sample_inks


def enrol(method, writers, references):
    inks = [sample_inks(writer, references) for writer in range(writers)]
    vocabulary = method.learn([ink for own in inks for ink in own])
    specimens = [[[method.extract(vocabulary, ink)] for ink in own] for own in inks]
    return vocabulary, specimens, method.gather(specimens)


def test_radon_svm_passes_when_the_claimed_machine_alone_is_positive():
    method = make_method("radon-svm")
    generator = np.random.default_rng(0)
    # Overlapping writers, so that none, one and several machines are positive.
    habits = generator.uniform(2, 4, (5, 1, 6, 180))
    lines = generator.poisson(habits * generator.gamma(2, size=(5, 30, 6, 1)))
    specimens = [[[{"lines": one}] for one in own[:10]] for own in lines]
    questioned = [{"lines": one} for own in lines for one in own[10:]]
    cohort = method.gather(specimens)
    models = [method.train(cohort, own, cohort_index) for cohort_index, own in enumerate(specimens)]

    vectors = np.array([method.vector(one) for one in questioned])
    positive = np.array(
        [svm.decide(model, cohort["vectors"], vectors, cohort["gamma"][0]) > 0 for model in models]
    )
    assert {0, 1, 2} <= set(positive.sum(axis=0))
    passed = np.array([method.score(cohort, model, questioned) > method.fixed_threshold for model in models])
    np.testing.assert_array_equal(passed, positive & (positive.sum(axis=0) == 1))


def test_a_rival_that_never_saw_a_late_writer_cannot_veto_them():
    method = make_method("radon-svm")
    _, specimens, _ = enrol(method, 3, 6)
    cohort = method.gather([own[:3] for own in specimens])
    model = method.train(cohort, specimens[0][3:], None)
    assert model["rivals"].tolist() == [False, True, True]
    assert (method.score(cohort, model, [views[0] for views in specimens[0][3:]]) > 0).all()


def test_ink_without_lines_never_passes_radon_svm():
    method = make_method("radon-svm")
    dot = method.extract({}, Ink(np.full((3, 3), 255, np.uint8)))
    _, _, cohort = enrol(method, 2, 2)
    assert method.score(cohort, method.train(cohort, [[dot]], None), [dot])[0] < 0


def test_a_radon_sweep_shares_its_features():
    swept = make_method(
        "radon-svm", {"width_groups": [[1, 2, 3], [4, 5, 6]], "degree_resolution": 3, "cost": 1}
    )
    assert (
        swept.recipe() == make_method("radon-svm").recipe() != make_method("radon-svm", {"step": 2}).recipe()
    )
    assert len(swept.vector(swept.extract({}, sample_inks(0, 1)[0]))) == 2 * 60


@pytest.mark.parametrize("degrees", [30, 90])
def test_ring_hmm_keeps_its_score_when_a_signature_is_turned(degrees):
    method = make_method("ring-hmm")
    vocabulary, specimens, cohort = enrol(method, 4, 6)
    for writer in range(3):
        model = method.train(cohort, specimens[writer][:5], writer)
        upright = sample_inks(writer, 6)[5]
        turned = Ink(ndimage.rotate(upright.pixels, degrees, order=1))
        features = [method.extract(vocabulary, ink) for ink in (upright, turned)]
        before, after, stranger = method.score(cohort, model, [*features, specimens[3][0][0]])
        assert abs(after - before) < 0.1 * (before - stranger)


def test_dct_frames_run_right_to_left_and_top_to_bottom_with_scipys_coefficients():
    # Bars 4 pixels thick and 8 apart, of growing length. With their measured width, a frame is 8 pixels.
    image = np.zeros((44, 96), np.uint8)
    for bar in range(6):
        image[8 * bar : 8 * bar + 4, : 16 * (bar + 1)] = 1
    leftward, downward = dct.scan(image * 255, 8 / stroke_width(image), 3)
    for frames, pixels in (leftward, image[:, ::-1]), (downward, image.T):
        strips = [pixels[:, start : start + 8] / image.mean() for start in range(0, pixels.shape[1] - 7, 4)]
        expected = [fft.dctn(strip, norm="ortho")[:3, :3].ravel() / np.sqrt(strip.size) for strip in strips]
        np.testing.assert_allclose(frames, expected, atol=1e-5)


@pytest.mark.parametrize("width", [3, 8])
def test_stroke_width_is_that_of_a_drawn_circle(width):
    radius = np.hypot(*(np.indices((200, 200)) - 100))
    assert stroke_width((abs(radius - 80) < width / 2).astype(np.uint8)) == pytest.approx(width, rel=0.05)


def test_cleaning_removes_a_speck_but_not_a_thin_signature():
    pixels = np.zeros((60, 100), np.uint8)
    pixels[:5], pixels[59, 50] = 255, 255
    assert dct.clean(pixels).shape == (5, 100)
    assert dct.clean(np.eye(50, dtype=np.uint8) * 255).sum() == 50


def test_gabor_features_ignore_size_and_a_speck():
    pixels, other = (sample_inks(writer, 1)[0].pixels for writer in range(2))
    changed = np.pad(pixels.repeat(2, axis=0).repeat(2, axis=1), (0, 900))
    changed[-3:, -3:] = 255
    first, same, different = (gabor_grid(one, 64, (4, 8, 16), 8, 6) for one in (pixels, changed, other))
    assert np.linalg.norm(first - same) < 0.1 * np.linalg.norm(first - different)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("radon-svm", "window", 500),
        ("radon-svm", "step", 1.5),
        ("radon-svm", "level", float("nan")),
        ("radon-svm", "width_groups", [1, 2]),
        ("radon-svm", "width_groups", [[1, 2], [2, 3]]),
        ("radon-svm", "width_groups", [[7]]),
        ("gabor-svm", "wavelengths", []),
        ("gabor-svm", "cost", "10"),
        ("dct-hmm", "fuzziness", 1),
        ("dct-hmm", "rounds", True),
        ("ring-hmm", "angles", 65),
        ("ring-hmm", "states", 0),
    ],
)
def test_a_bad_parameter_is_refused_by_name(name, parameter, value):
    with pytest.raises(ParaphError, match=parameter):
        make_method(name, {parameter: value})
