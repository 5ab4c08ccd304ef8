"""Signatures of many kinds, as traces: written names, scrawls and monograms, with their flourishes."""

import numpy as np
from numpy.random import Generator

from paraph.types import Floats
from training.pages.chance import chance, count, log_uniform, pick, weighted
from training.pages.hands import SCRIPTS, Content, Hand, curve, scrawl, turned, warped

#: The parts of a name: N is a written word, I an initial, S a scrawl and L a few large loops.
_LATIN_FORMS = ("NN", "NN", "NN", "NN", "NN", "IN", "IN", "NIN", "NIN", "IIN", "N", "N", "NI", "II")
_HASTY_FORMS = ("IS", "IS", "LS", "LS", "ISIS", "LSLS", "S", "NS", "LN", "IIS", "SL", "LSL")
_OTHER_FORMS = ("N", "NN", "NN", "NN", "NN", "NN", "NNN", "NNN")
_HEADLINED = ("devanagari", "bengali")
_FORMS = {"latin": _LATIN_FORMS, "chinese-simplified": ("N",)}


def signature(rng: Generator, hand: Hand | None = None, kind: type[Hand] = Hand) -> Floats:
    """A signature in heights of a small letter, or a name written plainly in the given `hand`."""
    style = "name" if hand else weighted(rng, {"name": 63, "hasty": 21, "monogram": 16})
    hand = hand or kind.random(rng, weighted(rng, SCRIPTS) if style == "name" else "latin", cursive=0.55)
    latin = hand.script == "latin"
    if style == "monogram":
        trace = _monogram(rng, hand)
    else:
        forms = _HASTY_FORMS if style == "hasty" else _FORMS.get(hand.script, _OTHER_FORMS)
        trace = _name(rng, hand, pick(rng, forms), tight=style == "hasty")
    if hand.unsteadiness:
        trace = warped(trace / (3, 3, 1), hand.unsteadiness * rng.random(), rng) * (3, 3, 1)
    if chance(rng, (0.4 if style == "name" else 0.65) if latin else 0.15):
        trace = np.concatenate(
            [trace, *(_flourish(rng, trace) for _ in range(weighted(rng, {1: 5, 2: 4, 3: 1})))]
        )
    rising = chance(rng, 0.25 if latin else 0.1) and np.ptp(trace[:, 0]) < rng.uniform(14, 30)
    return turned(trace, log_uniform(rng, 0.1, 0.85) if rising else rng.normal(0.02, 0.045))


def _name(rng: Generator, hand: Hand, form: str, *, tight: bool) -> Floats:
    parts, x = [], 0.0
    is_spaced = chance(rng, 0.85 if hand.script in _HEADLINED else 0.15)
    gap = rng.uniform(1, 4.6) if is_spaced else log_uniform(rng, 0.3, 2.6)
    gap = rng.uniform(-0.8, 0.8) if tight else gap
    capitals = rng.uniform(1, 1.9) if hand.script == "latin" and chance(rng, 0.5) else 1
    for letter in form:
        if letter in "NI":
            content: Content = "name" if letter == "N" else "initial"
            part = hand.word(rng, content)
            if hand.script in _HEADLINED and chance(rng, 0.7):
                part = _with_headline(rng, part)
            part[:, :2] *= rng.uniform(0.88, 1.12, 2)
            # The first letter swells, and the rest of the word dwindles.
            part[:, 1] *= np.interp(part[:, 0], (1.5, 3, 12), (capitals, 1, rng.uniform(0.85, 1.05)))
        else:
            part = scrawl(rng) if letter == "S" else _loops(rng, rng.uniform(1, 3.5), rng.uniform(2, 5))
            part[:, 0] -= (hand.slant + 0.2) * part[:, 1]
        parts.append(np.add(part, (x - part[:, 0].min(), rng.normal(0, 0.15), 0)))
        x = parts[-1][:, 0].max() + gap * rng.uniform(0.6, 1.4) - (capitals - 1) / 2
    return np.concatenate(parts)


def _with_headline(rng: Generator, word: Floats) -> Floats:
    """A hand draws the bar that letters hang from last, in one quick and often dead straight stroke."""
    counts, edges = np.histogram(word[:, 1], 16, (-2.2, -0.8))
    y = edges[counts.argmax()] + 0.04
    ends = np.array(
        [(word[:, 0].min() - rng.uniform(-0.3, 0.8), y), (word[:, 0].max() + rng.uniform(-0.2, 1.2), y)]
    )
    ends[:, 1] += rng.normal(0, 0.07, 2)
    return np.concatenate([word[abs(word[:, 1] - y) > 0.12], curve(ends, rng)])


