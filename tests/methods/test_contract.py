"""What the pipeline relies on, for every registered method."""

import json
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest

from paraph.finding.signature import Ink
from paraph.methods.calibration import make_specimen
from paraph.methods.registry import METHODS, make_method
from paraph.synthetic.signatures import sample_inks

WRITERS, REFERENCES, QUESTIONED = 6, 4, 2


def solid(height, width, level=255):
    return Ink(np.full((height, width), level, np.uint8))


def corners():
    pixels = np.zeros((300, 900), np.uint8)
    pixels[0, 0] = pixels[-1, -1] = 255
    return Ink(pixels)


AWKWARD = {
    "dot": solid(1, 1),
    "blot": solid(40, 40),
    "faint": solid(3, 30, 51),
    "hairline": Ink(np.eye(200, dtype=np.uint8) * 255),
    "upright": solid(400, 1),
    "very long": Ink(np.tile(sample_inks(0, 1)[0].pixels[::3, ::3], 30)),
    "two specks": corners(),
}


@pytest.fixture(scope="module", params=METHODS)
def enrolled(request):
    method = make_method(request.param)
    inks = [sample_inks(writer, REFERENCES + QUESTIONED) for writer in range(WRITERS)]
    vocabulary = method.learn([ink for own in inks for ink in own[:REFERENCES]])
    specimens = [[make_specimen(method, vocabulary, ink) for ink in own[:REFERENCES]] for own in inks]
    # The last writer enrols after the cohort is frozen.
    cohort = method.gather(specimens[:-1])
    indices = [*range(WRITERS - 1), None]
    return SimpleNamespace(
        method=method,
        inks=inks,
        vocabulary=vocabulary,
        specimens=specimens,
        cohort=cohort,
        models=[
            method.train(cohort, own, cohort_index)
            for own, cohort_index in zip(specimens, indices, strict=True)
        ],
        questioned=[method.extract(vocabulary, ink) for own in inks for ink in own[REFERENCES:]],
        authors=np.repeat(range(WRITERS), QUESTIONED),
    )


def assert_storable(records):
    """Under one name, all records are finite and agree in type and trailing shape."""
    layouts = [{name: (array.dtype, array.shape[1:]) for name, array in one.items()} for one in records]
    assert all(layout == layouts[0] for layout in layouts)
    assert all(array.ndim and np.isfinite(array).all() for one in records for array in one.values())


def test_scores_rank_the_right_writer_first(enrolled):
    scores = [enrolled.method.score(enrolled.cohort, model, enrolled.questioned) for model in enrolled.models]
    assert np.mean(np.argmax(scores, axis=0) == enrolled.authors) > 0.8


def test_outlines_are_short_unit_vectors_that_point_to_the_writer(enrolled):
    def outlines(features):
        return np.array([enrolled.method.outline(enrolled.cohort, one) for one in features])

    questioned = outlines(enrolled.questioned)
    assert questioned.shape[1] <= 256
    np.testing.assert_allclose(np.linalg.norm(questioned, axis=1), 1, atol=1e-3)
    means = np.array([outlines(views[0] for views in own).mean(axis=0) for own in enrolled.specimens])
    assert np.mean((questioned @ means.T).argmax(axis=1) == enrolled.authors) > 0.6


def test_a_score_does_not_depend_on_its_batch(enrolled):
    def score(features):
        return enrolled.method.score(enrolled.cohort, enrolled.models[0], features).tolist()

    together = score(enrolled.questioned)
    assert together == [score([one])[0] for one in enrolled.questioned]
    assert together == score(enrolled.questioned[::-1])[::-1]


def test_extracting_and_training_again_give_the_same_arrays(enrolled):
    method = enrolled.method
    again = method.extract(enrolled.vocabulary, enrolled.inks[0][REFERENCES])
    np.testing.assert_equal(again, enrolled.questioned[0])
    np.testing.assert_equal(method.train(enrolled.cohort, enrolled.specimens[0], 0), enrolled.models[0])


def test_everything_can_be_stored_and_a_model_is_small(enrolled):
    for records in [enrolled.vocabulary], [enrolled.cohort], enrolled.questioned, enrolled.models:
        assert_storable(records)
    assert all(sum(array.nbytes for array in model.values()) < 64_000 for model in enrolled.models)


def test_awkward_ink_scores_below_the_writers_own(enrolled):
    features = [enrolled.method.extract(enrolled.vocabulary, ink) for ink in AWKWARD.values()]
    assert_storable([*features, *enrolled.questioned])
    assert np.isfinite([enrolled.method.outline(enrolled.cohort, one) for one in features]).all()
    own = enrolled.questioned[QUESTIONED : 2 * QUESTIONED]
    awkward, genuine = (
        enrolled.method.score(enrolled.cohort, enrolled.models[1], some) for some in (features, own)
    )
    assert np.isfinite(awkward).all()
    assert awkward.max() < genuine.max()


def test_one_reference_or_awkward_ones_give_finite_scores(enrolled, caplog):
    method, cohort = enrolled.method, enrolled.cohort
    awkward = [make_specimen(method, enrolled.vocabulary, ink) for ink in AWKWARD.values()]
    for references in [enrolled.specimens[0][:1], awkward, *([one] for one in awkward)]:
        model = method.train(cohort, references, None)
        assert_storable([model, enrolled.models[0]])
        assert np.isfinite(method.score(cohort, model, [references[0][0], enrolled.questioned[0]])).all()
    assert not caplog.records


@pytest.mark.parametrize("name", METHODS)
def test_parameters_survive_json(name):
    method = make_method(name)
    again = make_method(name, json.loads(json.dumps(asdict(method))))
    assert again.name == name
    assert again == method
    assert json.dumps(again.recipe()) == json.dumps(method.recipe())


def test_features_are_as_they_are_declared(enrolled):
    declared = enrolled.method.feature_arrays()
    for features in [
        *enrolled.specimens[0][0],
        enrolled.method.extract(enrolled.vocabulary, AWKWARD["very long"]),
    ]:
        assert features.keys() == declared.keys()
        for name, array in declared.items():
            shape, values = tuple(array.dims.values()), features[name]
            assert values.dtype == array.dtype and values.shape[1:] in (shape, shape[1:])
            assert values.size == np.prod(shape) or (array.ragged and values.size < np.prod(shape))
