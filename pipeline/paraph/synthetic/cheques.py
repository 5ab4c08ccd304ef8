"""Specimen cheques, filled in, signed and scanned."""

import datetime
import io
from dataclasses import dataclass
from decimal import Decimal

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from paraph.synthetic.forms import DPI, Form, Press, blank_form
from paraph.synthetic.handwriting import MARGIN, Hand, Pen, compose, render
from paraph.types import Box, Pixels

#: Its check digit is right, and no bank has it.
ROUTING = "999999992"

_PAYEES = ("Sample Supplies", "Example Water Works", "Test Garage", "Demo Rentals", "Specimen Market", "Cash")
_MEMOS = ("rent", "invoice 204", "repairs", "thank you", "")
_UNITS = ",one,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve,thirteen,fourteen,fifteen,sixteen"
_SMALL_NUMBERS = f"{_UNITS},seventeen,eighteen,nineteen".split(",")
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_INDENT = 12  # pixels
_SIGNATURE_DPI = 300
_MOST_TILT, _MOST_SKEW = 3.0, 0.6  # degrees, of the signature and of the page


@dataclass(frozen=True, slots=True, kw_only=True)
class Entries:
    """What a cheque says."""

    account: str = "0000000000"
    routing: str = ROUTING
    serial: str = "0001"
    amount: Decimal = Decimal(125)
    date: datetime.date = datetime.date(2025, 3, 3)


def draw_cheque(
    signature: Pixels | None, design: int, seed: int, *, entries: Entries | None = None, grey: bool = False
) -> tuple[Pixels, Box | None]:
    """A whole cheque at 200 dpi, and the box of its signature.

    `signature` is a crop on white paper at about 300 dpi. `design` picks the form, and `seed` the other
    handwriting, the signature's size, tilt and place, and the scanner's faults. The page is bitonal unless
    `grey`, which keeps its security pattern.
    """
    rng = np.random.default_rng([design, seed])
    form = blank_form(design)
    page = _fill_in(form, entries or Entries(), rng)
    height, width = page.shape
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-_MOST_SKEW, _MOST_SKEW), 1)
    page = np.asarray(cv2.warpAffine(page, skew, (width, height), borderValue=(255,)), np.uint8)
    box = None if signature is None else _sign(page, signature, form.fields["signature"], rng)
    page[rng.integers(height, size=12), rng.integers(width, size=12)] = 0  # dust
    scanned = cv2.GaussianBlur(page, (3, 3), rng.uniform(0.4, 0.7))
    if grey:
        return np.asarray(cv2.multiply(scanned, form.pattern, scale=1 / 255), np.uint8), box
    return np.asarray(cv2.threshold(scanned, rng.uniform(160, 195), 255, cv2.THRESH_BINARY)[1], np.uint8), box


def as_tiff(page: Pixels) -> bytes:
    """A page as a cheque scanner stores it: bitonal, Group 4."""
    file = io.BytesIO()
    Image.fromarray(page > 127).save(file, "TIFF", compression="group4", dpi=(DPI, DPI))
    return file.getvalue()


def _fill_in(form: Form, entries: Entries, rng: Generator) -> Pixels:
    press = Press(Image.fromarray(form.pixels).copy())
    code_line = " ".join(f"|:{entries.routing}|: {entries.account}|' {entries.serial}")
    press.text(0.25 if form.indian else 0.06, 0.935, code_line, 1.45, bold=True)
    for name, words in (("serial", entries.serial), ("account", entries.account)):
        if box := form.fields.get(name):
            x, y = (box.x1 - 10) / press.page.width, box.y1 / press.page.height
            press.text(x, y, words, 1.3, anchor="rs")

    page = np.array(press.page)
    hand = Hand(width=0.95, spacing=0.25, reach=0.9, capitals=0.85, joins=0.85, decay=0.02, quirks=0.05)
    whole, cents = divmod(int(entries.amount * 100), 100)
    written = {
        **{f"date {index}": digit for index, digit in enumerate(f"{entries.date:%d%m%Y}")},
        "date": f"{entries.date:%m/%d/%Y}",
        "payee": _PAYEES[rng.integers(len(_PAYEES))],
        "figures": f"{entries.amount:.2f}",
        "words": f"{_in_words(whole)} and {cents:02}/100",
        "memo": _MEMOS[rng.integers(len(_MEMOS))],
    }
    slant, size = rng.uniform((0, 13), (0.4, 17))
    for name, words in written.items():
        if words and (box := form.fields.get(name)):
            strokes = [stroke @ np.array([[1, 0], [slant, 1]]) for stroke in compose(words, hand, rng)]
            points = np.concatenate(strokes)
            scale = min(size, (box.x1 - box.x0 - 2 * _INDENT) / np.ptp(points[:, 0]))
            writing = render([stroke * scale for stroke in strokes], Pen(2.4, 0.9, 0.2), rng)
            top = box.y1 - 4 - MARGIN - round(points[:, 1].max() * scale)
            _lay(page, writing, box.x0 + _INDENT - MARGIN, top)
    return page


def _in_words(number: int) -> str:
    for unit, name in ((1000, "thousand"), (100, "hundred")):
        if number >= unit:
            return f"{_in_words(number // unit)} {name} {_in_words(number % unit)}"
    return _SMALL_NUMBERS[number] if number < 20 else f"{_TENS[number // 10]} {_SMALL_NUMBERS[number % 10]}"


def _sign(page: Pixels, signature: Pixels, place: Box, rng: Generator) -> Box:
    """Write `signature` on the page, roughly in its place: it may overrun a line or a caption."""
    height, width = signature.shape
    room_x, room_y = place.x1 - place.x0, place.y1 - place.y0
    scale = min(DPI / _SIGNATURE_DPI, room_x / width, 1.35 * room_y / height) * rng.uniform(0.85, 1.05)
    small = cv2.resize(~signature, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = np.pad(small, max(small.shape) // 20)
    height, width = small.shape
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-_MOST_TILT, _MOST_TILT), 1)
    # Someone who signs smaller does so with the same pen, so shrinking must not thin the strokes away.
    gain = max(1.0, DPI / _SIGNATURE_DPI / scale) * rng.uniform(1, 1.3)
    ink = cv2.convertScaleAbs(cv2.warpAffine(small, tilt, (width, height)), alpha=gain)
    x, y, width, height = cv2.boundingRect((ink > 80).astype(np.uint8))
    left = min(place.x0 + round((room_x - width) * rng.uniform(0.15, 0.85)), page.shape[1] - width)
    top = place.y1 - height + round(height * rng.uniform(-0.06, 0.2) + max(0, height - room_y) / 4)
    _lay(page, ~np.asarray(ink[y : y + height, x : x + width], np.uint8), left, top)
    return Box(left, top, left + width, top + height)


def _lay(page: Pixels, writing: Pixels, left: int, top: int) -> None:
    writing = writing[max(0, -top) :]
    under = page[max(0, top) :, left:][: writing.shape[0], : writing.shape[1]]
    np.minimum(under, writing[: under.shape[0], : under.shape[1]], out=under)