def _sweeps(rng: Generator, width: float, height: float) -> Floats:
    """Long, flat strokes to and fro, one under another."""
    turns = count(rng, 2, 7)
    x = np.arange(turns) % 2 * 0.7 + rng.uniform(-0.1, 0.4, turns)
    y = np.sort(rng.random(turns)) * rng.uniform(0.15, 1) - rng.uniform(0.2, 1)
    points = np.column_stack([x * width, y * height])
    return curve(points.repeat(count(rng, 1, 2), axis=0), rng)


def _loops(rng: Generator, width: float, height: float) -> Floats:
    """One sweeping movement that turns back on itself a few times."""
    turns = count(rng, 4, 9)
    if chance(rng, 0.5):
        angles = rng.uniform(1, 2.6, turns).cumsum() * pick(rng, (-1, 1)) + rng.uniform(0, 7)
        points = 0.5 + rng.uniform(0.15, 0.55, (turns, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        points = rng.random((turns, 2))
        points[:, int(chance(rng, 0.65))] = np.arange(turns) % 2 * 0.7 + rng.uniform(0, 0.3, turns)
    return curve((points - (0, rng.uniform(0.65, 1))) * (width, height), rng, rng.uniform(0, 0.8))


def _monogram(rng: Generator, hand: Hand) -> Floats:
    """Large loops drawn over one another, around a few small letters or none."""
    width, height = rng.uniform((4, 3), (12, 7)) * (1 if chance(rng, 0.7) else rng.uniform(1.3, 2))
    parts = [pick(rng, (_loops, _loops, _sweeps))(rng, width, height)]
    if chance(rng, 0.25):
        parts.append(_sweeps(rng, width, height))
    for _ in range(count(rng, len(parts[0]) < 900, 2)):
        inner = pick(
            rng,
            (scrawl(rng), hand.word(rng, "name"), hand.word(rng, "capitals"), _loops(rng, width / 2, height)),
        )
        inner[:, 0] *= min(1, width / np.ptp(inner[:, 0]))
        parts.append(np.add(inner, (rng.uniform(0, 0.5) * width, -rng.uniform(0, 0.4) * height, 0)))
    trace = np.concatenate(parts)
    trace[:, 0] -= rng.normal(0.2, 0.35) * trace[:, 1]
    return trace


def _flourish(rng: Generator, name: Floats) -> Floats:
    """An underline, a tail, a descender, a bar, a ring or dots."""
    left, right = name[:, 0].min(), name[:, 0].max()
    width, low = right - left, rng.uniform(0.4, 1.8)
    start, end = left + width * rng.uniform(-0.1, 0.4), right + width * rng.uniform(-0.2, 0.15)
    middle = (start + end) / 2
    last, any_point = name[name[:, 0].argmax(), :2], name[rng.integers(len(name)), :2]
    far, drop = rng.uniform(2, 10), rng.uniform(2, 6.5)
    shapes = (
        [(start, low + rng.uniform(0, 0.8)), (middle, low), (end, low - rng.uniform(0, 0.6))],
        [(start, low), (middle, low), (end, low)],
        [last, (right + 0.8, 0.2), (middle, low), (start, low + 0.5)],
        [last, (start, low), (start, low), (middle, low + 0.2), (end + 1, low)],
        [last, np.add(last, (1, 0.2)), np.add(last, (far, rng.normal(-0.3, 0.7)))],
        [any_point, np.add(any_point, (-0.3, drop)), np.add(any_point, (-1.6, 0.8 * drop)), any_point + 0.8],
        [np.add(any_point, (0.4 * drop, -drop)), any_point, np.add(any_point, (-0.4 * drop, drop))],
        [(start, -rng.uniform(0.3, 2)), (middle, -rng.uniform(0.6, 2)), (end + 1, -rng.uniform(0.5, 2.8))],
        [last, (right, -2.2), (middle, -3), (left - 0.8, -1), (left + 1, 1.2), (middle, 1.5), (right, 0.4)],
        [last, np.add(last, (far, rng.normal(0, 0.15)))],
        [np.add(any_point, (0, -rng.uniform(0, 3))), np.add(any_point, (rng.normal(-0.3, 0.7), drop))],
        [(right + 0.7, 0.1), (right + 0.85, 0)],
        [(middle + 1, low + 0.8), (middle + 1.15, low + 0.75)],
        [(middle, low + 0.7), (middle + rng.uniform(0.1, 2), low + 0.6)],
    )
    points = np.array(pick(rng, shapes))
    points[1:] += rng.normal(0, 0.03 if len(points) == 2 else 0.15, points[1:].shape)
    return curve(points, rng)
