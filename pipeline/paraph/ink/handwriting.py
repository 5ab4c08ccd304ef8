"""Pick the signature among the marks that are left on a form once its print is gone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from paraph.ink.levels import grown
from paraph.ink.marks import Choice, Indices, Marks, groups_of
from paraph.ink.view import share_of
from paraph.types import Box, Floats, Pixels

# All in pixels at 200 dpi.
_SPECK, _CRUMB = 6, 14
#: Marks this close, across and down, belong to one word.
_WORD_GAP = (14, 7)
#: The widest space between a signature's words, and before one of its dots or dashes.
_SPACE, _SMALL_SPACE = 190, 35
#: A signature's least path of the pen. It is also wider or taller than a printed word.
_SHORTEST_PATH, _CAPTION_SIZE = 120, (135, 36)
#: The shortest line to sign on.
_SHORTEST_LINE = 225
#: The widest gap where the pen lifts within a word.
_LIFT = 7
_MOST_MARKS = 800


@dataclass(frozen=True, slots=True)
class Field:
    """Where a signature is expected in a view."""

    #: Holds the middle of the signature's main word.
    place: Box
    #: The whole cheque, which reaches beyond the view. None where the user has given the place.
    cheque: Box | None = None

    @classmethod
    def of_cheque(cls, cheque: Box) -> Self:
        return cls(share_of(cheque, (0.52, 0.5, 0.965, 0.92)), cheque)

    def could_be_writing(self, line: Box) -> bool:
        """Whether a straight, level line is short enough to be a headline or an underline here."""
        if self.cheque is None:
            return line.x1 - line.x0 < 0.6 * (self.place.x1 - self.place.x0)
        is_low = line.y0 > share_of(self.cheque, (0, 0.57, 1, 1)).y0
        return (
            is_low
            and line.x0 > self.cheque.x0 + 0.35 * (self.cheque.x1 - self.cheque.x0)
            and line.x1 - line.x0 < _SHORTEST_LINE
        )


def pick_signature(marks: Marks, ink: Pixels, printed: Choice, rules: list[Box], field: Field) -> Choice:
    """The marks of the signature. None is chosen if there is no signature."""
    free = ~printed & (marks.area >= _SPECK)
    free[np.argsort(-marks.area * free, kind="stable")[_MOST_MARKS:]] = False
    placed = marks.centred_in(field.place)
    usable = free & (~_other_entries(marks, rules, field.cheque) if field.cheque else placed)
    icons = _icons(marks, ink, free & (marks.x1 > field.place.x0 - _SPACE), usable & placed)
    usable &= ~icons
    chosen = np.zeros(len(marks), np.bool_)
    if usable.any():
        words = _Words(marks, np.flatnonzero(usable))
        chosen[words.marks_of(words.signature(field))] = True
    if not chosen.any():
        return chosen
    pen = marks.stroke(chosen)
    if field.cheque:
        chosen = _with_tops(marks, chosen, free & ~usable & ~icons & _is_like(marks.strokes, pen, 1.25))
    # A letter whose loop filled up is as solid as an icon, but lies within the signature.
    chosen |= (
        icons
        & marks.centred_in(body_of(marks, chosen))
        & (marks.fill > 0.5)
        & _is_like(marks.strokes, pen, 1.7)
    )
    return chosen & ~_small_print(marks, pen, body_of(marks, chosen))


def body_of(marks: Marks, signature: Choice) -> Box:
    """The part of a signature's box that holds its letters, as against their tops and tails."""
    return share_of(marks.box(signature), (0, 0.15, 1, 0.82))


def _is_like(strokes: Floats, pen: float, ratio: float) -> Choice:
    return (strokes < ratio * pen) & (strokes > pen / ratio)


def _with_tops(marks: Marks, chosen: Choice, spare: Choice) -> Choice:
    """Add the `spare` marks that go on from the chosen ones, as where a tall signature reaches the amount."""
    for _ in range(4):
        x0, y0, x1, _ = marks.box(chosen)
        spare = spare & ~chosen
        close = spare & (marks.y1 >= y0 - _LIFT) & (marks.x1 > x0) & (marks.x0 < x1 + _LIFT)
        if not close.any() or not (close := close & marks.touching(grown(marks.paint(chosen), _LIFT))).any():
            break
        chosen = chosen | close
    return chosen


def _small_print(marks: Marks, pen: float, body: Box) -> Choice:
    """Small print is finer than the pen where it is worn, and more solid where it ran together."""
    worn = (marks.width <= 24) & (marks.strokes < 0.5 * pen) & (pen > 2.8)
    clotted = (marks.width >= max(14, 4 * pen)) & (marks.height > 2 * pen) & (marks.fill > 0.55) & (pen < 5)
    return np.asarray((marks.height <= 24) & (worn | (clotted & ~marks.centred_in(body))))


def _other_entries(marks: Marks, rules: list[Box], cheque: Box) -> Choice:
    """The marks of a cheque's amounts, memo and border."""
    width, height = cheque.x1 - cheque.x0, cheque.y1 - cheque.y0
    x, y = (marks.x0 + marks.x1) / 2, (marks.y0 + marks.y1) / 2
    other = (marks.y1 < cheque.y0 + 0.52 * height) | (marks.x0 <= 1)
    other |= (marks.x0 > cheque.x1 - 0.03 * width) | (marks.y0 > cheque.y1 - 0.07 * height)
    for rule in rules:
        depth, from_left = (rule.y0 - cheque.y0) / height, rule.x0 < cheque.x0 + 0.35 * width
        is_amount = depth < 0.56 or (depth < 0.66 and (from_left or rule.x1 - rule.x0 < 0.22 * width))
        is_memo = from_left and rule.x1 < cheque.x0 + 0.6 * width
        if is_amount or is_memo:
            other |= (x > rule.x0) & (x < rule.x1 + 10) & (y < rule.y1) & (marks.y1 < rule.y1 + 22)
    return np.asarray(other)


