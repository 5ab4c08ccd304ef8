"""A whole sheet, laid down somehow and scanned."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding.view import projected
from paraph.types import Floats, Pixels
from training.pages import printing
from training.pages.chance import chance, count, noise, pick, weighted
from training.pages.patterns import pattern
from training.pages.scanners import Scanner
from training.pages.sheet import Patch, Sheet


@dataclass(frozen=True, slots=True)
class Scan:
    """An image of a sheet. `to_image` (3, 3) takes the sheet's pixels to the image's."""

    sheet: Sheet
    pixels: Pixels
    to_image: Floats

    @property
    def degrees(self) -> float:
        """How far the sheet is turned clockwise."""
        middle = self.sheet.height / 2
        start, end = projected(np.array([(0, middle), (self.sheet.width, middle)]), self.to_image)
        return float(np.degrees(np.arctan2(*(end - start)[::-1])))


def scanned(sheet: Sheet, rng: Generator) -> Scan:
    scanner = Scanner.random(rng, streaks=sheet.kind != "crop")
    if sheet.kind == "crop":
        pixels = replace(scanner, zoom=max(0.6, scanner.zoom)).scan(sheet.grey(), rng)
        return Scan(sheet, pixels, np.diag([pixels.shape[1] / sheet.width, len(pixels) / sheet.height, 1]))
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * (sheet.width, sheet.height)
    loose = chance(rng, 0.6 if scanner.mode == "photo" else 0.07)
    placed, shape = _placed(corners, rng, scanner.mode, loose=loose)
    to_image = cv2.getPerspectiveTransform(corners.astype(np.float32), placed.astype(np.float32))
    image = _surface(shape, rng, scanner.mode)
    cv2.warpPerspective(sheet.grey(), to_image, shape[::-1], image, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
    return Scan(sheet, scanner.scan(image, rng), np.diag([scanner.zoom, scanner.zoom, 1]) @ to_image)


def _surface(shape: tuple[int, int], rng: Generator, mode: str) -> Pixels:
    """What lies around a sheet: a scanner's lid or track, or a table of wood, cloth or stone."""
    if mode != "photo":
        lid = np.full(shape, weighted(rng, {255: 6, count(rng, 0, 40): 3, count(rng, 40, 250): 1}), np.uint8)
        return (
            ~_remittance(shape, rng) if lid[0, 0] == 255 and shape[0] > shape[1] and chance(rng, 0.6) else lid
        )
    small = shape[0] // 3, shape[1] // 3
    tall = pick(rng, (1, 0.04, 25))
    table = rng.uniform(20, 235) + noise(rng, small, 2 / min(tall, 1), tall) * rng.uniform(0, 18)
    table += noise(rng, small, 30) * rng.uniform(0, 12) - pattern(rng, small) * 0.3 * chance(rng, 0.25)
    for _ in range(count(rng, 0, 3)):  # other things on the table
        corners = (rng.random(2) + rng.normal(0, 0.2, (4, 2))) * small[::-1]
        cv2.fillConvexPoly(table, cv2.convexHull(corners.astype(np.int32)), (rng.uniform(0, 230),))
    return np.asarray(cv2.resize(table.clip(0, 255).astype(np.uint8), shape[::-1]), np.uint8)


def _remittance(shape: tuple[int, int], rng: Generator) -> Pixels:
    """The typed tables on a page that a business cheque is torn from."""
    ink = np.zeros(shape, np.uint8)
    for y in range(20, shape[0], 30):
        for x in range(30, shape[1] - 100, shape[1] // 4) if chance(rng, 0.35) else ():
            Patch(printing.resized(printing.text(rng, 12)[0], rng.uniform(90, 150), 15), x, y).on(ink)
    return ink


def _placed(corners: Floats, rng: Generator, mode: str, *, loose: bool) -> tuple[Floats, tuple[int, int]]:
    """Where a sheet's (4, 2) corners fall in an image, and that image's shape.

    A `loose` sheet has much room around it. The others about fill their image.
    """
    size = corners.max(axis=0)
    wild = loose and chance(rng, 0.4)
    degrees = rng.normal(0, 14 if wild else 2.5 if mode == "photo" or chance(rng, 0.25) else 0.6)
    degrees += weighted(rng, {0.0: 87, 180: 8, 90: 2.5, 270: 2.5})
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    if mode == "photo":
        corners = corners + rng.normal(0, 0.06 if loose else 0.02, (4, 2)) * size.min()
    corners = corners @ np.array([[cos, sin], [-sin, cos]])
    corners -= corners.min(axis=0)
    extent = corners.max(axis=0)
    if loose:
        frame = np.array(pick(rng, ((4, 3), (4, 3), (16, 9), (3, 4), (1, 1.41), (2, 1))))
        image = frame * (extent / frame).max() * rng.uniform(1.02, 1.55)
    else:
        image = extent * (1 + rng.uniform(-0.03, 0.1, 2) * chance(rng, 0.45))
    corners += (image - extent) * rng.random(2)
    zoom = min(1, 1400 / image.max())
    return zoom * corners, (round(zoom * image[1]), round(zoom * image[0]))
