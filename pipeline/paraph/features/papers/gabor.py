"""Gabor coefficients on a grid over the size-normalised signature (after Sigari and Pourshahabi)."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft
from skimage.filters import gabor_kernel

from paraph.types import Floats, Pixels

_REACH = 2.3  # standard deviations of the ink that the square shows on each side of the centroid
_SPECK = 0.001  # a patch with a smaller share of the ink is noise
_POOLING = 0.6  # the standard deviation of a grid point's neighbourhood, in grid cells


def gabor_grid(
    pixels: Pixels, size: int, wavelengths: tuple[int, ...], orientations: int, grid: int
) -> Floats:
    """The filters' magnitudes, (grid, grid, orientations, wavelengths), flattened to a unit vector.

    `wavelengths` are in pixels of the normalised square, whose side is `size`.
    """
    square = _normalise_size(_without_specks(pixels), size)
    magnitudes = abs(fft.ifft2(fft.fft2(square) * _spectra(size, wavelengths, orientations)))
    cells = (np.arange(size, dtype=np.float32) + 0.5) * grid / size - 0.5
    pool = np.exp(-np.square((cells - np.arange(grid, dtype=np.float32)[:, None]) / _POOLING) / 2)
    pool /= pool.sum(axis=1, keepdims=True)
    # The square root keeps a few heavy strokes from deciding everything.
    coefficients: Floats = np.sqrt(pool @ magnitudes @ pool.T).transpose(1, 2, 0).ravel()
    return coefficients / (np.linalg.norm(coefficients) or 1)


def _without_specks(pixels: Pixels) -> Pixels:
    _, patches = cv2.connectedComponents(pixels)
    inked = pixels > 0
    areas = np.bincount(patches[inked])
    cleaned = np.zeros_like(pixels)
    cleaned[inked] = pixels[inked] * (areas >= min(_SPECK * areas.sum(), areas.max()))[patches[inked]]
    return cleaned


def _normalise_size(pixels: Pixels, size: int) -> Floats:
    moments = cv2.moments(pixels)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    variance = np.array([moments["mu20"], moments["mu02"]]) / moments["m00"] + 1
    # Halfway between keeping the aspect ratio and evening it out: it tells writers apart, but it also varies.
    extent = 2 * _REACH * (variance * variance.mean()) ** 0.25
    shift = np.column_stack([np.eye(2), np.round(extent / 2 - centre)])
    cut = cv2.warpAffine(pixels, shift, (round(extent[0]), round(extent[1])), flags=cv2.INTER_NEAREST)
    return np.asarray(cv2.resize(cut.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA))


@lru_cache(maxsize=2)
def _spectra(size: int, wavelengths: tuple[int, ...], orientations: int) -> NDArray[Any]:
    """The filters' Fourier transforms, (orientations * wavelengths, size, size)."""
    wrapped = np.zeros((orientations, len(wavelengths), size, size), np.complex64)
    for turn, scale in np.ndindex(wrapped.shape[:2]):
        kernel = gabor_kernel(1 / wavelengths[scale], np.pi * turn / orientations)
        rows, columns = ((np.arange(side) - side // 2) % size for side in kernel.shape)
        np.add.at(wrapped[turn, scale], np.ix_(rows, columns), kernel)
    return np.asarray(fft.fft2(wrapped.reshape(-1, size, size)))