def _icons(marks: Marks, ink: Pixels, tested: Choice, writing: Choice) -> Choice:
    """Blots, logos and padlocks: marks that are solid, or the mirror image of themselves."""
    narrow, long = np.minimum(marks.width, marks.height), np.maximum(marks.width, marks.height)
    solid = ((marks.strokes > 9) & (marks.fill > 0.4)) | ((marks.fill > 0.55) & (narrow > 26))
    solid &= (long < 1.8 * narrow) | (marks.strokes > 11)
    others = writing & ~solid
    if marks.length[others].sum() >= _SHORTEST_PATH:  # the letters of a felt pen are solid too
        solid &= marks.strokes > 1.15 * marks.stroke(others)
    is_closed = (marks.length > 1.4 * (narrow + long)) | (marks.fill > 0.5)  # an arch is a stroke of the pen
    for index in np.flatnonzero(tested & ~solid & is_closed & (narrow >= 18) & (long <= 150)):
        mask = ink[marks.y0[index] : marks.y1[index], marks.x0[index] : marks.x1[index]]
        solid[index] = np.count_nonzero(mask & mask[:, ::-1]) > 0.8 * np.count_nonzero(mask)
    solid &= tested
    for x0, y0, x1, y1 in (marks.box(index[None]) for index in np.flatnonzero(solid & (long <= 80))):
        solid |= (marks.x0 > x0) & (marks.y0 > y0) & (marks.x1 < x1) & (marks.y1 < y1)  # a keyhole
    return np.asarray(solid)


class _Words:
    """Groups of marks that lie close together. Each attribute has one entry a word."""

    def __init__(self, marks: Marks, index: Indices) -> None:
        near = (marks.x0[index, None] - marks.x1[index] <= _WORD_GAP[0]) & (
            marks.y0[index, None] - marks.y1[index] <= _WORD_GAP[1]
        )
        group = groups_of(len(index), *np.nonzero(near & near.T))
        order = np.argsort(group, kind="stable")
        self._index = index = index[order]
        _, firsts, self._sizes = np.unique(group[order], return_index=True, return_counts=True)
        self.x0, self.y0 = (np.minimum.reduceat(edge[index], firsts) for edge in (marks.x0, marks.y0))
        self.x1, self.y1, tallest = (
            np.maximum.reduceat(measure[index], firsts) for measure in (marks.x1, marks.y1, marks.height)
        )
        self.length = np.add.reduceat(marks.length[index], firsts)
        self.stroke = np.add.reduceat(marks.area[index], firsts) / self.length
        width, height = self.x1 - self.x0, self.y1 - self.y0
        crowding = self.length / (width * height)
        crumbs = np.add.reduceat((marks.length * (marks.length < _CRUMB))[index], firsts) / self.length
        #: Large, open and drawn in strokes, as dirt, patterns and small print that ran together are not.
        self.written = (
            (height >= 22)
            & (tallest >= 17)
            & (self.length >= np.maximum(50, 0.9 * np.maximum(width, height)))
            & (crowding < np.where(tallest >= 30, 0.16, 0.13))
            & (crumbs < 0.5)
            & ((crowding * self.stroke < 0.55) | (width > 1.8 * height))
        )

    def marks_of(self, words: Choice) -> Indices:
        return self._index[np.repeat(words, self._sizes)]

    def signature(self, field: Field) -> Choice:
        """The main word in the field, and the words that go with it."""
        x0, y0, x1, y1, place = self.x0, self.y0, self.x1, self.y1, field.place
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        placed = (x >= place.x0) & (x <= place.x1) & (y >= place.y0) & (y <= place.y1)
        weight = self.length * (self.written & placed)
        if field.cheque:  # what is written higher up is an amount
            depth = (y1 - place.y0) / (place.y1 - place.y0)
            is_border = (x1 > place.x1) & (y1 > place.y1) & (y1 - y0 > 0.7 * (place.y1 - place.y0))
            weight = weight * np.clip((depth - 0.25) / 0.25, 0, 1) * ~is_border
        taken = np.zeros(len(x), np.bool_)
        if not weight.any():
            return taken
        main = weight.argmax()
        taken[main] = True
        same_pen = _is_like(self.stroke, self.stroke[main], 1.4)
        while True:
            left, top, right, bottom = x0[taken].min(), y0[taken].min(), x1[taken].max(), y1[taken].max()
            apart = np.maximum(x0 - right, left - x1)
            shared = np.minimum(y1, bottom) - np.maximum(y0, top)
            beside = shared >= 0.4 * np.minimum(y1 - y0, bottom - top)
            joining = self.written & same_pen & beside & (apart <= _SPACE)
            joining |= (
                (beside | (shared > 0) & self.written) & (apart <= _SMALL_SPACE) & (same_pen | self.written)
            )
            joining |= (apart < 0) & (shared > np.where(same_pen, -22, 0))
            joining |= (
                self.written & beside & (apart <= 2 * _SMALL_SPACE) & (self.length > 2 * _SHORTEST_PATH)
            )
            if not field.cheque:
                joining |= self.written & placed
            if not (joining & ~taken).any():
                break
            taken |= joining
        width, height = right - left, bottom - top
        is_caption_sized = height < _CAPTION_SIZE[1] and width < _CAPTION_SIZE[0]
        return taken & (self.length[taken].sum() >= _SHORTEST_PATH and not is_caption_sized)
