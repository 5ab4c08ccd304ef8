"""Two signatures that lie so close on a cheque that the networks blur them.

Both networks are at their best on a signature that stands alone. So the ink is parted first, and each side is
then cleaned on a sheet from which the other has been wiped.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph.finding import levels
from paraph.finding.cutting import Cleaned, cleaned
from paraph.finding.dust import without_dust
from paraph.finding.parting import parted
from paraph.finding.quality import FAINTEST_INK
from paraph.finding.survey import Survey
from paraph.finding.trace import Trace
from paraph.finding.view import View, clipped, projected, union
from paraph.types import Box

#: What a gap may cost in ink that both networks agree on.
_CLEAR_GAP = 0.8
#: They disagree if the cleaner cannot place this much ink, or if this many cells' strokes were not kept.
_UNDECIDED, _OVERLOOKED = 0.2, 1.5
#: The probability of strokes from which a cell counts as overlooked, and from which its ink is parted.
_FAINTLY, _LIKELY = 0.05, 0.1
#: The confidence that a second signature needs once the first is wiped away.
_SECOND = 0.5
#: In pixels: a cell's reach, how far across and down a second signature is sought, and the shortest rule.
_CELL_REACH, _ACROSS, _DOWN, _RULE = 28, 200, 130, 41
#: In pixels: how far around wiped ink its soft edge goes too, and how far off its paper's shade is taken.
_EDGE, _TO_PAPER = 2, 7


def pair_instead(cheque: Survey, ink: Cleaned, trace: Trace) -> list[Cleaned]:
    """The two signatures that a cheque may bear instead of the one `ink`, if anything hints at them."""
    dark = ink.dark.trimmed()
    if ink.undecided < _UNDECIDED and _overlooked(cheque, dark) < _OVERLOOKED:
        return list(map(Cleaned, parted(dark, _CLEAR_GAP)))
    rest = _without(cheque, dark)
    others = [each.box for each in cheque.candidates_in(rest)[:1] if each.confidence >= _SECOND]
    return parted_anew(cheque, [ink, *(cleaned(rest, cheque.pose, box, trace) for box in others)], trace)


def parted_anew(cheque: Survey, inks: Sequence[Cleaned], trace: Trace) -> list[Cleaned]:
    """The two signatures in and around `inks`, each of which may hold too much or too little."""
    sides = parted(_writing(cheque, [ink.dark.trimmed() for ink in inks]))
    return [
        cleaned(_without(cheque, other), cheque.pose, cheque.box_of(own), trace)
        for own, other in zip(sides, reversed(sides), strict=True)
    ]


def _overlooked(cheque: Survey, dark: View) -> float:
    """The total probability of strokes in the cells that are not near this ink."""
    cells = cheque.look.strokes
    rows, columns = np.nonzero(cells.pixels > 255 * _FAINTLY)
    places = projected(np.c_[columns, rows], np.linalg.inv(dark.to_source) @ cells.to_source)
    corners = np.rint(places).astype(int)[:, :, None] + (-_CELL_REACH, _CELL_REACH)
    (x0, x1), (y0, y1) = corners[:, 0].T.clip(0, dark.box.x1), corners[:, 1].T.clip(0, dark.box.y1)
    inked = cv2.integral((dark.pixels >= FAINTEST_INK).view(np.uint8))
    is_bare = inked[y1, x1] + inked[y0, x0] == inked[y0, x1] + inked[y1, x0]
    return float(cells.pixels[rows, columns][is_bare].sum() / 255)


def _writing(cheque: Survey, darks: Sequence[View]) -> View:
    """These inks, and whatever else near them the detector takes for a signature's strokes."""
    x0, y0, x1, y1 = union(*map(cheque.box_of, darks))
    place = clipped(Box(x0 - _ACROSS, y0 - _DOWN, x1 + _ACROSS, y1 + _DOWN), cheque.pose.box)
    window = cheque.sheet.cut(place)
    every = levels.darkness(window.pixels)
    rules = np.asarray(cv2.morphologyEx(every, cv2.MORPH_OPEN, levels.block(_RULE, 1)), np.uint8)
    strokes, *kept = (
        view.warped(cheque.pose.to_image, place).pixels for view in (cheque.look.strokes, *darks)
    )
    dark = np.max([cv2.subtract(every, levels.grown(rules, 1)) * (strokes > 255 * _LIKELY), *kept], axis=0)
    return window.showing(without_dust(levels.strength(dark, levels.pen_darkness(dark))))


def _without(cheque: Survey, dark: View) -> View:
    """The sheet, with paper in the place of this ink."""
    sheet = cheque.sheet.showing(cheque.sheet.pixels.copy())
    window = sheet.cut(clipped(cheque.box_of(dark), sheet.box), _TO_PAPER)
    inked = dark.warped(window.to_source, window.box).pixels >= levels.FAINTEST_PEN
    wiped = levels.grown(inked.view(np.uint8), _EDGE) > 0
    window.pixels[wiped] = levels.grown(window.pixels, _TO_PAPER)[wiped]
    return sheet
