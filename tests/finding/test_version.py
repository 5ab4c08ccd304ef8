"""Stored ink says which finder made it, so a finder that finds something else needs a new version."""

import hashlib

import numpy as np

from finding.scenes import cheque, printed, rescanned, shaded
from paraph.finding.find import find_signatures
from paraph.finding.signature import FINDER_VERSION
from paraph.networks import WEIGHTS
from paraph.synthetic.signatures import draw_signature

#: The weights' digest, then each scene's box and amount of ink. Add an entry for a new version.
PINNED = {
    2: (
        "4cbd7561c9207b5b",
        [
            (10, 10, 559, 217, 6973),
            (40, 44, 607, 232, 6405),
            (1271, 454, 1391, 534, 1901),
            (1201, 442, 1492, 538, 2276),
            (306, 437, 831, 521, 4538),
        ],
    ),
}


def scenes():
    yield draw_signature(1, 0)
    yield printed(np.pad(draw_signature(2, 0), 30, constant_values=255), "Yours faithfully,", (20, 45), 30)
    yield cheque(0)[0]
    yield cheque(2, grey=True)[0]
    yield shaded(rescanned(*cheque(4), 176, 1.5, (90, 200, 150, 300), lid=10)[0], 30, 230)


def test_what_is_found_changes_only_with_the_version():
    digest, expected = PINNED[FINDER_VERSION]
    weights = b"".join((WEIGHTS / f"{name}.onnx").read_bytes() for name in ("cleaner", "detector"))
    found = [find_signatures(pixels).signatures[0] for pixels in scenes()]
    assert hashlib.sha256(weights).hexdigest()[:16] == digest
    # Another processor may round a few doubtful pixels the other way.
    measured = [(*each.box, each.ink.pixels.sum() // 255) for each in found]
    np.testing.assert_allclose(measured, expected, rtol=0.002, atol=1)


def test_the_weights_are_small():
    assert sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 3_000_000


def test_a_finding_does_not_depend_on_the_images_before_it():
    forwards, backwards = (
        [find_signatures(each) for each in list(scenes())[::way]][::way] for way in (1, -1)
    )
    for one, other in zip(forwards, backwards, strict=True):
        assert [(each.box, each.confidence, each.ink.pixels.tobytes()) for each in one.signatures] == [
            (each.box, each.confidence, each.ink.pixels.tobytes()) for each in other.signatures
        ]
