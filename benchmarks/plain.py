"""Plain, slow versions of the compiled kernels, for tests to check against and benchmarks to time."""

import numpy as np
from hmmlearn.base import BaseHMM
from numpy.lib.stride_tricks import sliding_window_view

from paraph.features import radon
from paraph.methods.hmm.training import Chain, Ring

WINDOW, STEP, VALIDITY, LEVEL = 31, 3, 0.7, 0.95


def inked_windows(inked):
    """Every window that holds any ink, as (n, 31, 31) float32."""
    windows = sliding_window_view(np.pad(inked, WINDOW // 2), (WINDOW, WINDOW))[::STEP, ::STEP]
    return windows[windows.any(axis=(2, 3))].astype(np.float32)


def projection_matrix():
    """From a window's pixels to all its projections, (31 * 31, 180 * 31)."""
    return radon.projection_weights(WINDOW, np.arange(radon.ANGLES), WINDOW // 2).reshape(WINDOW**2, -1)


def full_search(inked, matrix):
    """`radon.line_histogram` from every angle and offset of every inked window."""
    projections = inked_windows(inked).reshape(-1, WINDOW**2) @ matrix
    histogram = np.zeros((radon.WIDTHS, radon.ANGLES), np.int32)
    for sinogram in projections[projections.max(axis=1) > VALIDITY * WINDOW].reshape(
        -1, radon.ANGLES, WINDOW
    ):
        angle, offset = np.unravel_index(sinogram.argmax(), sinogram.shape)
        low = np.flatnonzero(sinogram[angle] < LEVEL * sinogram[angle, offset])
        width = low[low > offset].min() - low[low < offset].max() - 1
        histogram[min(width, radon.WIDTHS) - 1, angle] += 1
    return histogram


class _Stock:
    """hmmlearn's own dense `scaling` recursions in place of the compiled step."""

    _do_estep = BaseHMM._do_estep

    def _compute_likelihood(self, frames):
        likelihood, _ = self._scaled_likelihood(frames)
        if not self.ring:
            likelihood[-1, :-1] = 0
        return likelihood


class StockChain(_Stock, Chain):
    def _accumulate_sufficient_statistics(self, stats, frames, likelihood, posteriors, *lattices):
        super()._accumulate_sufficient_statistics(stats, frames, likelihood, posteriors, *lattices)
        emitted = self._emitted(frames, frames @ self.emissions_.T, posteriors)
        stats["emitted"] = stats.get("emitted", 0) + emitted


class StockRing(_Stock, Ring):
    def _do_estep(self, frames, lengths):
        stats, log_likelihood = super()._do_estep(frames, lengths)
        stats["emitted"] = self._emitted(frames, None, np.concatenate(stats["posteriors"]))
        return stats, log_likelihood + self._scaled_likelihood(frames)[1]

    def _accumulate_sufficient_statistics(self, stats, frames, likelihood, posteriors, *lattices):
        super()._accumulate_sufficient_statistics(stats, frames, likelihood, posteriors, *lattices)
        stats.setdefault("posteriors", []).append(posteriors)
