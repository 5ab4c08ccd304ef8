"""Group marks into words, and words into a signature."""

import numpy as np

from paraph.finding.field import ChequeField, Field
from paraph.finding.marks import Choice, Indices, Marks, Shapes, groups_of
from paraph.types import Floats

# Sizes are in pixels at 200 dpi.
#: Marks this close, across and down, belong to one word.
_WORD_GAP = 14, 7
#: The widest space between a signature's words, before one of its dots or dashes, and above its underline.
_SPACE, _SMALL_SPACE, _LEADING = 190, 35, 22
#: A signature's least path of the pen. It is also wider or taller than a printed word.
SHORTEST_PATH, _CAPTION_SIZE = 120, (135, 36)
#: A written word's least height, the least height of its tallest mark, and its least path.
_WORD_HEIGHT, _LETTER_HEIGHT, _WORD_PATH = 22, 17, 50
#: A mark with a shorter path is a crumb.
_CRUMB = 14


def is_like(strokes: Floats, pen: float, ratio: float) -> Choice:
    return (strokes < ratio * pen) & (strokes > pen / ratio)


def signature_words(marks: Marks, usable: Choice, field: Field) -> Choice:
    """Among the `usable` marks, those of the field's main word and of the words that go with it."""
    chosen = np.zeros(len(marks), np.bool_)
    if not usable.any():
        return chosen
    index, firsts = _by_word(marks, np.flatnonzero(usable))
    words = marks.merged(index, firsts)
    written = _is_written(words, marks, index, firsts)
    weight = words.length * written * field.likelihood(words)
    if not weight.any():
        return chosen
    main = int(weight.argmax())
    taken = np.arange(len(words)) == main if isinstance(field, ChequeField) else weight > 0
    taken = _with_company(words, taken, written, is_like(words.strokes, words.strokes[main], 1.4))
    x0, y0, x1, y1 = words.box(taken)
    if words.length[taken].sum() >= SHORTEST_PATH and (
        x1 - x0 >= _CAPTION_SIZE[0] or y1 - y0 >= _CAPTION_SIZE[1]
    ):
        chosen[index] = np.repeat(taken, np.append(firsts[1:], len(index)) - firsts)
    return chosen


def _by_word(marks: Marks, index: Indices) -> tuple[Indices, Indices]:
    """The marks `index` in the order of their words, and where each word starts among them."""
    across, down = marks.x0[index, None] - marks.x1[index], marks.y0[index, None] - marks.y1[index]
    near = (across <= _WORD_GAP[0]) & (down <= _WORD_GAP[1])
    word = groups_of(len(index), *np.nonzero(near & near.T))
    order = np.argsort(word, kind="stable")
    return index[order], (word[order] == order).nonzero()[0]  # a word is named after its first mark


def _is_written(words: Shapes, marks: Marks, index: Indices, firsts: Indices) -> Choice:
    """Large, open and drawn in strokes, as dirt, patterns and small print that ran together are not."""
    tallest = np.maximum.reduceat(marks.height[index], firsts)
    crumbs = np.add.reduceat((marks.length * (marks.length < _CRUMB))[index], firsts)
    is_large = (words.height >= _WORD_HEIGHT) & (tallest >= _LETTER_HEIGHT) & (words.length >= _WORD_PATH)
    crowding = words.fill / words.strokes
    is_open = (crowding < np.where(tallest >= 30, 0.16, 0.13)) & (
        (words.fill < 0.55) | (words.width > 1.8 * words.height)
    )
    is_drawn = (words.length >= 0.9 * np.maximum(words.width, words.height)) & (crumbs < words.length / 2)
    return np.asarray(is_large & is_open & is_drawn)


def _with_company(words: Shapes, taken: Choice, written: Choice, same_pen: Choice) -> Choice:
    """Add words until none is near enough. The more a word is like the signature, the further it may be."""
    reach = _SMALL_SPACE * (written | same_pen)
    reach[written & (words.length > 2 * SHORTEST_PATH)] = 2 * _SMALL_SPACE
    reach[written & same_pen] = _SPACE
    while True:
        x0, y0, x1, y1 = words.box(taken)
        apart = np.maximum(words.x0 - x1, x0 - words.x1)
        shared = np.minimum(words.y1, y1) - np.maximum(words.y0, y0)
        beside = (shared >= 0.4 * np.minimum(words.height, y1 - y0)) & (apart <= reach)
        aslant = written & (shared > 0) & (apart <= _SMALL_SPACE)
        stacked = (apart < 0) & (shared > -_LEADING * same_pen)
        if not (joining := (beside | aslant | stacked) & ~taken).any():
            return taken
        taken = taken | joining
