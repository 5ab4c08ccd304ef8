"""A part of an image, moved, scaled or turned, that remembers where it came from."""

import math
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.components_kernel import Table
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

    def at_most(self, longest: float) -> Self:
        """Reduced, if need be, until neither side is longer than `longest`."""
        zoom = longest / max(self.pixels.shape)
        if zoom >= 1:
            return self
        shape = tuple(max(1, round(side * zoom)) for side in self.pixels.shape)
        return type(self)(
            levels.resized(self.pixels, shape), self.to_source @ stretch(shape, self.pixels.shape)
        )

    def covering(self, plane: Floats, box: Box) -> Self:
        """The part that lies under a `box` of a plane, in not much more detail than the plane has.

        `plane` (3, 3) takes the plane's points to the image that was given.
        """
        corners = projected(corners_of(box), np.linalg.inv(self.to_source) @ plane)
        zoom = math.sqrt(box.area / max(1, cv2.contourArea(corners.astype(np.float32))))
        part = self.cut(clipped(moved(box, np.linalg.inv(self.to_source) @ plane), self.box))
        return part.at_most(1.2 * zoom * max(part.pixels.shape)) if zoom < 0.6 else part

    def warped(self, plane: Floats, box: Box, border: int = cv2.BORDER_CONSTANT) -> Self:
        """A `box` of a plane, as `covering` takes them. Beyond this view lies 0, or another `border`."""
        plane = plane @ shift(box.x0, box.y0)
        matrix, size = np.linalg.inv(self.to_source) @ plane, (box.x1 - box.x0, box.y1 - box.y0)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        pixels = cv2.warpPerspective(self.pixels, matrix, size, flags=flags, borderMode=border)
        return type(self)(np.asarray(pixels, np.uint8), plane)


def shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def turn(angle: float) -> Floats:
    """Clockwise by `angle` radians, as y points down."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def share_of(box: Box, region: Region) -> Box:
    """The part of `box` that `region` names, of at least one pixel."""
    width, height = box.x1 - box.x0, box.y1 - box.y0
    x0, x1 = (int(box.x0 + width * share) for share in region[::2])
    y0, y1 = (int(box.y0 + height * share) for share in region[1::2])
    return Box(x0, y0, max(x0 + 1, x1), max(y0 + 1, y1))


def stretch(shape: tuple[float, ...], onto: tuple[float, ...]) -> Floats:
    """Takes the pixels of an image of one (height, width) to those of another."""
    y, x = onto[0] / shape[0], onto[1] / shape[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def clipped(box: Box, image: Box) -> Box:
    """The part of `box` that is on `image`, or else the pixel nearest to it."""
    x0, y0 = min(max(box.x0, image.x0), image.x1 - 1), min(max(box.y0, image.y0), image.y1 - 1)
    return Box(x0, y0, max(x0 + 1, min(box.x1, image.x1)), max(y0 + 1, min(box.y1, image.y1)))


def union(*boxes: Box) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def share_within(box: Box, other: Box) -> float:
    """How much of `box` lies in `other`."""
    across, down = (
        min(box.x1, other.x1) - max(box.x0, other.x0),
        min(box.y1, other.y1) - max(box.y0, other.y0),
    )
    return max(0, across) * max(0, down) / box.area


def corners_of(box: Box) -> Floats:
    """(4, 2): the corner pixels, clockwise from the upper left."""
    x0, y0, x1, y1 = box
    return np.array([(x0, y0), (x1 - 1, y0), (x1 - 1, y1 - 1), (x0, y1 - 1)], float)


def projected(points: Floats | Table, matrix: Floats) -> Floats:
    """Where `matrix` (3, 3) takes `points` (n, 2)."""
    return np.asarray(cv2.perspectiveTransform(points.astype(float)[None], matrix)[0], float)


def moved(box: Box, matrix: Floats) -> Box:
    """The box around `box` once `matrix` has moved it."""
    return around(corners_of(box), matrix)


def around(points: Floats | Table, matrix: Floats) -> Box:
    """The box around `points` (n, 2) once `matrix` has moved them."""
    x, y = projected(points, matrix).T.tolist()
    return Box(round(min(x)), round(min(y)), round(max(x)) + 1, round(max(y)) + 1)
