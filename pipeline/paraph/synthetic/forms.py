"""Blank cheque forms in any number of random designs, US and Indian, at 200 dpi."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from paraph.types import Box, Pixels

DPI = 200
_US_SIZES = ((1200, 550), (1200, 550), (1400, 600), (1650, 660))
_INDIAN_SIZE = (1590, 724)
_US_CAPTIONS = ("AUTHORIZED SIGNATURE", "Signature", "SIGNATURE", "Authorized signature", "MP", "")
_PATTERN_DEPTH = 38  # grey levels; a bitonal scan drops it


@dataclass(frozen=True, slots=True)
class Form:
    """A printed cheque, and where things go on it. Writing stands on the lower edge of its box."""

    pixels: Pixels
    #: The security pattern, as a grey page.
    pattern: Pixels
    fields: dict[str, Box]
    indian: bool


class Press:
    """Prints in black on a grey page. Places are shares of the page's width and height."""

    def __init__(self, page: Image.Image, type_size: float = 20, rule: int = 2) -> None:
        self.page, self.type_size, self.rule = page, type_size, rule
        self.draw = ImageDraw.Draw(page)

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        width, height = self.page.size
        return Box(round(x0 * width), round(y0 * height), round(x1 * width), round(y1 * height))

    def text(
        self, x: float, y: float, words: str, size: float = 1, *, bold: bool = False, anchor: str = "ls"
    ) -> None:
        font = _font(round(size * self.type_size))
        at = self.box(x, y, x, y)[:2]
        self.draw.text(at, words, fill=0, font=font, anchor=anchor, stroke_width=0.9 if bold else 0.2)

    def line(self, x0: float, x1: float, y: float, room: float = 0.1) -> Box:
        """Rule a line, and return the room for writing above it."""
        self.draw.line(self.box(x0, y, x1, y), fill=0, width=self.rule)
        return self.box(x0, y - room, x1, y)

    def frame(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        """Rule a rectangle, and return the room for writing in it."""
        self.draw.rectangle(self.box(x0, y0, x1, y1), outline=0, width=self.rule)
        return self.box(x0, y0, x1, y1 - 0.015)


@lru_cache(maxsize=64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=32)
def blank_form(design: int) -> Form:
    """The form of a design. Every third one is Indian."""
    rng = np.random.default_rng(design)
    indian = design % 3 == 2
    size = _INDIAN_SIZE if indian else _US_SIZES[rng.integers(len(_US_SIZES))]
    press = Press(Image.new("L", size, 255), rng.uniform(0.031, 0.039) * size[1], int(rng.integers(1, 4)))
    fields = _print_indian(press, rng) if indian else _print_us(press, rng)
    press.text(0.5, 0.075, "SPECIMEN - NOT NEGOTIABLE", 0.85, anchor="ms")
    for inset in (0.012, 0.026)[: rng.integers(0, 2 if indian else 3)]:
        press.frame(inset / 2, inset, 1 - inset / 2, 1 - inset)
    return Form(np.asarray(press.page), _pattern(size, rng), fields, indian)


def _print_us(press: Press, rng: Generator) -> dict[str, Box]:
    left, right, top, line = rng.uniform((0.035, 0.94, 0.37, 0.77), (0.06, 0.965, 0.42, 0.82))
    press.text(left, 0.12, "SAMPLE CUSTOMER", 1.2, bold=True)
    press.text(left, 0.17, "1 Example Street")
    press.text(left, 0.215, "Testville 00000")
    press.text(0.63, 0.25, "DATE", anchor="rs")
    press.text(left, top - 0.04, "PAY TO THE", 0.85)
    press.text(left, top, "ORDER OF", 0.85)
    press.text(0.765, top - 0.01, "$", 1.7, bold=True, anchor="rs")
    press.text(0.81, top + 0.125, "DOLLARS")
    _print_bank(press, left, top + 0.19, rng)
    press.text(left, line, "MEMO", 0.85)
    if rng.random() < 0.5:
        _print_padlock(press, right - 0.025, top + 0.08)
    return {
        "serial": press.box(0.8, 0.05, right, 0.12),
        "date": press.line(0.64, 0.87, 0.25),
        "payee": press.line(left + 0.1, 0.73, top),
        "figures": press.frame(0.775, top - 0.09, right, top + 0.01),
        "words": press.line(left, 0.8, top + 0.125),
        "memo": press.line(left + 0.06, 0.42, line),
        "signature": _print_signature_place(press, rng.uniform(0.54, 0.62), right, line, rng),
    }


def _print_signature_place(press: Press, left: float, right: float, line: float, rng: Generator) -> Box:
    caption = _US_CAPTIONS[rng.integers(len(_US_CAPTIONS))]
    style = rng.integers(5)
    if style == 0:
        place = press.frame(left, line - 0.19, right, line + 0.01)
    else:
        place = press.line(left, right, line, 0.2)
    if caption == "MP":
        press.text(right, line - 0.01, caption, 0.7, bold=True, anchor="rs")
    elif style == 1 and len(caption) < 10:
        press.text(left - 0.005, line, caption, 0.85, anchor="rs")
    else:
        press.text((left + right) / 2, line + 0.05, caption, 0.8, anchor="ms")
    if style == 2:
        press.text(right, line - 0.19, "VOID AFTER 90 DAYS", 0.7, anchor="rs")
    return place


def _print_indian(press: Press, rng: Generator) -> dict[str, Box]:
    left, right, top, line = rng.uniform((0.04, 0.94, 0.25, 0.72), (0.06, 0.96, 0.28, 0.76))
    _print_bank(press, left, 0.06, rng)
    cells = {}
    for index, letter in enumerate("DDMMYYYY"):
        x = right - 0.2 + index * 0.025
        cells[f"date {index}"] = press.frame(x, 0.06, x + 0.025, 0.125)
        press.text(x + 0.0125, 0.16, letter, 0.7, anchor="ms")
    press.text(left, top - 0.01, "PAY")
    press.text(right, top - 0.01, "OR BEARER", 0.85, anchor="rs")
    press.text(left, top + 0.09, "RUPEES")
    press.line(left, 0.7, top + 0.2)
    press.text(0.745, top + 0.18, "Rs.", 1.2, bold=True, anchor="rs")
    press.frame(left, top + 0.25, left + 0.07, top + 0.32)
    press.text(left + 0.035, top + 0.3, "A/c No.", 0.9, anchor="ms")
    press.text(0.42, 0.79, "Payable at par at all branches", 0.75, anchor="ms")
    if rng.random() < 0.5:
        press.text(right, top + 0.26, "For SAMPLE TRADERS", 0.85, anchor="rs")
    holder = "SAMPLE CUSTOMER" if rng.random() < 0.6 else "Authorised Signatory"
    press.text(right, line + 0.03, holder, 0.85, bold=rng.random() < 0.5, anchor="rs")
    press.text(right, line + 0.075, "Please sign above", 0.7, anchor="rs")
    if rng.random() < 0.5:
        _print_barcode(press, right + 0.012, rng)
    return {
        **cells,
        "payee": press.line(left, right, top)._replace(x0=round(0.11 * press.page.width)),
        "words": press.line(left, right, top + 0.1)._replace(x0=round(0.14 * press.page.width)),
        "figures": press.frame(0.75, top + 0.12, right, top + 0.21),
        "account": press.frame(left + 0.07, top + 0.25, left + 0.3, top + 0.32),
        "signature": press.box(0.73, line - 0.2, right + 0.01, line - 0.01),
    }


def _print_bank(press: Press, x: float, y: float, rng: Generator) -> None:
    corner = press.box(x, y, x, y)
    radius = 0.04 * press.page.height
    centre = (corner.x0 + radius, corner.y0 + radius)
    press.draw.regular_polygon((centre, radius), int(rng.integers(3, 9)), fill=0)
    press.draw.circle(centre, radius / 3, fill=255)
    press.text(x + 0.05, y + 0.04, "SYNTHETIC BANK", 1.15, bold=True)
    press.text(x + 0.05, y + 0.08, f"Branch {rng.integers(1, 100):03}", 0.8)


def _print_padlock(press: Press, x: float, y: float) -> None:
    press.draw.ellipse(press.box(x + 0.003, y - 0.025, x + 0.017, y + 0.02), outline=0, width=3)
    press.draw.rectangle(press.box(x, y, x + 0.02, y + 0.04), fill=0)


def _print_barcode(press: Press, x: float, rng: Generator) -> None:
    edges = 0.42 + np.cumsum(rng.integers(2, 7, 60)) / press.page.height
    for y0, y1 in edges.reshape(-1, 2):
        press.draw.rectangle(press.box(x, y0, x + 0.018, y1 - 0.001), fill=0)


def _pattern(size: tuple[int, int], rng: Generator) -> Pixels:
    """Fine wavy lines on tinted paper."""
    paper, spacing, wave, swing = rng.uniform((225, 7, 15, 4), (248, 14, 60, 25))
    shades = paper - _PATTERN_DEPTH * np.sin(np.arange(size[1] + 64) * np.pi / spacing) ** 8
    lifts = (32 + swing * np.sin(np.arange(size[0]) / wave)).astype(np.int32)
    return np.asarray(shades.astype(np.uint8)[np.arange(size[1], dtype=np.int32)[:, None] + lifts])
