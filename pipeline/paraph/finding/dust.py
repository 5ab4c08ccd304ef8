"""Drop the specks around a signature."""

import numpy as np

from paraph.finding import levels
from paraph.finding.components import Components
from paraph.types import Pixels

#: A piece smaller than this many square stroke widths is dust, unless it lies by a stroke.
_DOT = 0.6
#: A piece far from the others is a stray, unless it has this share of the ink.
_STRAY = 0.02
#: How far is far, as a share of the signature's size.
_REACH = 0.2


def without_dust(ink: Pixels) -> Pixels:
    """Ink strength without specks, stains and strays."""
    pieces = Components(ink)
    solid = pieces.darkest >= levels.SOLID
    if not solid.any():
        return np.zeros_like(ink)
    large = solid & (pieces.area >= min(_STRAY * pieces.area[solid].sum(), pieces.area[solid].max()))
    pen = pieces.stroke_width(large)
    x0, y0, x1, y1 = pieces.box(large)
    apart = np.maximum.reduce([x0 - pieces.x1, pieces.x0 - x1, y0 - pieces.y1, pieces.y0 - y1])
    kept = large | (solid & (pieces.area >= _DOT * pen * pen) & (apart <= _REACH * max(x1 - x0, y1 - y0)))
    if kept.all():
        return ink
    cleaned = pieces.paint(kept)
    if (crumbs := ~kept & (pieces.area >= 3)).any():  # where the pen ran dry, a stroke goes on as these
        cleaned |= pieces.paint(crumbs & pieces.touching(levels.grown(cleaned, min(round(1.5 * pen), 15))))
    return ink & cleaned
