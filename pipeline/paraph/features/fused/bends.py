"""Which way the strokes' edges run and how far they turn there, over four lengths."""

import cv2
import numpy as np

from paraph.features.fused.bends_kernel import count_bends, span_chords
from paraph.features.fused.texture import root_shares
from paraph.types import Pixels, Reals

#: In pixels along an edge.
_LEGS = np.array([2, 5, 10, 20])
_SHORTEST_EDGE = 12
_BINS = 12
#: The length of the vector.
BENDS = len(_LEGS) * _BINS**2


def bends(mask: Pixels) -> Reals:
    """For each leg, a unit vector of (heading, turn). The ink must not touch the border of `mask`."""
    histograms = np.zeros((len(_LEGS), _BINS + 2, _BINS + 1), np.float32)
    edges = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    if edges := [edge for edge in edges if len(edge) >= _SHORTEST_EDGE]:
        points = np.concatenate(edges, dtype=np.int32).reshape(-1, 2)
        ends = np.cumsum([len(edge) for edge in edges])
        chords = np.empty((2, len(_LEGS), len(points)), np.float32)
        ahead = np.empty(chords.shape[1:], np.uint32)
        span_chords(points, ends, _LEGS, ahead, chords)
        count_bends(np.asarray(cv2.phase(*chords), np.float32), ahead, histograms)
    histograms[:, 0] += histograms[:, _BINS]
    return root_shares(histograms[:, :_BINS, :_BINS].reshape(len(_LEGS), -1))
