"""Any number of synthetic writers, whose signatures vary from take to take, and their imitators."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from paraph.finding.find import find_signatures
from paraph.finding.signature import Ink
from paraph.synthetic.glyphs import GLYPHS
from paraph.synthetic.handwriting import Hand, Pen, compose, render, wander
from paraph.types import Floats, Pixels

_CAPITALS = [character for character in GLYPHS if character.isupper()]
_VOWELS = "aaeeeiioouy"
_CONSONANTS = "bcddfghhjkllmmnnnprrrssttvwz"
# The forms of a signature: I is an initial, N a name and S a short one.
_FORMS = ("N N", "N N", "S N", "I. N", "I N", "IN", "S I. N", "N", "I.I. N", "S S", "IS", "N I.")
_MOST_WIDTH, _MOST_HEIGHT = 680, 300  # pixels at 300 dpi

# Separate random streams for one writer number.
_WRITER, _TAKE, _IMITATOR, _IMITATION = range(4)
_IMITATORS = 3  # of each writer


@dataclass(frozen=True, slots=True)
class _Signer:
    """The signature that someone has in mind, and how they put it on paper."""

    points: Floats  # (n, 2), in heights of a small letter
    breaks: list[int]  # where the pen lifts
    size: float  # pixels in the height of a small letter
    slant: float
    rise: float  # of the baseline, in radians
    looseness: float  # how much the takes differ; 1 is usual
    pen: Pen


def draw_signature(writer: int, take: int, *, forged: bool = False) -> Pixels:
    """One writing of a writer's signature, or an imitation: a grey crop on white paper at about 300 dpi.

    The same numbers always give the same image. Neither may be negative.
    """
    signer = _imitator(writer, take % _IMITATORS) if forged else _writer(writer)
    return _sign(signer, np.random.default_rng([_IMITATION if forged else _TAKE, take, writer]))


def sample_inks(writer: int, count: int) -> list[Ink]:
    """A writer's first `count` takes, cleaned as references are."""
    findings = (find_signatures(draw_signature(writer, take)) for take in range(count))
    return [finding.signatures[0].ink for finding in findings if not finding.problem]


@lru_cache(maxsize=1024)
def _writer(number: int) -> _Signer:
    rng = np.random.default_rng([_WRITER, 0, number])
    strokes = _flourish(compose(_letters(rng), Hand.random(rng), rng), rng)
    points = np.concatenate(strokes)
    # Baselines arch, and writing swells or dwindles towards its end.
    along = points[:, 0] / points[:, 0].max()
    points[:, 1] = points[:, 1] * (1 + rng.uniform(-0.4, 0.15) * along) + rng.normal(0, 1.2) * along**2
    rise = rng.uniform(0.15, 0.55) if rng.random() < 0.2 else rng.normal(0.03, 0.05)
    width, height = np.ptp(points, axis=0)
    size = min(rng.uniform(28, 48), rng.uniform(0.75, 1) * _MOST_WIDTH / width, _MOST_HEIGHT / height)
    return _Signer(
        points=points,
        breaks=np.cumsum([len(stroke) for stroke in strokes[:-1]]).tolist(),
        size=size,
        slant=rng.normal(0.3, 0.27),
        rise=rise,
        looseness=rng.uniform(0.85, 1.3),
        pen=Pen(width=rng.uniform(2.8, 4.2), darkness=0.88, haste=rng.uniform(0.15, 1), tremor=0.2),
    )


def _letters(rng: Generator) -> str:
    """Letters that look like a name and are nobody's."""

    def spell(part: str) -> str:
        if part not in "INS":
            return part
        length = {"I": 0, "S": int(rng.integers(2, 5)), "N": int(rng.integers(4, 8))}[part]
        pools = [_CAPITALS, *([_VOWELS, _CONSONANTS] * 4)[:length]]
        return "".join(pool[int(rng.integers(len(pool)))] for pool in pools)

    return "".join(map(spell, _FORMS[rng.integers(len(_FORMS))]))


