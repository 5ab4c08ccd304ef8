"""How a sheet lies in its image."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from paraph.finding.view import corners_of, projected, shift, stretch, turn
from paraph.types import Box, Floats


@dataclass(frozen=True, slots=True)
class Pose:
    """The sheet laid flat, and the way from there to the image."""

    width: int
    height: int
    #: (3, 3): takes a point of the flat sheet to its pixel in the image.
    to_image: Floats

    @classmethod
    def filling(cls, shape: tuple[int, ...]) -> Self:
        return cls(shape[1], shape[0], np.eye(3))

    @classmethod
    def between(cls, corners: Floats) -> Self:
        """The sheet with these (4, 2) corners, clockwise from its upper left."""
        top, right, bottom, left = np.hypot(*(np.roll(corners, -1, axis=0) - corners).T)
        width, height = (max(2, round(side / 2)) for side in (top + bottom, left + right))
        flat = corners_of(Box(0, 0, width, height))
        return cls(
            width,
            height,
            np.asarray(cv2.getPerspectiveTransform(*np.array([flat, corners], np.float32)), float),
        )

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    @property
    def degrees(self) -> float:
        """How far the sheet is turned clockwise in its image."""
        (across, down), *_ = np.diff(projected(corners_of(self.box)[:2], self.to_image), axis=0)
        return math.degrees(math.atan2(down, across))

    def righted(self, quarters: int) -> Self:
        """For a sheet that proves to lie this many quarter turns clockwise."""
        width, height = (self.height, self.width) if quarters % 2 else (self.width, self.height)
        return type(self)(width, height, self._turning(width, height, quarters * math.pi / 2))

    def levelled(self, angle: float) -> Self:
        """For a sheet whose lines prove to fall by this angle, in radians."""
        return type(self)(self.width, self.height, self._turning(self.width, self.height, angle))

    def _turning(self, width: int, height: int, angle: float) -> Floats:
        middle = shift((self.width - 1) / 2, (self.height - 1) / 2)
        return self.to_image @ middle @ turn(angle) @ shift((1 - width) / 2, (1 - height) / 2)

    def zoomed(self, zoom: float) -> Self:
        shape = max(1, round(self.height * zoom)), max(1, round(self.width * zoom))
        return type(self)(shape[1], shape[0], self.to_image @ stretch(shape, (self.height, self.width)))
