"""Pick the signature among the marks that are left on a form once its print is gone."""

import numpy as np

from paraph.finding.field import ChequeField, Field
from paraph.finding.levels import grown
from paraph.finding.marks import Choice, Marks
from paraph.finding.view import share_of
from paraph.finding.words import SHORTEST_PATH, is_like, signature_words
from paraph.types import Box, Pixels

# Sizes are in pixels at 200 dpi.
_SPECK = 6
#: Of more marks than this, the smallest are dirt.
_MOST_MARKS = 800
#: The widest gap where the pen lifts within a word.
_LIFT = 7
#: No pen is this wide, and no small print this tall.
_WIDEST_PEN, _SMALL_PRINT = 9, 24
_ICON_SIZES = 18, 150
#: The share of its box that a solid mark covers.
_SOLID = 0.55


def pick_signature(marks: Marks, ink: Pixels, printed: Choice, rules: list[Box], field: Field) -> Choice:
    """The marks of the signature. None is chosen if there is no signature."""
    free = ~printed & (marks.area >= _SPECK)
    free[np.argsort(-marks.area * free, kind="stable")[_MOST_MARKS:]] = False
    elsewhere = field.other_entries(marks, rules)
    icons = _icons(marks, ink, free, free & ~elsewhere & marks.centred_in(field.place))
    chosen = signature_words(marks, free & ~elsewhere & ~icons, field)
    if not chosen.any():
        return chosen
    pen = marks.stroke(chosen)
    if isinstance(field, ChequeField):
        chosen = _with_tops(marks, chosen, free & elsewhere & ~icons & is_like(marks.strokes, pen, 1.25))
    chosen &= ~_edge_lines(marks, chosen)
    amid = marks.centred_in(body_of(marks, chosen))
    filled_letters = icons & amid & (marks.fill > 0.42) & is_like(marks.strokes, pen, 1.7)
    # Small print is finer than the pen where it is worn, and more solid where it ran together.
    worn = (marks.width <= _SMALL_PRINT) & (marks.strokes < 0.5 * pen) & (pen > 2.8)
    clotted = (marks.width >= max(14, 4 * pen)) & (marks.height > 2 * pen) & (marks.fill > _SOLID) & ~amid
    return np.asarray((chosen | filled_letters) & ~((marks.height <= _SMALL_PRINT) & (worn | clotted)))


def body_of(marks: Marks, signature: Choice) -> Box:
    """The part of a signature's box that holds its letters, as against their tops and tails."""
    return share_of(marks.box(signature), (0, 0.15, 1, 0.82))


def _with_tops(marks: Marks, chosen: Choice, spare: Choice) -> Choice:
    """Add the `spare` marks that go on from the chosen ones, as where a tall signature reaches the amount."""
    for _ in range(3):
        x0, y0, x1, _ = marks.box(chosen)
        close = spare & ~chosen & (marks.y1 >= y0 - _LIFT) & (marks.x1 > x0) & (marks.x0 < x1 + _LIFT)
        if not close.any() or not (close := close & marks.touching(grown(marks.paint(chosen), _LIFT))).any():
            break
        chosen = chosen | close
    return chosen


def _edge_lines(marks: Marks, chosen: Choice) -> Choice:
    """Upright lines at an end of the signature that overshoot it: sides of boxes, and folds."""
    lines = (
        chosen
        & (marks.width <= 1.5 * marks.strokes + 0.08 * marks.height)
        & (marks.height > 2 * _SMALL_PRINT)
    )
    if not lines.any() or not (chosen & ~lines).any():
        return np.zeros_like(chosen)
    x0, y0, x1, y1 = marks.box(chosen & ~lines)
    overshoot = np.maximum(y0 - marks.y0, marks.y1 - y1)
    return np.asarray(lines & ((marks.x0 <= x0) | (marks.x1 >= x1)) & (overshoot > 0.25 * (y1 - y0)))


def _icons(marks: Marks, ink: Pixels, tested: Choice, writing: Choice) -> Choice:
    """Blots, logos and padlocks: `tested` marks that are solid, or the mirror image of themselves."""
    narrow, long = np.minimum(marks.width, marks.height), np.maximum(marks.width, marks.height)
    icons = ((marks.strokes > _WIDEST_PEN) & (marks.fill > 0.4)) | ((marks.fill > _SOLID) & (narrow > 26))
    icons &= tested & ((long < 1.8 * narrow) | (marks.strokes > _WIDEST_PEN + 2))
    if marks.length[writing & ~icons].sum() >= SHORTEST_PATH:  # the letters of a felt pen are solid too
        icons &= marks.strokes > 1.15 * marks.stroke(writing & ~icons)
    is_closed = (marks.length > 1.4 * (narrow + long)) | (marks.fill > 0.45)  # an arch is a stroke of the pen
    is_sized = (narrow >= _ICON_SIZES[0]) & (long <= _ICON_SIZES[1])
    for index in np.flatnonzero(tested & ~icons & is_closed & is_sized):
        mask = ink[marks.y0[index] : marks.y1[index], marks.x0[index] : marks.x1[index]]
        icons[index] = np.count_nonzero(mask & mask[:, ::-1]) > 0.75 * np.count_nonzero(mask)
    for index in np.flatnonzero(icons & (long <= _ICON_SIZES[1] / 2)):  # with their loose parts
        x0, y0, x1, y1 = marks.box(np.array([index]))
        margin = _LIFT * (marks.fill[index] > _SOLID and narrow[index] > 30)
        icons |= marks.centred_in(Box(x0 - margin, y0, x1 + margin, y1)) & (long <= long[index])
    return np.asarray(icons)
