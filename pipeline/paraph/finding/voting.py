"""From the detector's cells to signatures.

Every cell with a signature's strokes in it votes for that signature's whole box, and says whether another
signature is close by. Cells that agree on a box form a cluster. Whether clusters that touch are a first and a
last name or two signatures, and whether one cluster hides two, goes by what their cells say of a neighbour.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from paraph.finding.view import share_within, union
from paraph.types import Box, Reals

#: Pixels of the network's input in one cell of its answer.
CELL = 8
#: The probability of strokes from which a cell votes, and the most cells that do.
_LEAST_VOTE, _MOST_VOTES = 0.2, 240
#: Two votes agree if their boxes share this much of their union.
_AGREEMENT = 0.35
#: A cluster has at least this much probability in its cells.
_LEAST_SUPPORT = 3
#: The probability of a neighbour from which parts are two signatures: with room for two, and without.
_ROOMY, _CRAMPED = 0.2, 0.96
#: The probability from which one cluster, whose cells agree on a box, is cut in two all the same.
_HIDDEN = 0.6
#: The room for two, in pixels: the height of two above each other, and the area of two side by side.
_TWO_HIGH, _TWO_WIDE = 58, 6000
#: The widest space between the words of a name, in pixels.
_SPACE = 24
#: A cluster less confident than this is not taken for a part of another.
_LEAST_PART = 0.5
#: A box with this share of itself in another, or of the other in itself, is the same signature.
_SAME = 0.65


@dataclass(frozen=True, slots=True)
class Candidate:
    box: Box
    confidence: float


@dataclass(frozen=True)
class _Votes:
    """The last axis of each array has an entry for each cell that votes."""

    strokes: Reals
    paired: Reals
    #: (4, n): the box voted for, and the distances from the cell to its edges.
    boxes: Reals
    reach: Reals

    def only(self, chosen: NDArray[np.bool_]) -> "_Votes":
        return _Votes(self.strokes[chosen], self.paired[chosen], self.boxes[:, chosen], self.reach[:, chosen])

    @cached_property
    def candidate(self) -> Candidate:
        trust = self.strokes / (self.reach + 2 * CELL) ** 2  # the cells near an edge know best where it is
        edges = np.rint((self.boxes * trust).sum(axis=1) / trust.sum(axis=1)).astype(int)
        return Candidate(Box(*edges.tolist()), float(np.sort(self.strokes)[len(self.strokes) // 2 :].mean()))


def elect(strokes: Reals, paired: Reals, reach: Reals) -> list[Candidate]:
    """The signatures that the cells vote for, most confident first.

    `strokes` and `paired` (rows, columns) are probabilities. `reach` (4, rows, columns) is the distance from
    each cell's middle to the left, top, right and bottom of its box.
    """
    rows, columns = np.nonzero(strokes > _LEAST_VOTE)
    step = 1 + len(rows) // _MOST_VOTES
    rows, columns = rows[::step], columns[::step]
    reach, middles = reach[:, rows, columns].clip(1), (np.array([columns, rows], np.float32) + 0.5) * CELL
    boxes = np.concatenate([middles - reach[:2], middles + reach[2:]])
    votes = _Votes(strokes[rows, columns], paired[rows, columns], boxes, reach)
    groups = _touching(_clusters(votes, _LEAST_SUPPORT / step))
    candidates = [each for group in groups for each in _signatures_in(group, is_alone=len(groups) == 1)]
    return sorted(candidates, key=lambda candidate: -candidate.confidence)


def is_same(one: Box, other: Box) -> bool:
    return max(share_within(one, other), share_within(other, one)) > _SAME


def _clusters(votes: _Votes, least: float) -> list[_Votes]:
    """Take the box with the most support, with all the votes that agree with it, until none is left."""
    clusters, overlaps, left = [], _overlaps(votes.boxes), votes.strokes.copy()
    while left.sum() >= least:
        agreeing = (overlaps[(left * (overlaps @ left)).argmax()] > _AGREEMENT) & (left > 0)
        if left[agreeing].sum() >= least:
            clusters.append(votes.only(agreeing))
        left[agreeing] = 0
    return clusters


def _touching(clusters: list[_Votes]) -> list[list[_Votes]]:
    """Clusters in groups whose boxes touch. An unsure one that touches another is dropped."""
    groups: list[list[_Votes]] = []
    for cluster in clusters:
        x0, y0, x1, y1 = cluster.candidate.box
        near = Box(x0 - _SPACE, y0, x1 + _SPACE, y1)
        group = next(
            (each for each in groups if any(share_within(c.candidate.box, near) for c in each)), None
        )
        if group is None:
            groups.append([cluster])
        elif cluster.candidate.confidence >= _LEAST_PART:
            group.append(cluster)
    return groups


def _signatures_in(group: list[_Votes], *, is_alone: bool) -> list[Candidate]:
    paired = sum(each.paired @ each.strokes for each in group) / sum(each.strokes.sum() for each in group)
    candidates = [cluster.candidate for cluster in group]
    parts: list[Candidate] = []
    for each in candidates:
        parts += [] if any(is_same(each.box, other.box) for other in parts) else [each]
    if is_alone and len(parts) == 1 and paired >= _HIDDEN:
        parts = _halves(group[0])
    if len(parts) > 1 and paired >= (_ROOMY if _have_room(parts) else _CRAMPED):
        return parts
    return [Candidate(union(*(each.box for each in candidates)), max(each.confidence for each in candidates))]


def _have_room(parts: list[Candidate]) -> bool:
    """Whether they take more room than the words of one name, or a name and its underline, usually do."""
    x0, y0, x1, y1 = np.array([each.box for each in parts]).T
    whole = union(*(each.box for each in parts))
    share_a_row = np.ptp(x0 + x1) / (x1 - x0).mean() > np.ptp(y0 + y1) / (y1 - y0).mean()
    return whole.area >= _TWO_WIDE if share_a_row else whole.y1 - whole.y0 >= _TWO_HIGH


def _halves(votes: _Votes) -> list[Candidate]:
    """Cut one cluster in two, across the axis along which its votes pull apart the most."""
    middles, sides = (votes.boxes[:2] + votes.boxes[2:]) / 2, votes.boxes[2:] - votes.boxes[:2]
    axis = int((middles.std(axis=1) / sides.mean(axis=1)).argmax())
    places = votes.boxes[axis] + votes.reach[axis]
    is_first = middles[axis] < middles[axis].mean()
    if is_first.all() or not is_first.any():
        return [votes.candidate]
    cut = np.quantile(places, is_first.mean())
    boxes = votes.boxes.copy()
    boxes[axis + 2, is_first] = boxes[axis + 2, is_first].clip(max=cut + CELL / 2)
    boxes[axis, ~is_first] = boxes[axis, ~is_first].clip(min=cut - CELL / 2)
    halves = [replace(votes, boxes=boxes).only(chosen).candidate for chosen in (is_first, ~is_first)]
    return (
        halves
        if all(min(x1 - x0, y1 - y0) >= CELL for x0, y0, x1, y1 in (h.box for h in halves))
        else [votes.candidate]
    )


def _overlaps(boxes: Reals) -> Reals:
    """(n, n): intersection over union of the columns of `boxes` (4, n)."""
    x0, y0, x1, y1 = boxes
    across = np.minimum.outer(x1, x1) - np.maximum.outer(x0, x0)
    down = np.minimum.outer(y1, y1) - np.maximum.outer(y0, y0)
    both, areas = np.maximum(across, 0) * np.maximum(down, 0), (x1 - x0) * (y1 - y0)
    return np.asarray(both / (np.add.outer(areas, areas) - both))
