"""Remove printed text from a level image at about 200 dpi, and keep the strokes that run through it."""

import cv2
import numpy as np

from paraph.ink.lettering import Line
from paraph.ink.marks import Choice, Marks
from paraph.ink.strokes_kernel import keep_passing_strokes
from paraph.types import Pixels


def free_glyphs(marks: Marks, lines: list[Line]) -> Choice:
    """The marks that are glyphs of the lines, or broken pieces of them, and touch nothing else."""
    printed = np.zeros(len(marks), np.bool_)
    for line in lines:
        x0, y0, x1, y1 = line.box
        height = y1 - y0
        printed[line.glyphs[marks.y0[line.glyphs] >= y0 - 2]] = True
        # A band is as tall as its small letters, and a row of glyphs as its tallest.
        rise = 2 if len(line.glyphs) else 0.55 * height + 1
        sized = (
            (marks.y0 >= y0 - rise) & (marks.y0 < y1) & (marks.y1 > y0) & (marks.y1 <= y1 + 0.5 * height + 1)
        )
        standing = sized & (np.abs(marks.y1 - y1) <= 1)
        like = sized & (marks.strokes <= 1.3 * line.stroke + 0.3)
        # Descenders, and glyphs beyond the ends that ran together or fell apart.
        outer = standing | (like & ((marks.width <= 2 * height) | (height < 15)))
        inner = like | standing | (sized & (marks.y1 <= y1 + 2))
        while True:
            near = (marks.x1 >= x0 - 0.8 * height) & (marks.x0 <= x1 + 0.8 * height)
            joining = ((near & outer) | (inner & (marks.x0 >= x0 - 2) & (marks.x1 <= x1 + 2))) & ~printed
            if not joining.any():
                break
            printed |= joining
            x0, x1 = min(x0, marks.x0[joining].min()), max(x1, marks.x1[joining].max())
    return printed


def without_touching_glyphs(writing: Pixels, page: Pixels, lines: list[Line], pen: float) -> Pixels:
    """Cut from `writing` the glyphs that its strokes touch. `page` still has all glyphs; `pen` is a width."""
    cleaned = writing.copy()
    for line in lines:
        _, top, _, foot = line.box
        height = foot - top
        rows = slice(max(0, top - 2 * height), foot + 2 * height)
        if not writing[top:foot].any():
            continue
        x0, x1 = _whole_span(page, line)
        if not writing[top:foot, x0:x1].any():
            continue
        columns = slice(max(0, x0 - 2 * height), x1 + 2 * height)
        patch = np.ascontiguousarray(cleaned[rows, columns])
        zone = np.zeros_like(patch)
        zone[
            max(0, top - 1 - rows.start) : foot + 1 - rows.start, x0 - columns.start : x1 - columns.start
        ] = 255
        cleaned[rows, columns] = patch & (~zone | _pen_strokes(patch, zone, line, pen))
    return cleaned


def _whole_span(page: Pixels, line: Line) -> tuple[int, int]:
    """The columns of a line, with the glyphs at its ends that strokes run into."""
    x0, top, x1, foot = line.box
    height = foot - top
    if top < 3 or foot + 3 > len(page):
        return x0, x1
    band = page[top - 3 : foot + 3] > 0
    # A glyph shows itself by ink that stops at the baseline, and ink that stops under the line's top.
    feet = band[-5:-3].any(axis=0) & ~band[-2:].any(axis=0)
    confined = band[3:-3].any(axis=0) & ~band[:2].any(axis=0) & ~band[-2:].any(axis=0)
    heads = band[3:5].any(axis=0) & ~band[:2].any(axis=0)

    def reach(columns: np.ndarray) -> int:
        done = 0
        while len(ahead := columns[done : done + round(1.3 * height)]):
            if not (feet[ahead].any() and heads[ahead].any() and confined[ahead].any()):
                break
            done += int(np.flatnonzero(feet[ahead] | heads[ahead])[-1]) + 1
        return done

    return x0 - reach(np.arange(x0)[::-1]), x1 + reach(np.arange(x1, page.shape[1]))


def _pen_strokes(mask: Pixels, zone: Pixels, line: Line, pen: float) -> Pixels:
    """A mask of the ink in `zone` that a pen drew."""
    if pen >= line.stroke + 1.2:
        side = int(max(line.stroke + 1.5, pen - 1.2))
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side | 1, side | 1))
        return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc), np.uint8)
    kept = np.zeros_like(mask)
    keep_passing_strokes(mask, zone, kept, line.box.y1 - line.box.y0, 3 * pen + 2)
    return kept
