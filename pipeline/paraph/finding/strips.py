"""The signatures on a card or a letter, where one look is not enough.

The detector overlooks signatures at a page's edge, and merges neighbours on a page that is much wider than it
expects. So it also looks at overlapping strips of the page, and the boxes that most looks agree on stand.
"""

import math
from collections.abc import Iterator

import numpy as np

from paraph.finding import levels
from paraph.finding.survey import Survey
from paraph.finding.view import View, share_within, shift, union
from paraph.finding.voting import Candidate
from paraph.types import Box

#: A strip is at most this many times as wide as high, unless this many would not span the page.
_ASPECT, _MOST_ACROSS = 2.3, 4
#: How many strips show each place.
_LOOKS = 4
#: The longest side, in pixels, of the page that they are cut from.
_DETAIL = 2400
#: A box this near a strip's side, as a share of its width, may have been cut short.
_SIDE = 0.04
#: The confidence from which a box counts, and what one counts that was seen on the whole page.
_CONFIDENT, _WHOLE = 0.7, 1.5
#: Boxes agree if they share this much of their union, and are rivals if this much of one is in the other.
_AGREEMENT, _RIVALS = 0.6, 0.4
#: In heights of a name's tallest word: the name's greatest height and length, and its widest space.
_UNEVEN, _LONGEST, _SPACE = 1.25, 7, 0.4


def agreed_candidates(page: Survey) -> list[Candidate]:
    """Most confident first. Where no look is confident, they are those of the whole page."""
    seen = [(_WHOLE, each) for each in page.candidates] + [(1.0, each) for each in _in_strips(page)]
    seen = [(weight, each) for weight, each in seen if each.confidence >= _CONFIDENT]
    if not seen:
        return page.candidates
    weights, candidates = zip(*seen, strict=True)
    confidences = np.array([each.confidence for each in candidates])
    agreement = np.array([[one.box.iou(other.box) for other in candidates] for one in candidates])
    agreement[agreement < _AGREEMENT] = 0
    agreed: list[Candidate] = []
    for index in np.argsort(-agreement @ (confidences * weights), kind="stable"):
        box = candidates[index].box
        if all(max(share_within(box, one.box), share_within(one.box, box)) <= _RIVALS for one in agreed):
            agreed.append(Candidate(box, float(confidences[agreement[index] > 0].max())))
    return sorted(_names(agreed), key=lambda each: -each.confidence)


def _names(words: list[Candidate]) -> list[Candidate]:
    """Join the words of a name, which would otherwise be enrolled as two people."""
    names: list[Candidate] = []
    for word in sorted(words, key=lambda each: each.box):
        if start := next((each for each in names if _goes_on(each.box, word.box)), None):
            names.remove(start)
        parts = [word, start or word]
        names.append(Candidate(union(*(each.box for each in parts)), max(each.confidence for each in parts)))
    return names


def _goes_on(left: Box, right: Box) -> bool:
    both, height = union(left, right), max(left.y1 - left.y0, right.y1 - right.y0)
    is_in_line = both.y1 - both.y0 <= _UNEVEN * height
    return is_in_line and right.x0 - left.x1 < _SPACE * height and both.x1 - both.x0 < _LONGEST * height


def _in_strips(page: Survey) -> Iterator[Candidate]:
    """The first and the last strip reach beyond the page, onto blank paper."""
    sheet = page.drawn(_DETAIL)
    height, width = sheet.pixels.shape
    wide = math.ceil(min(width, max(_ASPECT * height, width / _MOST_ACROSS)))
    step = math.ceil(wide / _LOOKS)
    paper = levels.quantiles(sheet.pixels, 0.5)[0]
    padded = np.pad(sheet.pixels, ((0, 0), (step, step)), constant_values=paper)
    last = width + step - wide
    for left in np.linspace(-step, last, math.ceil(last / step) + 2).astype(int).tolist():
        strip = View(padded[:, left + step : left + step + wide], sheet.to_source @ shift(left, 0))
        x0, _, x1, _ = page.box_of(strip)
        side = _SIDE * (x1 - x0)
        start, end = (x0 + side if left > 0 else -math.inf), (x1 - side if left + wide < width else math.inf)
        yield from (each for each in page.candidates_in(strip) if start < each.box.x0 and each.box.x1 < end)
