"""Part a signature from the form that it was written on, in a level view at about 200 dpi."""

import operator
from functools import reduce

import numpy as np

from paraph.finding import levels
from paraph.finding.blocks import without_blots
from paraph.finding.captions import gather_glyphs, without_touching_glyphs
from paraph.finding.field import Field
from paraph.finding.handwriting import body_of, pick_signature
from paraph.finding.lettering import Line, glyph_rows, squared_bands
from paraph.finding.marks import Choice, Marks
from paraph.finding.rules import without_rules
from paraph.finding.trace import Step, Trace
from paraph.finding.view import View
from paraph.types import Box, Pixels

#: No hand keeps to a baseline for this many heights of its letters.
_LONGEST_NEAT = 8.5
#: Pixels around the signature that its soft edge may reach.
_EDGE = 2


def lift_signature(dark: View, field: Field, trace: Trace) -> View:
    """The darkness of the signature alone. It is all 0 if the field holds none."""
    ink = levels.strokes(dark.pixels)
    unruled, rules = without_rules(ink, field.could_be_writing)
    trace.append(Step("Rules, boxes, borders and barcodes are removed", unruled, ink))

    marks = Marks(unruled)
    lines, printed, chosen = _sort_marks(marks, unruled, rules, field)
    unprinted, writing = marks.paint(~printed), marks.paint(chosen)
    trace.append(Step("Lines of print are removed", unprinted, unruled, tuple(line.box for line in lines)))
    trace.append(
        Step("The handwriting in the signature's place is chosen", writing, unprinted, (field.place,))
    )
    if not chosen.any():
        return dark.showing(writing)

    pen = marks.stroke(chosen)
    x0, y0, x1, y1 = box = marks.box(chosen)
    near = np.s_[max(0, y0 - _EDGE) : y1 + _EDGE, max(0, x0 - _EDGE) : x1 + _EDGE]
    signature = without_touching_glyphs(writing, unruled, lines, pen)
    signature[near] = kept = without_blots(signature[near], pen)
    trace.append(Step("Print that touches the strokes is cut away", signature, writing))
    # A stroke keeps its soft edge, where that is not the edge of something removed.
    soft, lifted = levels.grown(kept, 1) & ~levels.grown(ink[near] & ~kept, 1), dark.cut(box, _EDGE)
    return lifted.showing(lifted.pixels & (kept | soft))


def _sort_marks(
    marks: Marks, ink: Pixels, rules: list[Box], field: Field
) -> tuple[list[Line], Choice, Choice]:
    """The lines of print, their marks, and the marks of the signature."""

    def glyphs_of(found: list[tuple[Line, Choice]]) -> Choice:
        return reduce(operator.or_, (glyphs for _, glyphs in found), np.zeros(len(marks), np.bool_))

    found = [gather_glyphs(marks, row) for row in glyph_rows(marks, rules)]
    found += [gather_glyphs(marks, band) for band in squared_bands(marks.paint(~glyphs_of(found)), rules)]
    chosen = pick_signature(marks, ink, glyphs_of(found), rules, field)
    if chosen.any():
        body, pen = body_of(marks, chosen), marks.stroke(chosen)
        sure = [(line, glyphs) for line, glyphs in found if not _is_neat_writing(line, body, pen)]
        if len(sure) < len(found):
            found, chosen = sure, pick_signature(marks, ink, glyphs_of(sure), rules, field)
    return [line for line, _ in found], glyphs_of(found), chosen


def _is_neat_writing(line: Line, body: Box, pen: float) -> bool:
    """Whether a doubtful line of print is in the signature's pen, and level with its letters."""
    x0, y0, x1, y1 = line.box
    is_amid = body.y0 <= (y0 + y1) / 2 <= body.y1 and x1 >= body.x0 - (y1 - y0) and x0 <= body.x1 + (y1 - y0)
    is_doubtful = len(line.glyphs) <= 3 and x1 - x0 < _LONGEST_NEAT * (y1 - y0)
    return is_doubtful and is_amid and line.stroke >= 0.85 * pen
