"""A part of an image, moved, scaled or turned, that remembers where it came from."""

import math
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np

from paraph.finding.marks import Indices
from paraph.types import Box, Floats, Pixels

#: X0, Y0, X1, Y1 as shares of a page's width and height.
Region = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class View:
    pixels: Pixels
    #: (3, 3): takes a pixel's (x, y, 1) to its place in the image that was given.
    to_source: Floats = field(default_factory=lambda: np.eye(3))

    @property
    def box(self) -> Box:
        return Box(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    def from_source(self, box: Box) -> Box:
        """Where a box of the image that was given lies in this view."""
        return moved(box, np.linalg.inv(self.to_source))

    def showing(self, pixels: Pixels) -> Self:
        """Other pixels of the same size, in the same place."""
        return type(self)(pixels, self.to_source)

    def cut(self, box: Box, margin: int = 0) -> Self:
        x0, y0 = max(0, box.x0 - margin), max(0, box.y0 - margin)
        part = self.pixels[y0 : box.y1 + margin, x0 : box.x1 + margin]
        return type(self)(part, self.to_source @ shift(x0, y0))

    def trimmed(self) -> Self:
        """Without the rows and columns of zeros around it. One pixel is left of a blank view."""
        x, y, width, height = cv2.boundingRect(self.pixels)
        return self.cut(Box(x, y, x + max(1, width), y + max(1, height)))

    def at_most(self, longest: int) -> Self:
        """Reduced, if need be, until neither side is longer than `longest`."""
        zoom = longest / max(self.pixels.shape)
        if zoom >= 1:
            return self
        height, width = self.pixels.shape
        size = max(1, round(width * zoom)), max(1, round(height * zoom))
        pixels = cv2.resize(
            self.pixels, size, interpolation=cv2.INTER_LINEAR if zoom > 0.5 else cv2.INTER_AREA
        )
        x, y = width / size[0], height / size[1]
        scaling = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        return type(self)(np.asarray(pixels, np.uint8), self.to_source @ scaling)

    def on_its_side(self) -> Self:
        turning = np.array([[0, 1, 0], [-1, 0, len(self.pixels) - 1], [0, 0, 1]])
        pixels = cv2.rotate(self.pixels, cv2.ROTATE_90_CLOCKWISE)
        return type(self)(np.asarray(pixels, np.uint8), self.to_source @ turning)

    def warped(self, to_here: Floats, box: Box) -> Self:
        """The `box` of a plane that `to_here` lays over this view. What lies outside the view is 0."""
        to_here = to_here @ shift(box.x0, box.y0)
        size = max(1, box.x1 - box.x0), max(1, box.y1 - box.y0)
        pixels = cv2.warpAffine(self.pixels, to_here[:2], size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        if np.linalg.det(to_here) < 0.5:  # enlarging blurs, which would run small print together
            pixels = cv2.addWeighted(pixels, 2.2, cv2.GaussianBlur(pixels, (0, 0), 1.6), -1.2, 0)
        return type(self)(np.asarray(pixels, np.uint8), self.to_source @ to_here)


def shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def turn(angle: float, zoom: float = 1) -> Floats:
    """Clockwise by `angle` radians, as y points down."""
    cos, sin = zoom * math.cos(angle), zoom * math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def share_of(box: Box, region: Region) -> Box:
    """The part of `box` that `region` names, of at least one pixel."""
    width, height = box.x1 - box.x0, box.y1 - box.y0
    x0, x1 = (int(box.x0 + width * share) for share in region[::2])
    y0, y1 = (int(box.y0 + height * share) for share in region[1::2])
    return Box(x0, y0, max(x0 + 1, x1), max(y0 + 1, y1))


def clipped(box: Box, image: Box) -> Box:
    return Box(max(box.x0, image.x0), max(box.y0, image.y0), min(box.x1, image.x1), min(box.y1, image.y1))


def moved(box: Box, matrix: Floats) -> Box:
    """The box around `box` once `matrix` has moved it."""
    x0, y0, x1, y1 = box
    return around(np.array([(x, y) for x in (x0, x1 - 1) for y in (y0, y1 - 1)]), matrix)


def around(points: Indices, matrix: Floats) -> Box:
    """The box around `points` (n, 2) once `matrix` has moved them."""
    x, y = (matrix[:2, :2] @ points.T + matrix[:2, 2:]).tolist()
    return Box(round(min(x)), round(min(y)), round(max(x)) + 1, round(max(y)) + 1)
