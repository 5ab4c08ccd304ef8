"""Remove printed text from a level image at about 200 dpi, and keep the strokes that run through it."""

import cv2
import numpy as np

from paraph.finding.lettering import Line
from paraph.finding.lettering_kernel import extend_line
from paraph.finding.levels import grown
from paraph.finding.marks import Choice, Indices, Marks, without_stumps
from paraph.finding.strokes_kernel import keep_passing_strokes
from paraph.types import Box, Pixels

#: A pen this many pixels wider than the print can be told from it by width alone.
_WIDER = 1.2


def gather_glyphs(marks: Marks, line: Line) -> tuple[Line, Choice]:
    """The whole line, and the marks that are its glyphs, or pieces of them, and touch nothing else."""
    _, top, _, foot = line.box
    # A band is as tall as its small letters, and a row of glyphs as its tallest.
    rise = 2.0 if len(line.glyphs) else 0.55 * (foot - top) + 1
    is_like, glyphs = marks.strokes <= 1.3 * line.stroke + 0.3, np.zeros(len(marks), np.bool_)
    x0, x1 = extend_line(marks.edges, is_like, (*line.box,), rise, len(line.glyphs) > 3, glyphs)
    return Line(Box(x0, top, x1, foot), line.glyphs, line.stroke), glyphs


def without_touching_glyphs(writing: Pixels, page: Pixels, lines: list[Line], pen: float) -> Pixels:
    """Cut from the mask `writing` the glyphs that it touches. `page` has all glyphs; `pen` is a width."""
    cleaned = writing.copy()
    for line in lines:
        x0, top, x1, foot = line.box
        height = foot - top
        if not writing[top:foot, max(0, x0 - 2 * height) : x1 + 2 * height].any():
            continue
        x0, x1 = _whole_span(page, line)
        left, upper = max(0, x0 - 2 * height), max(0, top - 2 * height)
        around = np.s_[upper : foot + 2 * height, left : x1 + 2 * height]
        patch = cleaned[around].copy()
        zone = np.zeros_like(patch)
        zone[max(0, top - 1 - upper) : foot + 1 - upper, x0 - left : x1 - left] = 255
        if (patch & zone).any():
            cleaned[around] = without_stumps(
                patch, patch & (~zone | _pen_strokes(patch, zone, line, pen)), height
            )
    return cleaned


def _whole_span(page: Pixels, line: Line) -> tuple[int, int]:
    """The columns of a line, with the glyphs at its ends that strokes run into."""
    x0, top, x1, foot = line.box
    height = foot - top
    if top < 3 or foot + 3 > len(page):
        return x0, x1
    band = page[top - 3 : foot + 3] > 0
    # A glyph shows itself by ink that stops at the baseline, and ink that stops under the line's top.
    above, below = band[:2].max(axis=0), band[-2:].max(axis=0)
    heads, feet = band[3:5].max(axis=0) & ~above, band[-5:-3].max(axis=0) & ~below
    confined = band[3:-3].max(axis=0) & ~above & ~below

    def reach(columns: Indices) -> int:
        done = 0
        while len(ahead := columns[done : done + round(1.3 * height)]):
            if not (feet[ahead].any() and heads[ahead].any() and confined[ahead].any()):
                break
            done += int(np.flatnonzero(feet[ahead] | heads[ahead])[-1]) + 1
        return done

    return x0 - reach(np.arange(x0)[::-1]), x1 + reach(np.arange(x1, page.shape[1]))


def _pen_strokes(mask: Pixels, zone: Pixels, line: Line, pen: float) -> Pixels:
    """A mask of the ink in `zone` that a pen drew: what is wider than the print, or runs on further."""
    if pen >= line.stroke + _WIDER:
        side = int(max(line.stroke + 1.5, pen - _WIDER)) | 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc), np.uint8)
    kept = np.zeros_like(mask)
    keep_passing_strokes(mask, zone, kept, line.box.y1 - line.box.y0, 3 * pen + 2)
    # Straight pieces leave a ragged stroke, with burrs where the glyphs were.
    smooth = np.asarray(cv2.medianBlur(kept | (mask & ~zone), 3), np.uint8)
    return smooth | (kept & ~grown(mask & zone & ~kept, 1))
