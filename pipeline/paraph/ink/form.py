"""Part a signature from the form that it was written on, in a level view at about 200 dpi."""

import cv2
import numpy as np

from paraph.ink import levels
from paraph.ink.blocks import without_blocks, without_blots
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
    unruled, rules = without_rules(without_blocks(ink), field.shortest_rule)
    trace.append(Step("Rules, boxes, borders and barcodes are removed", unruled, ink))

    marks = Marks(unruled)
    lines = glyph_rows(marks, rules)
    printed = free_glyphs(marks, lines)
    bands = squared_bands(marks.paint(~printed))
    printed |= free_glyphs(marks, bands)
    lines += bands
    boxes = tuple(line.box for line in lines)
    unprinted = unruled & marks.paint(~printed)
    trace.append(Step("Lines of print are removed", unprinted, unruled, boxes))

    chosen = pick_signature(marks, unprinted, printed, rules, field)
    writing = marks.paint(chosen)
    trace.append(
        Step("The handwriting in the signature's place is chosen", writing, unprinted, (field.place,))
    )
    if not chosen.any():
        return writing

    pen = marks.stroke(chosen)
    signature = without_blots(without_touching_glyphs(writing, unruled, lines, pen), pen)
    trace.append(Step("Print that touches the strokes is cut away", signature, writing))
    # A stroke keeps its soft edge, where that is not the edge of something removed.
    removed = np.asarray(cv2.compare(ink & ~signature, 0, cv2.CMP_GT), np.uint8)
    return dark & (signature | (levels.grown(signature, 1) & ~levels.grown(removed, 1)))
