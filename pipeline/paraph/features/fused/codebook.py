"""What stroke patches are like in general, and a signature's patches described against that."""

import warnings
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from paraph.types import Floats, Reals

#: A patch is a vector of this length, so that it loses little when it is stored as whole numbers.
LENGTH = 14
#: How far apart two like patches are when they lie one spread of the signature apart, over `LENGTH`.
PLACE = 0.35
WORDS = 40
COMMONPLACES = 384
#: Squared distances over `LENGTH` squared: within which a patch is shared between words.
_WORD_SOFTNESS = 0.15
_ROUNDS = 4
_thread_pools = cache(ThreadpoolController)


def learn_axes(descriptors: Reals, count: int = 40, whitening: float = 0.45) -> Reals:
    """The main axes (d + 1, count) of `descriptors` (n, d), the largest first. The last row centres them."""
    sizes, axes = np.linalg.eigh(np.cov(descriptors.T))
    projection = (axes / (sizes.clip(0) + 1e-6) ** whitening)[:, : -count - 1 : -1]
    return np.vstack([projection, -descriptors.mean(axis=0) @ projection], dtype=np.float32)


def learn_words(patches: Reals) -> Reals:
    """The few patches (`WORDS`, d) around which `residuals` pools."""
    # Repeats make up for too few patches.
    return np.resize(cluster(patches, WORDS), (WORDS, patches.shape[1]))


def project(axes: Reals, descriptors: Reals) -> Reals:
    """Unit vectors along the `axes`."""
    shapes: Reals = descriptors @ axes[:-1] + axes[-1]
    shapes /= np.sqrt(np.einsum("ij,ij->i", shapes, shapes))[:, None] + 1e-9
    return shapes


def embed(axes: Reals, places: Reals, descriptors: Reals) -> Reals:
    """Patches (n, 2 + axes): the place, then the shape. Distance between them weighs both."""
    return np.hstack([PLACE * places, project(axes, descriptors)]) * np.float32(LENGTH)


def residuals(words: Reals, patches: Reals) -> Reals:
    """How the patches near each word differ from it (VLAD, Jegou et al., 2010).

    `patches` is (signatures, n, d), and each signature gets a unit vector.
    """
    nearness = words @ patches.mT - np.square(words).sum(axis=1, keepdims=True) / 2
    nearness -= nearness.max(axis=1, keepdims=True)
    shares = np.exp(np.maximum(nearness * (2 / (_WORD_SOFTNESS * LENGTH**2)), -30))
    shares /= shares.sum(axis=1, keepdims=True)
    sums = shares @ patches - shares.sum(axis=2, keepdims=True) * words
    # Otherwise one long plain stroke would outweigh the rest.
    sums /= np.sqrt(np.linalg.norm(sums, axis=2, keepdims=True) + 1e-2)
    vectors = sums.reshape(len(patches), -1)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)


def closeness(these: Reals, those: Reals) -> Reals:
    """(these, those): minus half the squared distance, but for a constant of each of `those`."""
    products = these @ those.T
    products -= np.einsum("ij,ij->i", these, these)[:, None] / 2
    return products


def nearest(these: Reals, those: Reals) -> Reals:
    """The squared distance (m,) from each of `those` to the nearest of `these`. Exact for whole numbers."""
    distances: Reals = np.einsum("ij,ij->i", those, those) - 2 * closeness(these, those).max(axis=0)
    return distances


def cluster(points: Reals, count: int) -> Reals:
    """At most `count` centres of `points` (n, d), by a few rounds of k-means from random ones of them."""
    from sklearn.cluster import KMeans  # slow to load, and scoring needs none of it

    start = points[np.random.default_rng(0).permutation(len(points))[:count]]
    # Several threads would add the points up in any order.
    with _thread_pools().limit(limits=1, user_api="openmp"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")  # a blot's patches are all alike
        means = KMeans(len(start), init=start, n_init=1, max_iter=_ROUNDS, tol=0).fit(points)
    return np.asarray(means.cluster_centers_, np.float32)


def quantise(values: Floats) -> NDArray[np.int8]:
    """The nearest whole numbers that fit a byte. Small ones compress well."""
    return np.asarray(np.rint(values).clip(-127, 127), np.int8)
