"""Where a sheet's corners are. The detector knows roughly, and the paper's edges say exactly."""

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.pose import Pose
from paraph.finding.view import View, projected, stretch
from paraph.types import Box, Floats, Pixels, Reals

#: A sheet that covers between these shares of its image is cut out of it.
_LEAST, _MOST = 0.02, 0.7
#: The detector's map is enlarged this many times, for an outline finer than its cells.
_FINER = 4
#: Edges are sought with the rough sheet drawn as a square of this side, up to this far from its sides.
_SIDE, _REACH = 256, 36
#: An edge is measured in this many stretches. Most must show this step in the logarithm of brightness.
_STRETCHES, _LEAST_STEP = 16, 0.04


def outline_of(grey: View, sheet: Reals) -> Floats | None:
    """The (4, 2) corners of a sheet that lies loosely in an image. `sheet` is the detector's logits of it.

    They run clockwise, and the first side is the one that points most nearly to the right.
    """
    if not _LEAST < np.mean(sheet > 0) < _MOST:
        return None
    mask = (cv2.resize(sheet, None, fx=_FINER, fy=_FINER) > 0).view(np.uint8)
    largest = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    points = projected(np.asarray(largest[:, 0], float), stretch(mask.shape, grey.pixels.shape))
    hull = cv2.convexHull(points.astype(np.float32))
    if len(hull) < 4 or cv2.contourArea(largest) < _LEAST * mask.size:
        return None
    exact = _on_edges(grey, _clockwise(cv2.approxPolyN(hull, 4).reshape(-1, 2)))
    if exact is not None:  # a side that was partly out of reach is within it now
        exact = _on_edges(grey, exact)
    # White paper on a white lid shows no edges, but a scanner has no perspective either.
    return _clockwise(cv2.boxPoints(cv2.minAreaRect(hull))) if exact is None else exact


def _clockwise(points: cv2.typing.MatLike) -> Floats:
    corners = np.asarray(points, float)
    corners = corners[np.argsort(np.arctan2(*(corners - corners.mean(axis=0)).T[::-1]))]
    sides = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -np.argmax(sides[:, 0] / np.hypot(*sides.T)), axis=0)


def _on_edges(grey: View, rough: Floats) -> Floats | None:
    """The corners where the straight edges nearest to a rough outline meet, if three or four show."""
    pose = Pose.between(rough)
    plane = pose.to_image @ stretch((_SIDE, _SIDE), (pose.height, pose.width))
    window = Box(-_REACH, -_REACH, _SIDE + _REACH, _SIDE + _REACH)
    square = grey.covering(plane, window).warped(plane, window, cv2.BORDER_REPLICATE)
    paper = np.asarray(cv2.morphologyEx(square.pixels, cv2.MORPH_CLOSE, levels.block(5, 5)), np.uint8)
    edges = [_top_edge(np.rot90(paper, side)) for side in range(4)]
    if sum(edge is not None for edge in edges) < 3:
        return None
    lines, last = [], len(paper) - 1
    for side, edge in enumerate(edges):
        ends = np.column_stack([(_REACH, _REACH + _SIDE), edge or (_REACH, _REACH)])
        for _ in range(side):
            ends = np.column_stack([last - ends[:, 1], ends[:, 0]])
        lines.append(np.cross(*np.column_stack([ends, (1, 1)])))
    corners = np.cross(np.roll(lines, 1, axis=0), lines)
    return projected(corners[:, :2] / corners[:, 2:], square.to_source)


def _top_edge(paper: Pixels) -> tuple[float, float] | None:
    """The rows at which the square's upper edge starts and ends, by the strongest line near it."""
    band = paper[: 2 * _REACH + 2, _REACH:-_REACH].reshape(-1, _STRETCHES, _SIDE // _STRETCHES).mean(axis=2)
    steps = np.log(band[2:] + 8) - np.log(band[:-2] + 8)
    starts, ends = np.indices((len(steps), len(steps))).reshape(2, -1, 1)
    rows = np.rint(starts + (ends - starts) * (np.arange(_STRETCHES) + 0.5) / _STRETCHES).astype(int)
    along = steps[rows, np.arange(_STRETCHES)]
    best = np.abs(along.sum(axis=1)).argmax()
    return (starts[best, 0] + 1, ends[best, 0] + 1) if abs(np.median(along[best])) > _LEAST_STEP else None