def _flourish(strokes: list[Floats], rng: Generator) -> list[Floats]:
    """`strokes` with a closing sweep of the last one, an underline, both or neither."""
    *others, last = strokes
    x = max(stroke[:, 0].max() for stroke in strokes)
    back = x * rng.uniform(0.5, 1)
    endings = (
        [(x + 0.5, 0.4)],
        [(x + 0.8, 0.2), (x + 2, 0.4), (x + rng.uniform(3, 5), 0.9)],
        [(x + 0.8, 0.3), (x + 0.6, -0.6), (x - back / 2, -0.9), (x - back, -1.4)],
        [(x + 0.9, 1), (x + 0.3, 2.6), (x - back / 3, 3), (x - back * 0.7, 2.2)],
        [(x + 0.7, -0.1), (x - back / 2, -0.8), (x - back, -0.9), (x - back / 2, -1.3), (x + 1.5, -0.8)],
        [(x + 0.6, 1.4), (x + 0.8, 0), (x + 0.2, -2), (x - 0.5, -1.4), (x + 2, 0.6)],
    )
    if len(last) > 2 and rng.random() < 0.75:
        ending = np.array(endings[rng.integers(len(endings))])
        last = np.concatenate([last, ending + rng.normal(0, 0.2, ending.shape)])
    if rng.random() < 0.22:
        underline = np.array([(x - back, -1.1), (x - back / 2, -0.7), (x + 0.5, -0.6)])
        others.append(underline + rng.normal(0, 0.2, underline.shape))
    return [*others, last]


@lru_cache(maxsize=256)
def _imitator(writer: int, number: int) -> _Signer:
    """Someone who has practised the signature: the shape is near, but habits differ and the pen is slow."""
    rng = np.random.default_rng([_IMITATOR, number, writer])
    model = _writer(writer)
    points = _vary(model.points, model.breaks, rng.uniform(1.3, 1.9), rng)
    return replace(
        model,
        points=points * (1 + _either_way(rng, 0.05, 0.22), 1),
        size=model.size * rng.uniform(0.85, 1.15),
        slant=model.slant + _either_way(rng, 0.1, 0.35),
        rise=model.rise + rng.normal(0, 0.05),
        pen=replace(model.pen, haste=rng.uniform(0, 0.4), tremor=rng.uniform(0.5, 1.1), lightness=0.15),
    )


def _either_way(rng: Generator, least: float, most: float) -> float:
    return rng.uniform(least, most) * (1 if rng.random() < 0.5 else -1)


def _vary(points: Floats, breaks: list[int], amount: float, rng: Generator) -> Floats:
    """The same movements made again. Each step is a little off, and the errors add up along the line."""
    count = len(points)
    strides = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
    strides[breaks] = 1
    # A long, fast movement misses its aim by more than a short one.
    misses = (0.035 + 0.05 * strides.clip(0, 5))[:, None] * rng.normal(size=points.shape)
    varied: Floats = points + amount * (misses + 0.085 * wander(rng, count, 4))
    varied[:, 1] += amount * 0.11 * points[:, 1] * wander(rng, count, 5)[:, 0]
    # Dots and bars follow the letter under them, so the spacing is a function of x.
    grid = np.linspace(points[:, 0].min(), points[:, 0].max(), 12)
    spacing = np.cumsum(rng.normal(0, 0.12 * (grid[1] - grid[0]), len(grid)))
    varied[:, 0] += amount * np.interp(points[:, 0], grid, spacing)
    return varied


def _sign(signer: _Signer, rng: Generator) -> Pixels:
    points = _vary(signer.points, signer.breaks, signer.looseness, rng)
    size, stretch, slant, rise = rng.normal(0, (0.06, 0.05, 0.05, 0.025)) * signer.looseness
    cos, sin = np.cos(signer.rise + rise), np.sin(signer.rise + rise)
    lean = np.array([[1 + stretch, 0], [signer.slant + slant, 1]])
    points = points @ lean @ np.array([[cos, sin], [-sin, cos]]) * signer.size * (1 + size)
    pen = replace(
        signer.pen,
        width=signer.pen.width * rng.uniform(0.85, 1.15),
        darkness=rng.uniform(0.75, 0.97),
        haste=signer.pen.haste + rng.normal(0, 0.12),
    )
    return render(np.split(points, signer.breaks), pen, rng)
