"""Whether part of a signature is missing.

Features are free of size, so half of a plain signature can look much like the whole. But it looks still more
like the same half of the references.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paraph.features.fused import codebook
from paraph.features.fused.extract import shapes_of
from paraph.methods.fused import patch_models
from paraph.types import Arrays, Floats, Reals

_PROTOTYPES = 160
#: What a lead in the patches' likeness counts, where one in the shapes' cosine counts 1.
_PATCHES = 0.5


def train(
    words: Reals, wholes: Sequence[Arrays], lefts: Sequence[Arrays], rights: Sequence[Arrays]
) -> Arrays:
    """The same small model of each: prototypes (3 * k, 42), and the mean shape (3, d)."""
    parts = wholes, lefts, rights
    patches = [np.concatenate([one["patches"][:, :-1] for one in part], dtype=np.float32) for part in parts]
    shapes = [_unit(_unit(shapes_of(words, part)).mean(axis=0)) for part in parts]
    return {
        "part_prototypes": codebook.quantise(
            np.vstack([codebook.cluster(own, _PROTOTYPES) for own in patches])
        ),
        "part_shapes": np.array(shapes, np.float16),
    }


def lead_of_half(model: Arrays, patches: patch_models.Patches, shapes: NDArray[np.int8]) -> Floats | float:
    """How much more each signature is like a half of the references than like the whole ones."""
    if "part_shapes" not in model:  # as in format 1
        return np.nan
    likenesses = [patch_models.likeness(own, patches) for own in np.split(model["part_prototypes"], 3)]
    cosines = np.einsum("ij,kj->ik", model["part_shapes"].astype(np.float64), _unit(shapes))
    whole, *halves = _PATCHES * np.array(likenesses) + cosines
    return np.asarray(np.max(halves, axis=0) - whole)


def _unit(vectors: NDArray[np.int8] | Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
