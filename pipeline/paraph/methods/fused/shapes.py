"""A signature's patches pooled into one vector, for the SVM and for shortlists."""

from collections.abc import Sequence

import numpy as np

from paraph.features.fused import codebook
from paraph.methods.fused.linear_svm import Machine, Vectors
from paraph.types import Arrays, Reals

_POOLED = 2 + 32  # a patch's place and its main components
_STEP = 0.012
_LEARNT_FROM, _LEARNT_PATCHES = 640, 48

MACHINE = Machine("shape", {"residuals": codebook.WORDS * _POOLED})


def learn_words(features: Sequence[Arrays]) -> Reals:
    """What `shapes_of` needs, from an even sample of many signatures' features."""
    sample = features[:: len(features) // _LEARNT_FROM * 2 + 1]  # an odd step takes rescans too
    patches = [one["patches"][:_LEARNT_PATCHES, :_POOLED] for one in sample]
    return codebook.learn_words(np.concatenate(patches, dtype=np.float32))


def shapes_of(words: Reals, features: Sequence[Arrays]) -> Vectors:
    """A row for each. Storing it would add a tenth to the features."""
    patches = np.array([one["patches"][:, :_POOLED] for one in features], np.float32)
    return codebook.quantise(codebook.residuals(words, patches) / _STEP)
