"""Tell which of an account's signatures are in one hand.

This needs no vocabulary, cohort or calibration, so it can come before any of them is fitted. Patches are
described along the axes on which these very signatures differ, which puts two strangers about equally far
apart in any script.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraph.features.fused import codebook
from paraph.features.fused.patches import describe
from paraph.features.fused.strokes import resample, trace, written
from paraph.finding.signature import Ink
from paraph.types import Floats

_PATCHES = 128
#: Squared distances between patches that are well below this are all as good as none.
_NEAR = 0.1 * codebook.LENGTH**2
#: The share of a signature's worst patches that is ignored, as remains of print may be.
_IGNORED = 0.3
#: The distances at which the steadiest hand's signatures lie, and two strangers'. A usual hand's is 2.05.
_STEADIEST, _STRANGERS = 1.65, 2.65
#: Groups nearer than these are surely in one hand, or likely. Those beyond the last are surely not.
_SURELY_ONE, _ONE_HAND, _TWO_HANDS = 2.28, 2.43, 2.53
#: Steady hands are told apart sooner: by this much more than their own signatures lie apart.
_GAP = 0.28
#: More signatures than this are a hand of their own, unless they are likely in another.
_FEW = 4
#: A signature is odd if it lies this much further than is usual from the nearest half of its hand.
_ODD = 0.15
#: A stray lies over halfway from what is usual among its fellows to this distance.
_FAR = 2.8
#: Among a few it must lie this far beyond what is usual, since two of them may be alike by chance.
_AMONG_FEW = 0.5
#: Fewer signatures do not show what is usual, or have no majority.
_LEAST_TO_COMPARE, _LEAST_TO_OUTVOTE = 4, 3


@dataclass(frozen=True)
class Hand:
    """Indices of signatures."""

    typical: list[int]
    #: Like the others, but not enough to learn from: an imitation, a poor cut or a hurried signature.
    odd: list[int]

    @property
    def members(self) -> list[int]:
        return self.typical + self.odd


def hands_of(apart: Floats, *, is_labelled: bool = False) -> list[Hand]:
    """From signatures' `distances` to their hands, the one with the most first.

    If a label says that they are one person's, it takes more to part them.
    """
    hands: list[Hand] = []
    for group in sorted(_groups(apart, is_labelled), key=lambda group: (-len(group), group)):
        away = [apart[np.ix_(group, hand.typical)].mean() for hand in hands]
        nearest = hands[np.argmin(away)] if hands else None
        if nearest and _is_offshoot(min(away), len(group), len(nearest.typical)):
            nearest.odd.extend(group)
        else:
            hands.append(_sorted_out(group, apart[np.ix_(group, group)]))
    return hands


def strays(apart: Floats) -> list[int]:
    """Of signatures that are said to be one person's, the few that are clearly not."""
    if len(apart) < _LEAST_TO_OUTVOTE:
        return []
    # How far each lies from half of the others, which a few strays cannot bring down for each other.
    reach = np.sort(apart)[:, len(apart) // 2]
    usual = float(np.median(reach))
    limit = (usual + _FAR) / 2 if len(apart) > _FEW else usual + _AMONG_FEW
    return np.flatnonzero(reach > max(_ONE_HAND, limit)).tolist()


def main_hand(apart: Floats) -> list[int]:
    """Of signatures that are said to be one person's, those that surely are."""
    first, *others = hands_of(apart, is_labelled=True)
    if any(len(hand.members) > 1 for hand in others):
        return sorted(first.members)
    return sorted(set(range(len(apart))) - set(strays(apart)))


def agreement(apart: Floats) -> int | None:
    """How alike some signatures are: from 0 for strangers', by 60 for a usual hand's, to 100."""
    if len(apart) < 2:
        return None
    return round(float(np.interp(_mean(apart), (_STEADIEST, _STRANGERS), (100, 0))))


def distances(inks: Sequence[Ink]) -> Floats:
    """(n, n): how far one signature's patches lie from the nearest of another's, both ways, as a mean log."""
    if len(inks) < 2:
        return np.zeros((len(inks), len(inks)))
    described = [describe(trace(written(resample(ink.pixels))), _PATCHES) for ink in inks]
    axes = codebook.learn_axes(np.concatenate([descriptors for _, descriptors in described]))
    patches = [codebook.embed(axes, *one) for one in described]
    every, one_way = np.concatenate(patches), np.empty((len(inks), len(inks)))
    for row, own in zip(one_way, patches, strict=True):
        nearest = np.sort(codebook.nearest(own, every).reshape(len(inks), _PATCHES).clip(0))
        row[:] = np.log1p(nearest[:, : round((1 - _IGNORED) * _PATCHES)] / _NEAR).mean(axis=1)
    np.fill_diagonal(one_way, 0)
    return np.asarray((one_way + one_way.T) / 2)


def _groups(apart: Floats, is_labelled: bool) -> list[list[int]]:
    """Join the nearest groups, by their mean distance, for as long as they may be in one hand."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    groups = {index: [index] for index in range(len(apart))}
    joins = linkage(squareform(apart), "average").tolist() if len(apart) > 1 else []
    for joined, (first, second, distance, _) in enumerate(joins, len(apart)):
        if first not in groups or second not in groups:
            continue
        both = groups[first], groups[second]
        usual = max((_mean(apart[np.ix_(one, one)]) for one in both if len(one) > 1), default=_ONE_HAND)
        if distance <= (_TWO_HANDS if is_labelled else min(max(usual + _GAP, _SURELY_ONE), _ONE_HAND)):
            groups[joined] = sorted(groups.pop(first) + groups.pop(second))
    return list(groups.values())


def _is_offshoot(distance: float, count: int, larger: int) -> bool:
    """A few signatures near a larger hand are that hand on a bad day, or an imitator's."""
    if distance < _ONE_HAND:
        return count <= larger / 2
    return distance < _TWO_HANDS and count <= min(larger / 3, _FEW)


def _mean(apart: Floats) -> float:
    return float(apart.sum() / (apart.size - len(apart)))


def _sorted_out(group: list[int], apart: Floats) -> Hand:
    if len(group) < _LEAST_TO_COMPARE:
        return Hand(group, [])
    usual = np.sort(apart)[:, 1 : 1 + len(group) // 2].mean(axis=1)
    is_odd = usual > np.median(usual) + _ODD
    return Hand(np.compress(~is_odd, group).tolist(), np.compress(is_odd, group).tolist())
