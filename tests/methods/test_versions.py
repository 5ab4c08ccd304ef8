"""Stored features and models are trusted by their versions, so no output may change without one."""

import json

import pytest

from methods import pins
from paraph.methods.fused.weights import WEIGHTS, WEIGHTS_VERSION
from paraph.methods.registry import METHODS, make_method
from paraph.store.keys import digest

#: For features and for scores: a little more than processors differ by.
TOLERANCES = 0.005, 0.05


@pytest.mark.parametrize("name", METHODS)
def test_features_and_scores_are_those_of_their_versions(name):
    method, pinned = make_method(name), json.loads(pins.FILE.read_text())
    advice = "Raise `extractor_version`.", "Raise `scorer_version`, or `weights_version` for tuned numbers."
    parts = zip(pins.versions(method), pins.outputs(method), TOLERANCES, advice, strict=True)
    for version, numbers, tolerance, remedy in parts:
        assert version in pinned, "Pin the new version: run `python -m methods.pins` in `tests`."
        assert numbers == pytest.approx(pinned[version], abs=tolerance), remedy


def test_the_default_methods_weights_are_those_of_their_version():
    assert (WEIGHTS_VERSION, digest(WEIGHTS.tolist())) == (2, "4bb7fcc8a41a2d117d60f21edb8f9a51")
