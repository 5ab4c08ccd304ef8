"""Printed things, as patches of ink: text, code lines, logos, barcodes, stamps and smudges.

Setting type is slow, so each kind is a large pool that is drawn on demand and kept.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding import levels
from paraph.types import Pixels
from training.pages import fonts, words
from training.pages.chance import chance, count, noise, pick, weighted

#: The size in pixels at which text is set.
EM = 40
_LENGTHS = np.array([2, 4, 6, 9, 12, 16, 21, 28, 36, 48, 64, 90])
_SCRIPTS = {"latin": 86, "arabic": 5, "devanagari": 5, "chinese-simplified": 4}
#: The digits of a code line as seven bars: top, upper left and right, middle, lower left and right, foot.
_BARS = ("1110111", "0010011", "1011101", "1011011", "0101010", "1101011", "1101111", "1010010", "1111111")


def text(rng: Generator, length: float) -> tuple[Pixels, int]:
    """Print of about `length` characters, and the row of its baseline."""
    nearest = int(_LENGTHS[np.abs(np.log(_LENGTHS / max(length, 1))).argmin()])
    return _text("", nearest, int(rng.integers(450)))


def phrase(rng: Generator, kind: str) -> tuple[Pixels, int]:
    """A caption of one of the kinds in `words.PHRASES`, or else a "number", and the row of its baseline."""
    return _text(kind, 0, int(rng.integers(350)))


@lru_cache(maxsize=20_000)
def _text(kind: str, length: int, number: int) -> tuple[Pixels, int]:
    rng = np.random.default_rng([number, length, *kind.encode()])
    script = "latin" if kind else weighted(rng, _SCRIPTS)
    if kind == "number":
        content = "*" * pick(rng, (0, 0, 0, 2, 5)) + words.number(rng)
    elif kind:
        content = pick(rng, words.PHRASES[kind].split("|"))
    else:
        content = words.sentence(rng, length // 2 + 1 if script.startswith("chinese") else length, script)
    content = pick(rng, (content.upper(), content.upper(), content.title(), content.title(), content))
    hollow = kind == "stamp" and chance(rng, 0.25)
    return fonts.typeset(content, pick(rng, fonts.faces("print", script)), EM, int(hollow))


def code_line(rng: Generator) -> Pixels:
    return _code_line(int(rng.integers(300)))


@lru_cache(maxsize=300)
def _code_line(number: int) -> Pixels:
    """Groups of magnetic characters: the blocky ones of E-13B, or the striped ones of CMC-7."""
    rng = np.random.default_rng(number)
    ink = np.zeros((36, 36 * count(rng, 20, 38)), np.uint8)
    striped = chance(rng, 0.2)
    for cell in np.split(ink, ink.shape[1] // 36, axis=1):
        if chance(rng, 0.12):
            continue
        if chance(rng, 0.16):
            cell[6:30, 2:6] = cell[6:30, 10:13] = cell[2:14, 17:28] = 255
            cell[22:34, 17:28] = 255 * chance(rng, 0.5)
            continue
        left, heavy = pick(rng, (2, 6, 10)), pick(rng, (4, 4, 9))
        bars = (
            cell[:4, left:28], cell[:18, left : left + 4], cell[:18, 24:28], cell[16:20, left:28],
            cell[18:, left : left + 4], cell[18:, 28 - heavy : 28], cell[32:, left:28],
        )  # fmt: skip
        for bar, lit in zip(bars, pick(rng, _BARS), strict=True):
            bar |= np.uint8(255 * int(lit))
    if striped:
        ink = np.asarray(cv2.dilate(ink, np.ones((3, 5), np.uint8)), np.uint8)
        ink[:, np.arange(ink.shape[1]) % 5 > 2] = 0
    return ink


def logo(rng: Generator) -> Pixels:
    return _logo(int(rng.integers(2000)))


@lru_cache(maxsize=2000)
def _logo(number: int) -> Pixels:
    """An icon or a line drawing, perhaps in white on a dark plate."""
    rng = np.random.default_rng(number)
    face = pick(rng, fonts.faces("icons", pick(rng, ("latin", "latin", "emoji"))))
    ink = fonts.typeset(pick(rng, fonts.characters(face)[60:]), face, 128)[0]
    if min(ink.shape) < 40:
        return _logo(number + 2000)
    return ~np.pad(ink, 14) if chance(rng, 0.15) else ink


def barcode(rng: Generator) -> Pixels:
    """Bars, or the cells of a matrix code."""
    shape = (1, count(rng, 40, 120)) if chance(rng, 0.5) else (count(rng, 16, 33),) * 2
    cells = 255 * rng.integers(2, size=shape, dtype=np.uint8)
    return cells.repeat(3 if shape[0] > 1 else count(rng, 25, 70), axis=0).repeat(3, axis=1)


def stamp(rng: Generator) -> Pixels:
    """A rubber stamp, round, framed or bare, unevenly inked and askew."""
    shape = weighted(rng, {"round": 7, "framed": 3, "bare": 3})
    height = count(rng, 110, 300) if shape == "round" else count(rng, 70, 170)
    width = int(height * (pick(rng, (1, 1, 1, 1.4)) if shape == "round" else rng.uniform(1.8, 3.4)))
    ink = np.zeros((height, width), np.uint8)
    rim, rows = count(rng, 1, 6), count(rng, 1, 3)
    inset = 0.22 if shape == "round" else 0.08
    pitch = height * (1 - 2 * inset) / max(rows, 1 + (shape == "round"))
    tall = max(4, int(min(0.8 * pitch, rng.uniform(18, 48))))
    pitch = min(pitch, rng.uniform(1.2, 2) * tall)
    for row in range(rows):
        line = (phrase(rng, pick(rng, ("stamp", "number"))) if chance(rng, 0.6) else text(rng, 14))[0]
        wide = max(4, int(min(width * (1 - 1.4 * inset), line.shape[1] * tall / len(line))))
        y, x = int(height / 2 + (row - rows / 2) * pitch), (width - wide) // 2
        ink[y : y + tall, x : x + wide] = resized(line, wide, tall)
    if shape == "round":
        if chance(rng, 0.4):
            ink |= resized(_ring_of_text(rng), width, height)
        for share in (0.48, pick(rng, (0.45, 0.32)))[: count(rng, 1, 2)]:
            axes = int(width * share), int(height * share)
            cv2.ellipse(ink, (width // 2, height // 2), axes, 0, 0, 360, (255,), rim, cv2.LINE_AA)
    elif shape == "framed":
        cv2.rectangle(ink, (rim, rim), (width - rim, height - rim), (255,), rim)
    uneven = 1 - rng.uniform(0, 0.3) * chance(rng, 0.55) * (
        1 + noise(rng, ink.shape, 40) + 0.6 * noise(rng, ink.shape, 2)
    )
    degrees = rng.normal(0, 6) if chance(rng, 0.7) else rng.uniform(-90, 90)
    return rotated((ink * uneven.clip(0, 1)).astype(np.uint8), degrees)


def _ring_of_text(rng: Generator) -> Pixels:
    polar = np.zeros((640, 120), np.uint8)
    polar[20:620, 82:108] = np.rot90(resized(text(rng, 32)[0], 600, 26), -1)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS
    return np.asarray(cv2.warpPolar(polar, (240, 240), (120, 120), 120, flags), np.uint8)


def smudge(rng: Generator) -> Pixels:
    """A blot, a cluster of blots, a grainy smear or a thumbprint."""
    shape = count(rng, 30, 120), count(rng, 60, 260)
    if chance(rng, 0.4):
        ink = np.zeros(shape, np.uint8)
        for _ in range(count(rng, 6, 60)):
            centre = (rng.normal(0.5, 0.17, 2).clip(0.1, 0.9) * shape[::-1]).astype(int).tolist()
            axes = count(rng, 2, 14), count(rng, 2, 7)
            cv2.ellipse(ink, centre, axes, rng.uniform(0, 180), 0, 360, (255,), -1)
        return ink
    y, x = np.ogrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
    grain = noise(rng, shape, pick(rng, (1.5, 3, 6, 12, 25)))
    if chance(rng, 0.15):
        grain = 2 * np.sin(np.hypot(x * shape[1], y * shape[0]) / 2 + 2 * noise(rng, shape, 25))
    body = rng.uniform(0.5, 1.1) - 1.7 * (x * x + y * y) + rng.uniform(0.05, 0.5) * grain
    return np.asarray(255 * (body * rng.uniform(1, 8)).clip(0, 1), np.uint8)


def resized(ink: Pixels, width: float, height: float) -> Pixels:
    return levels.resized(ink, (max(1, round(height)), max(1, round(width))))


def rotated(ink: Pixels, degrees: float) -> Pixels:
    """Anticlockwise, on a canvas that holds it all."""
    size = np.array(ink.shape[::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), degrees, 1)
    canvas = np.ceil(abs(matrix[:, :2]) @ size).astype(int)
    matrix[:, 2] += (canvas - size) / 2
    return np.asarray(cv2.warpAffine(ink, matrix, canvas.tolist()), np.uint8)
