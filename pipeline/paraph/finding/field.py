"""Where a signature is expected. This is all that paraph assumes about the layout of a cheque."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from paraph.finding.marks import Choice, Marks, Shapes
from paraph.finding.view import share_of
from paraph.types import Box, Floats

# Shares of a cheque's width and height.
#: The part that a signature may reach, and the part that holds the middle of its main word.
SEARCHED, _PLACE = (0.32, 0.32, 1, 1), (0.52, 0.5, 0.965, 0.92)
#: The border lies to the right of and below these.
_BORDER = 0.97, 0.93
#: Above these depths a mark is an amount, any rule is for one, and a rule from the left or a short one is.
_AMOUNT_MARKS, _AMOUNT_RULES, _LOW_AMOUNT_RULES = 0.52, 0.56, 0.66
#: Rules for the amount in words and for the memo start left of the first. The memo's ends left of the second.
_LEFT, _MEMO_END = 0.35, 0.6
_FIGURES_RULE = 0.22
#: A signature reaches below the first depth, and only a signature reaches the second.
_FOOT = 0.605, 0.71

# In pixels at 200 dpi.
_SHORTEST_SIGNING_LINE = 225
#: How far writing hangs below its rule, and runs past its end.
_TAILS, _OVERRUN = 22, 10


@dataclass(frozen=True, slots=True)
class Field:
    """A place that the user gave, in a view's pixels. All handwriting in it is the signature."""

    place: Box

    def could_be_writing(self, line: Box) -> bool:
        """Whether a straight, level line is short enough to be a headline or an underline here."""
        return line.x1 - line.x0 < 0.6 * (self.place.x1 - self.place.x0)

    def other_entries(self, marks: Marks, rules: list[Box]) -> Choice:
        """The marks that belong to something else."""
        return ~marks.centred_in(self.place)

    def likelihood(self, words: Shapes) -> Floats:
        """For each word, from 0 to 1, how well it lies for the signature's main word."""
        return words.centred_in(self.place).astype(float)


@dataclass(frozen=True, slots=True)
class ChequeField(Field):
    """The lower right of a cheque, which has other handwriting above it and to its left."""

    #: The whole cheque, which reaches beyond the view.
    cheque: Box

    @classmethod
    def on(cls, cheque: Box) -> Self:
        return cls(share_of(cheque, _PLACE), cheque)

    def _x(self, share: float) -> float:
        return self.cheque.x0 + share * (self.cheque.x1 - self.cheque.x0)

    def _y(self, share: float) -> float:
        return self.cheque.y0 + share * (self.cheque.y1 - self.cheque.y0)

    def could_be_writing(self, line: Box) -> bool:
        is_in_field = line.y0 > self._y(_AMOUNT_RULES) and line.x0 > self._x(_LEFT)
        return is_in_field and line.x1 - line.x0 < _SHORTEST_SIGNING_LINE

    def other_entries(self, marks: Marks, rules: list[Box]) -> Choice:
        x, y = (marks.x0 + marks.x1) / 2, (marks.y0 + marks.y1) / 2
        other = (marks.y1 < self._y(_AMOUNT_MARKS)) | (marks.x0 <= 1)
        other |= (marks.x0 > self._x(_BORDER[0])) | (marks.y0 > self._y(_BORDER[1]))
        for x0, _, x1, y1 in filter(self._is_for_another_entry, rules):
            other |= (x > x0) & (x < x1 + _OVERRUN) & (y < y1) & (marks.y1 < y1 + _TAILS)
        return np.asarray(other)

    def _is_for_another_entry(self, rule: Box) -> bool:
        from_left, is_short = (
            rule.x0 < self._x(_LEFT),
            rule.x1 - rule.x0 < self._x(_FIGURES_RULE) - self._x(0),
        )
        is_amount = rule.y0 < self._y(_LOW_AMOUNT_RULES if from_left or is_short else _AMOUNT_RULES)
        return is_amount or (from_left and rule.x1 < self._x(_MEMO_END))

    def likelihood(self, words: Shapes) -> Floats:
        _, top, right, bottom = self.place
        is_border = (words.x1 > right) & (words.y1 > bottom) & (words.height > 0.7 * (bottom - top))
        low = np.interp(words.y1, [self._y(depth) for depth in _FOOT], (0, 1))
        return np.asarray(low * (words.centred_in(self.place) & ~is_border))
