"""What a scanner or a phone makes of the light from a sheet."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from paraph.types import Pixels
from training.pages.chance import chance, count, log_uniform, noise, weighted

_GRAIN = np.random.default_rng(0).standard_normal((2600, 2600), np.float32)


@dataclass(frozen=True, slots=True)
class Scanner:
    mode: str  # "grey", "bitonal" or "photo"
    blur: float  # pixels
    grain: float  # grey levels
    #: The resolution, as a share of the image's.
    zoom: float
    streaks: bool

    @classmethod
    def random(cls, rng: Generator, mode: str | None = None, *, streaks: bool = True) -> Self:
        mode = mode or weighted(rng, {"bitonal": 50, "grey": 37, "photo": 13})
        return cls(
            mode,
            blur=log_uniform(rng, 0.35, 1.3 if mode == "photo" else 1),
            grain=log_uniform(rng, 1, 14 if mode == "bitonal" else 7),
            zoom=1 if chance(rng, 0.85 if mode == "bitonal" else 0.65) else rng.uniform(0.36, 0.85),
            streaks=streaks and mode != "photo" and chance(rng, 0.09),
        )

    def optics(self, image: Pixels) -> Pixels:
        """Blurred, and at the scanner's resolution."""
        blurred = cv2.GaussianBlur(image, (5, 5), max(self.blur, 0.35 / self.zoom))
        size = [max(8, round(side * self.zoom)) for side in image.shape[::-1]]
        return np.asarray(cv2.resize(blurred, size), np.uint8)

    def scan(self, grey: Pixels, rng: Generator) -> Pixels:
        grey = self.optics(_streaked(grey, rng) if self.streaks else grey)
        y, x = rng.integers(300, size=2)
        grain = _GRAIN[y : y + len(grey), x : x + grey.shape[1]]
        if self.mode == "bitonal":
            noisy = cv2.addWeighted(grey, 1, grain, self.grain, 0, dtype=cv2.CV_8U)
            if chance(rng, 0.15):  # a photocopy: edges fray, and strokes swell or break
                fraying = noise(rng, grey.shape, 2) * (cv2.blur(grey, (3, 3)) < 235)
                noisy = cv2.addWeighted(
                    cv2.blur(noisy, (3, 3)), 1, fraying, rng.uniform(15, 45), 0, dtype=cv2.CV_8U
                )
            return _thresholded(np.asarray(noisy, np.uint8), rng)
        white = 255 if self.mode == "grey" and chance(rng, 0.4) else rng.uniform(130, 250)
        black = white * rng.uniform(0, 0.3) * chance(rng, 0.6)
        if self.mode == "photo":
            grey = np.asarray(cv2.multiply(grey, _lighting(grey.shape, rng), scale=1 / 255), np.uint8)
        strength = self.grain * (white < 255)
        image = cv2.addWeighted(grey, (white - black) / 255, grain, strength, black, dtype=cv2.CV_8U)
        if chance(rng, 0.5):
            jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, count(rng, 25, 90)))[1]
            return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
        return np.asarray(image, np.uint8)


def _streaked(grey: Pixels, rng: Generator) -> Pixels:
    """Dirt on the sensor draws lines along the feed, and folds draw them across it."""
    grey = grey.copy()
    for _ in range(count(rng, 1, 3)):
        lines = grey if chance(rng, 0.7) else grey.T
        at = int(len(lines) * rng.uniform(0.2, 0.95))
        lines[at : at + count(rng, 1, 5)] //= count(rng, 2, 10)
    return grey


def _thresholded(grey: Pixels, rng: Generator) -> Pixels:
    if chance(rng, 0.5):
        block, offset = 2 * count(rng, 6, 25) + 1, rng.uniform(14, 50)
        image = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, block, offset)
    else:
        level = rng.uniform(0.6, 0.85) * np.quantile(grey[::8, ::8], 0.85)
        image = cv2.threshold(grey, float(level), 255, cv2.THRESH_BINARY)[1]
    for _ in range(int(log_uniform(rng, 1, 300) * grey.size / 1e6) if chance(rng, 0.5) else 0):
        x, y = rng.integers(grey.shape[::-1]).tolist()
        image[y : y + count(rng, 1, 3), x : x + count(rng, 1, 3)] = 0
    return np.asarray(image, np.uint8)


def _lighting(shape: tuple[int, ...], rng: Generator) -> Pixels:
    """Uneven light, perhaps with the shadow of a hand or the phone."""
    coarse = shape[0] // 16 + 2, shape[1] // 16 + 2
    light = 0.85 + rng.uniform(0.02, 0.12) * noise(rng, coarse, 40)
    if chance(rng, 0.55):
        edge = (noise(rng, coarse, 50) - rng.uniform(0, 0.7)) * log_uniform(rng, 3, 30)
        light *= 1 - rng.uniform(0.2, 0.6) * edge.clip(0, 1)
    return np.asarray(cv2.resize((255 * light.clip(0.2, 1)).astype(np.uint8), shape[::-1]), np.uint8)
