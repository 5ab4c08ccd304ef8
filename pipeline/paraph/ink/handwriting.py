"""Pick the signature among the marks that are left on a cheque once its print is gone."""

import cv2
import numpy as np

from paraph.ink.marks import Choice, Marks, groups_of
from paraph.types import Box, Pixels

# All in pixels at 200 dpi.
_SPECK = 8
#: Marks this close belong to one word.
_WORD_GAP = (14, 7)
#: The widest space between a signature's words.
_SPACE = 150
#: A signature's least path of the pen, and its least size.
_SHORTEST_PATH, _LEAST_WIDTH, _LEAST_HEIGHT = 130, 50, 22


def is_icon(marks: Marks, ink: Pixels, index: int) -> bool:
    """Whether a mark is a blot, a logo, a padlock or a frame: solid, mirrored or square-cornered."""
    x0, y0, x1, y1 = marks.box(np.array([index]))
    area, width, height = int(marks.area[index]), x1 - x0, y1 - y0
    stroke, fill = area / marks.length[index], area / (width * height)
    if min(width, height) < 16:
        return bool(stroke > 8)
    if stroke > 9 or (fill > 0.55 and min(width, height) > 20):
        return True
    mask = ink[y0:y1, x0:x1] > 0
    mirrored = np.count_nonzero(mask & mask[:, ::-1]) / np.count_nonzero(mask)
    return bool(mirrored > 0.8)


def words_of(marks: Marks, usable: Choice) -> list[np.ndarray]:
    index = np.flatnonzero(usable)
    x0, y0, x1, y1 = marks.x0[index], marks.y0[index], marks.x1[index], marks.y1[index]
    near = (x0[:, None] - x1 <= _WORD_GAP[0]) & (y0[:, None] - y1 <= _WORD_GAP[1])
    group = groups_of(len(index), *np.nonzero(near & near.T))
    return [index[group == first] for first in np.unique(group)]


def is_written(marks: Marks, word: np.ndarray) -> bool:
    """Whether a word is large and open, as small print that ran together and dirt are not."""
    x0, y0, x1, y1 = marks.box(word)
    width, height, length = x1 - x0, y1 - y0, marks.length[word].sum()
    tallest = marks.height[word].max()
    crowding = length / (width * height)
    return bool(
        height >= _LEAST_HEIGHT
        and length >= 50
        and tallest >= 17
        and (tallest >= 30 or crowding < 0.13)
        and length >= 0.9 * max(width, height)
    )


def pick_signature(marks: Marks, ink: Pixels, printed: Choice, place: Box) -> Choice:
    """The marks of the signature, whose middle lies in `place`. None is chosen if there is no signature."""
    usable = ~printed & (marks.area >= _SPECK)
    for index in np.flatnonzero(usable & (marks.area >= 120)):
        usable[index] = not is_icon(marks, ink, index)
    words = words_of(marks, usable)
    chosen = np.zeros(len(marks), np.bool_)
    if not words:
        return chosen
    x0, y0, x1, y1 = np.array([marks.box(word) for word in words]).T
    length = np.array([marks.length[word].sum() for word in words])
    written = np.array([is_written(marks, word) for word in words])
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    placed = (x >= place.x0) & (x <= place.x1) & (y >= place.y0) & (y <= place.y1)
    if not (written & placed).any():
        return chosen
    lower = np.clip((y - place.y0) / (0.3 * (place.y1 - place.y0)), 0.1, 1)
    taken = np.zeros(len(words), np.bool_)
    taken[np.argmax(length * lower * (written & placed))] = True
    while True:
        left, top, right, bottom = x0[taken].min(), y0[taken].min(), x1[taken].max(), y1[taken].max()
        apart = np.maximum(x0 - right, left - x1)
        shared = np.minimum(y1, bottom) - np.maximum(y0, top)
        beside = shared >= 0.5 * np.minimum(y1 - y0, bottom - top)
        joining = (written & beside & (apart <= _SPACE)) | (beside & (apart <= 35) & (length >= 12))
        joining |= (apart < 0) & (shared > -14)
        if not (joining & ~taken).any():
            break
        taken |= joining
    if length[taken].sum() >= _SHORTEST_PATH and max(right - left, bottom - top) >= _LEAST_WIDTH:
        chosen[np.concatenate([words[index] for index in np.flatnonzero(taken)])] = True
    return chosen
