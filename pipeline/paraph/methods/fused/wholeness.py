"""Whether part of a signature is missing.

Features are free of size, so half of a plain signature can look much like the whole. But it looks still more
like the same half of the references.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paraph.features.fused import codebook
from paraph.methods.fused.prototypes import Patches
from paraph.methods.fused.shapes import shapes_of
from paraph.types import Arrays, Floats, Reals

_PROTOTYPES = 160
_COMPARED = 2 + 24  # a patch's place and its main components
#: Squared distances well below this are all as good as none. This share of the worst patches is ignored.
_NEAR, _IGNORED = 0.1 * codebook.LENGTH**2, 0.3
#: What a lead in the patches' likeness counts, where one in the shapes' cosine counts 1.
_PATCHES = 0.5


def train(
    words: Reals, wholes: Sequence[Arrays], lefts: Sequence[Arrays], rights: Sequence[Arrays]
) -> Arrays:
    """The same small model of each: prototypes (3 * k, 26), and the mean shape (3, d)."""
    parts = wholes, lefts, rights
    patches = [
        np.concatenate([one["patches"][:, :_COMPARED] for one in part], dtype=np.float32) for part in parts
    ]
    shapes = [_unit(_unit(shapes_of(words, part)).mean(axis=0)) for part in parts]
    return {
        "part_prototypes": codebook.quantise(
            np.vstack([codebook.cluster(own, _PROTOTYPES) for own in patches])
        ),
        "part_shapes": np.array(shapes, np.float16),
    }


def lead_of_half(model: Arrays, patches: Patches, shapes: NDArray[np.int8]) -> Floats:
    """How much more each signature is like a half of the references than like the whole ones."""
    compared, parts = patches[..., :_COMPARED].astype(np.float32), model["part_prototypes"].astype(np.float32)
    distances = np.sort([[codebook.nearest(part, one) for one in compared] for part in np.split(parts, 3)])
    kept = distances[..., : int((1 - _IGNORED) * distances.shape[2])]
    likenesses = -np.log1p(kept / _NEAR, dtype=np.float64).mean(axis=2)
    cosines = np.einsum("ij,kj->ik", model["part_shapes"].astype(np.float64), _unit(shapes))
    whole, *halves = _PATCHES * likenesses + cosines
    return np.asarray(np.max(halves, axis=0) - whole)


def _unit(vectors: NDArray[np.int8] | Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
