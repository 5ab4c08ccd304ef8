"""Part a signature from the form that it was written on, in a level view at about 200 dpi."""

import numpy as np

from paraph.ink import levels
from paraph.ink.blocks import without_blots
from paraph.ink.captions import free_glyphs, without_touching_glyphs
from paraph.ink.handwriting import Field, pick_signature
from paraph.ink.lettering import glyph_rows, squared_bands
from paraph.ink.marks import Marks
from paraph.ink.rules import without_rules
from paraph.ink.trace import Step, Trace
from paraph.types import Pixels


def lift_signature(dark: Pixels, field: Field, trace: Trace) -> Pixels:
    """The darkness of the signature alone. It is all 0 if the field holds none."""
    ink = levels.strokes(dark)
    unruled, rules = without_rules(ink, field.could_be_writing)
    trace.append(Step("Rules, boxes, borders and barcodes are removed", unruled, ink))

    marks = Marks(unruled)
    lines = glyph_rows(marks, rules)
    printed = free_glyphs(marks, lines)
    bands = squared_bands(marks.paint(~printed), rules)
    printed |= free_glyphs(marks, bands)
    lines += bands
    boxes = tuple(line.box for line in lines)
    unprinted = marks.paint(~printed)
    trace.append(Step("Lines of print are removed", unprinted, unruled, boxes))

    chosen = pick_signature(marks, unprinted, printed, rules, field)
    writing = marks.paint(chosen)
    trace.append(
        Step("The handwriting in the signature's place is chosen", writing, unprinted, (field.place,))
    )
    if not chosen.any():
        return writing

    pen = marks.stroke(chosen)
    x0, y0, x1, y1 = marks.box(chosen)
    near = np.s_[max(0, y0 - 2) : y1 + 2, max(0, x0 - 2) : x1 + 2]
    signature = without_touching_glyphs(writing, unruled, lines, pen)
    signature[near] = kept = without_blots(signature[near], pen)
    trace.append(Step("Print that touches the strokes is cut away", signature, writing))
    # A stroke keeps its soft edge, where that is not the edge of something removed.
    lifted = np.zeros_like(dark)
    lifted[near] = dark[near] & (kept | (levels.grown(kept, 1) & ~levels.grown(ink[near] & ~kept, 1)))
    return lifted
