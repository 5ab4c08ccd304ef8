"""Find the signature in an image."""

import math
from typing import Literal

import cv2
import numpy as np

from paraph.errors import Unreadable
from paraph.ink import levels, page
from paraph.ink.blocks import without_blocks
from paraph.ink.captions import free_glyphs, without_touching_glyphs
from paraph.ink.handwriting import pick_signature
from paraph.ink.lettering import printed_lines
from paraph.ink.marks import Marks
from paraph.ink.rules import without_rules
from paraph.ink.signature import Finding, Ink
from paraph.ink.trace import Step, Trace
from paraph.types import Box, Pixels


def find_signature(
    pixels: Pixels,
    *,
    layout: Literal["auto", "crop", "cheque"] = "auto",
    box: Box | None = None,
    region: tuple[float, float, float, float] | None = None,
    trace: Trace | None = None,
) -> Finding:
    """Part the signature in grey `pixels` (255 is white) from its paper."""
    trace = [] if trace is None else trace
    left = top = 0
    if box is not None:
        if not (0 <= box.x0 < box.x1 <= pixels.shape[1] and 0 <= box.y0 < box.y1 <= pixels.shape[0]):
            raise Unreadable(f"the box {tuple(box)} lies outside the image")
        left, top, pixels = box.x0, box.y0, pixels[box.y0 : box.y1, box.x0 : box.x1]
    zoom = 1.0
    small = pixels
    if pixels.shape[1] > 1800:
        zoom = 1500 / pixels.shape[1]
        small = cv2.resize(pixels, None, fx=zoom, fy=zoom)
    dark = levels.darkness(small)
    height, width = dark.shape
    if layout != "crop" and box is None and width > 1.7 * height and width > 500:
        floor = levels.pattern_darkness(dark)
        ink = levels.strokes(dark, floor)
        marks = Marks(ink)
        if len(marks) > 60:
            slope = page.skew_of(ink)
            printed, upright = page.lettering_of(marks, slope, width, height)
            trace.append(Step(f"{printed} {upright} {slope:.4f} {floor}", ink))
            if printed >= 20:
                scale = min(max(width, 1200), 1700) / width
                matrix = cv2.getRotationMatrix2D(
                    (width / 2, height / 2), math.degrees(math.atan(slope)) + 180 * (upright < -3), scale
                )
                w, h = width * scale, height * scale
                matrix[:, 2] += (w / 2 - width / 2 - 0.33 * w, h / 2 - height / 2 - 0.3 * h)
                window = cv2.warpAffine(dark, matrix, (int(0.67 * w), int(0.7 * h)))
                place = Box(int(0.2 * w), int(0.23 * h), int(0.64 * w), int(0.62 * h))
                mask = clean(window, place, trace)
                if not cv2.countNonZero(mask):
                    return Finding(
                        "cheque", problem="unsigned", detail="no handwriting where the signature belongs"
                    )
                x, y, w, h = cv2.boundingRect(mask)
                points = cv2.transform(
                    cv2.findNonZero(mask).reshape(-1, 1, 2).astype(np.float32),
                    cv2.invertAffineTransform(matrix) / zoom,
                )
                bx, by, bw, bh = cv2.boundingRect(points)
                part = (window & mask)[y : y + h, x : x + w]
                return Finding(
                    "cheque",
                    Ink(levels.strength(part, levels.pen_darkness(part)), True),
                    Box(bx, by, bx + bw, by + bh),
                )
    dark = levels.darkness(pixels) if zoom < 1 else dark
    ink = levels.strength(dark, levels.pen_darkness(dark))
    marks = Marks(ink)
    keep = (marks.darkest >= levels.SOLID) & (marks.area >= 12)
    ink = ink & marks.paint(keep)
    x, y, width, height = cv2.boundingRect(ink)
    if max(width, height) < 20:
        return Finding("crop", problem="unsigned", detail="the image holds no writing")
    found = Box(left + x, top + y, left + x + width, top + y + height)
    return Finding("crop", Ink(ink[y : y + height, x : x + width].copy()), found)


def clean(dark: Pixels, place: Box, trace: Trace) -> Pixels:
    ink = levels.strokes(dark, levels.pattern_darkness(dark))
    a = without_blocks(ink)
    b, rules = without_rules(a)
    trace.append(Step("rules", b, ink, tuple(rules)))
    marks = Marks(b)
    lines = printed_lines(marks)
    printed = free_glyphs(marks, lines)
    trace.append(Step("text", b & marks.paint(~printed), b, tuple(line.box for line in lines)))
    chosen = pick_signature(marks, b, printed, place)
    writing = marks.paint(chosen)
    if chosen.any():
        writing = without_touching_glyphs(writing, b, lines, marks.stroke(chosen))
    trace.append(Step("writing", writing, ink, (place,)))
    return writing
