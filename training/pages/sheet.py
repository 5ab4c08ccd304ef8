"""A sheet of paper at 200 dpi that is printed on, written on and signed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from paraph.finding.detector import Kind
from paraph.types import Box, Floats, Pixels
from training.pages import printing
from training.pages.chance import chance, count, log_uniform, pick, weighted
from training.pages.hands import Content, Hand, dash, turned
from training.pages.patterns import pattern
from training.pages.pens import Pen
from training.pages.signatures import signature

#: X0, Y0, X1, Y1 as shares of the sheet. Writing stands on its lower edge.
Area = tuple[float, float, float, float]


class Patch(NamedTuple):
    """Ink, and where its corner lies."""

    ink: Pixels
    x: int
    y: int

    def on(self, canvas: Pixels) -> Pixels:
        """Add the ink to `canvas`, as far as it lies on it."""
        under = canvas[max(0, self.y) : max(0, self.y + len(self.ink)), max(0, self.x) :]
        ink = self.ink[max(0, -self.y) :, max(0, -self.x) :][: len(under), : under.shape[1]]
        under = under[:, : ink.shape[1]]
        np.maximum(under, ink, out=under)
        return canvas

    @property
    def box(self) -> Box:
        x, y, width, height = cv2.boundingRect((self.ink > 0.3 * self.ink.max()).view(np.uint8))
        return Box(self.x + x, self.y + y, self.x + x + width, self.y + y + height)


@dataclass
class Style:
    """What stays the same over one sheet."""

    type_size: float  # pixels
    print_darkness: float
    rule_width: int
    rule_kind: str
    #: By how many pixels type is fattened, which clogs small letters.
    ink_spread: int
    hand: Hand
    hand_size: float  # pixels in the height of a small letter
    pen: Pen


class Sheet:
    """Places are shares of the width and height, and a `mirrored` sheet runs from right to left."""

    def __init__(
        self, rng: Generator, kind: Kind, width: float, height: float, script: str = "latin"
    ) -> None:
        self.rng, self.kind, self.mirrored = rng, kind, False
        self.width, self.height = int(width), int(height)
        #: Darkness of the background, and of all ink but the signatures'.
        self.tint, self.ink = np.zeros((2, self.height, self.width), np.uint8)
        #: The part of `ink` that is handwriting.
        self.written = np.zeros_like(self.ink)
        self.signatures: list[Patch] = []
        #: Most real sheets are tidy. A network that sees only trouble learns the usual case badly.
        self.is_tidy = chance(rng, 0.55)
        self.style = Style(
            type_size=rng.uniform(15, 30),
            print_darkness=rng.uniform(0.75, 1)
            if self.is_tidy or chance(rng, 0.7)
            else rng.uniform(0.4, 0.75),
            rule_width=weighted(rng, {1: 3, 2: 4, 3: 2.2, 4: 1, 5: 0.3}),
            rule_kind=weighted(rng, {"solid": 74, "dotted": 12, "microprint": 8, "worn": 6}),
            ink_spread=weighted(rng, {0: 75, 1: 20, 2: 5}),
            hand=Hand.random(rng, script),
            hand_size=log_uniform(rng, 12, 30),
            pen=Pen.random(rng, is_dark=self.is_tidy),
        )

    def at(self, x: float, y: float) -> tuple[int, int]:
        return round((1 - x if self.mirrored else x) * self.width), round(y * self.height)

    def box(self, area: Area) -> Box:
        (x0, y0), (x1, y1) = self.at(*area[:2]), self.at(*area[2:])
        return Box(max(0, min(x0, x1)), max(0, y0), max(x0, x1, 1), max(1, y1))

    def is_free(self, area: Area) -> bool:
        x0, y0, x1, y1 = self.box(area)
        return int(np.count_nonzero(self.ink[y0:y1:2, x0:x1:2])) < 0.004 * (x1 - x0) * (y1 - y0)

    def paste(self, ink: Pixels, x: float, y: float, darkness: float = 0, align: float = 0.5) -> None:
        """Print `ink` with its middle at the height `y`, and the share `align` of its width before `x`."""
        left, middle = self.at(x, y)
        left -= round(ink.shape[1] * (1 - align if self.mirrored else align))
        shaded = cv2.convertScaleAbs(ink, alpha=darkness or self.style.print_darkness)
        Patch(np.asarray(shaded, np.uint8), left, middle - len(ink) // 2).on(self.ink)

    def text(self, x: float, y: float, what: str | float, size: float = 1, align: float = 0) -> float:
        """Print on the baseline `y` a kind of phrase, or any text of a width. Return the width taken."""
        zoom = size * self.style.type_size / printing.EM
        if isinstance(what, str):
            ink, baseline = printing.phrase(self.rng, what)
            width = ink.shape[1] * zoom
        else:
            ink, baseline = printing.text(self.rng, what * self.width / (0.52 * printing.EM * zoom))
            width = min(ink.shape[1] * zoom, 1.1 * what * self.width)
        middle = y + (len(ink) / 2 - baseline) * zoom / self.height
        ink = printing.resized(ink, width, len(ink) * zoom)
        ink = np.asarray(cv2.dilate(ink, np.ones((self.style.ink_spread + 1,) * 2, np.uint8)), np.uint8)
        self.paste(ink, x, middle, align=align)
        return float(width / self.width)

    def paragraph(
        self, x: float, y: float, width: float, rows: int, size: float = 0.9, align: float = 0
    ) -> None:
        pitch = size * self.style.type_size * self.rng.uniform(1.05, 1.5) / self.height
        for row in range(rows):
            self.text(x, y + row * pitch, width * self.rng.uniform(0.55, 1), size, align)

    def logo(self, x: float, y: float, side: float, darkness: float = 0) -> None:
        ink = printing.logo(self.rng)
        self.paste(printing.resized(ink, side * ink.shape[1] / len(ink), side), x, y, darkness)

    def ornament_beside(self, box: Box) -> None:
        """An icon, a seal or a small code, so near to a box that it might be taken for a part of it."""
        rng, side = self.rng, log_uniform(self.rng, 24, 80)
        ink = printing.logo(rng) if chance(rng, 0.65) else printing.barcode(rng)
        ink = printing.resized(ink, side * min(1.6, ink.shape[1] / len(ink)), side)
        gap = rng.uniform(-5, 45)
        y = rng.uniform(box.y0, box.y1) - side / 2
        above = rng.uniform(box.x0, box.x1), box.y0 - gap - side
        x, y = pick(rng, ((box.x0 - gap - ink.shape[1], y), (box.x1 + gap, y), above))
        Patch(ink, int(x), int(y)).on(self.ink)

    def rule(self, x0: float, x1: float, y: float) -> None:
        rng, style = self.rng, self.style
        length = max(4, round((x1 - x0) * self.width))
        ink = np.full((style.rule_width, length), 255, np.uint8)
        if style.rule_kind == "dotted":
            pitch = 4 + style.rule_width + int(style.type_size) % 9
            ink[:, np.arange(length) % pitch >= pitch * (0.3 + style.type_size % 0.4)] = 0
        elif style.rule_kind == "microprint":
            ink = printing.resized(printing.text(rng, length / 3)[0], length, 4 + style.rule_width)
        elif style.rule_kind == "worn":
            ink[:, rng.random(length // 6 + 1).repeat(6)[:length] < 0.3] = 0
        self.paste(ink, x0, y, align=0)

    def frame(self, area: Area, cells: int = 1) -> None:
        """A box with square or round corners, divided into `cells`. The pattern may stop at it."""
        x0, y0, x1, y1 = self.box(area)
        if chance(self.rng, 0.5):
            self.tint[y0:y1, x0:x1] = 0
        radius = min(count(self.rng, 6, 30), (y1 - y0) // 2) * chance(self.rng, 0.25)
        corners = (x1 - radius, y1 - radius), (x0 + radius, y1 - radius), (x0 + radius, y0 + radius)
        arcs = [
            cv2.ellipse2Poly(centre, (radius, radius), 90 * turn, 0, 90, 15)
            for turn, centre in enumerate([*corners, (x1 - radius, y0 + radius)])
        ]
        walls = [np.array([(x, y0), (x, y1)], np.int32) for x in np.linspace(x0, x1, cells + 1)[1:-1]]
        shade = (int(255 * self.style.print_darkness),)
        cv2.polylines(
            self.ink, [np.concatenate(arcs), *walls], True, shade, max(1, self.style.rule_width - 1)
        )

    def shade(self, area: Area, depth: float) -> None:
        """Cover an area with a pattern, or with an even tone."""
        x0, y0, x1, y1 = self.box(area)
        if (part := self.tint[y0:y1, x0:x1]).size:
            part[:] = cv2.convertScaleAbs(pattern(self.rng, part.shape), alpha=depth)
            if chance(self.rng, 0.15):
                part[:] = 200 * depth

    def write(self, area: Area, content: Content = "word", *, ruled_off: bool = False) -> None:
        """Fill in a field by hand. `ruled_off` strikes out the rest of the line."""
        rng, style = self.rng, self.style
        x0, y0, x1, y1 = self.box(area)
        size = min(style.hand_size * rng.uniform(0.85, 1.2), 0.45 * (y1 - y0))
        room = (x1 - x0) / size
        hand = Hand.random(rng) if content == "number" and style.hand.script != "latin" else style.hand
        trace = hand.line(rng, 0 if content == "number" else room * rng.uniform(0.3, 1), content)
        trace[:, 0] *= min(1, room / trace[:, 0].max())
        end = trace[:, 0].max()
        if ruled_off and room > end + 3:
            trace = np.concatenate([trace, np.add(dash(rng, room - end - 1), (end + 0.5, 0, 0))])
        left = x0 + size * (room - trace[:, 0].max()) * rng.uniform(0, 0.4)
        self.draw(turned(trace, rng.normal(0, 0.012)), left, y1 - rng.uniform(-2, 12), size)

    def draw(self, trace: Floats, x: float, y: float, size: float) -> None:
        """Put a trace down in the sheet's pen, with its origin at a pixel."""
        pen = replace(self.style.pen, width=min(self.style.pen.width, size / 4))
        patch = Patch(*pen.draw(trace * (size, size, 1) + (x, y, 0), self.rng))
        patch.on(self.ink)
        patch.on(self.written)

    def sign(self, area: Area, least: float = 0.5, trace: Floats | None = None) -> Patch:
        """Sign over at `least` a share of an area, and roughly: strokes overrun whatever is near."""
        rng = self.rng
        first = not self.signatures
        if trace is None:
            trace = signature(rng, self.style.hand if first and chance(rng, 0.12) else None)
        pen = self.style.pen if chance(rng, 0.5 if first else 0.2) else Pen.random(rng, is_dark=self.is_tidy)
        x0, y0, x1, y1 = self.box(area)
        low, high = trace[:, :2].min(axis=0), trace[:, :2].max(axis=0)
        width, height = high - low
        size = min(
            (x1 - x0) * rng.uniform(least, 1.08) / width,
            (y1 - y0) * rng.uniform(least + 0.2, 1.65) / min(height, 0.5 * height + 2.5),
            (min(0.98 * self.height, 330) - 8) / height,
            46,
        )
        left = x0 + (x1 - x0 - size * width) * rng.random() - size * low[0]
        # Some stand their letters on the line, some keep above it, and some write across it.
        above = {rng.normal(0.2, 0.45): 52, high[1] * rng.uniform(0.6, 1.3): 36, -rng.uniform(0.3, 1.3): 12}
        foot = y1 - size * weighted(rng, above)
        left = np.clip(left, 4 - size * low[0], self.width - 4 - size * high[0])
        foot = np.clip(foot, 4 - size * low[1], self.height - 4 - size * high[1])
        pen = replace(pen, width=min(pen.width, max(2, size / pick(rng, (2.5, 3, 4)))))
        self.signatures.append(Patch(*pen.draw(trace * (size, size, 1) + (left, foot, 0), rng)))
        return self.signatures[-1]

    def inset(self, other: "Sheet", x: int, y: int, zoom: float) -> None:
        """Print the image of another sheet on this one, with its signatures."""

        def placed(patch: Patch) -> Patch:
            ink = printing.resized(patch.ink, zoom * patch.ink.shape[1], zoom * len(patch.ink))
            return Patch(ink, x + round(zoom * patch.x), y + round(zoom * patch.y))

        placed(Patch(other.tint, 0, 0)).on(self.tint)
        placed(Patch(other.ink, 0, 0)).on(self.ink)
        placed(Patch(other.written, 0, 0)).on(self.written)
        self.signatures += map(placed, other.signatures)

    def grey(self) -> Pixels:
        """The sheet as light sees it, with 255 for bare paper."""
        ink = self.ink.copy()
        for patch in self.signatures:
            patch.on(ink)
        return np.asarray(cv2.multiply(~ink, ~self.tint, scale=1 / 255), np.uint8)
