"""A signature as a movement in time, with the errors of its own writer and the habits of an imitator."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from paraph.types import Floats
from training.pages.chance import chance, log_uniform, weighted
from training.pages.signatures import signature
from training.writers.ordering import OrderedHand

#: Points on the page as x + iy, with y down.
Path = NDArray[np.complex128]
#: Moments in which the hand turns round once.
_BEAT = 6
_LONGEST_STEP = 0.25  # of a pen that stays down, in heights of a small letter


@dataclass(frozen=True, slots=True)
class Movement:
    """Every version of one signature has the same moments, so that its parts can be told again."""

    path: Path
    #: 1 where the pen is meant to touch the paper, and down to -1 where it is well above it.
    contact: Floats
    #: The log of the pressure.
    pressure: Floats
    #: Moments over which the hand rounds its corners, and over which it lands and lifts.
    haste: float
    glide: float
    #: How much one writing differs from the next; 1 is usual.
    looseness: float
    tremor: float = 0.0


def invent(rng: Generator) -> Movement:
    """A new writer's signature."""
    trace = signature(rng, kind=OrderedHand)
    if chance(rng, 0.25):  # many people sign with a few strokes
        trace = trace[: max(400, int(len(trace) * rng.uniform(0.25, 0.6)))]
    path, contact = _in_time(weighted(rng, {1: 9, -1: 1}) * trace[:, 0] + 1j * trace[:, 1])
    if np.count_nonzero(contact > 0.9) < 5 * _BEAT:
        return invent(rng)
    taught = Movement(path, contact, np.zeros(len(path)), 0.0, 0.0, log_uniform(rng, 0.35, 1.5))
    own = _with_habits(_with_errors(taught, rng.uniform(0, 1), rng), rng.uniform(0.2, 1.2), rng)
    return replace(
        own,
        contact=_joined(contact, rng.uniform(0, 0.9) * chance(rng, 0.7), rng),
        pressure=_pressure(own.path, rng),
        haste=log_uniform(rng, 0.5, 1.4),
        glide=log_uniform(rng, 0.4, 1.6),
    )


def imitate(model: Movement, rng: Generator) -> Movement:
    """The signature as someone else has learnt it: the same course, but their own habits and pressure."""
    is_traced = chance(rng, 0.2)
    clumsiness = log_uniform(rng, 0.55, 1.6) * (0.3 if is_traced else 1)
    copy = _with_habits(_with_errors(model, clumsiness * max(model.looseness, 0.7), rng), clumsiness, rng)
    is_slow, kept = chance(rng, 0.5), rng.uniform(0, 0.4)
    return replace(
        copy,
        contact=_joined(model.contact, 0.3 * rng.random(), rng) - 2 * _bursts(len(copy.path), rng),
        pressure=kept * model.pressure + _pressure(copy.path, rng) * (0.5 if is_slow else 0.9),
        haste=model.haste * log_uniform(rng, 0.5, 1.4),
        glide=log_uniform(rng, 0.3, 0.8 if is_slow else 1.6),
        tremor=log_uniform(rng, 0.01, 0.04) * is_slow,
    )


def perform(movement: Movement, rng: Generator) -> Floats:
    """One writing, (moments, 3): x, y and the pressure, which is 0 or less where the pen is up."""
    looseness = movement.looseness * log_uniform(rng, 0.7, 1.4)
    made = _with_habits(_with_errors(movement, looseness, rng), 0.35 * looseness, rng)
    count = len(made.path)
    path = _smoothed(made.path, movement.haste * log_uniform(rng, 0.85, 1.2))
    path += movement.tremor * (_noise(rng, count, 1.5) + 1j * _noise(rng, count, 1.5))
    contact = gaussian_filter1d(movement.contact, movement.glide) + 0.25 * looseness * _noise(rng, count, 5)
    pressure = np.exp(1.5 * movement.pressure + 0.05 * _noise(rng, count, 5) + 0.05 * _noise(rng, count, 30))
    return np.column_stack([path.real, path.imag, pressure * np.minimum(contact + 0.3, 1)])


def _in_time(points: Path) -> tuple[Path, Floats]:
    """The path at equal steps of time, which passes slowly in bends, and the contact along it."""
    steps = abs(np.diff(points))
    travelled = np.r_[0, steps.cumsum()]
    at = np.arange(-0.3, travelled[-1] + 0.3, 0.04)
    even = _smoothed(np.interp(at, travelled, points), 1.5)
    jumps = np.r_[9.0, steps, 9.0][travelled.searchsorted(at)]
    moves = np.diff(even)
    turns = np.r_[0, abs(np.angle(moves[1:] * moves[:-1].conj()))]
    slowness = 0.016 * (gaussian_filter1d(turns, 2) / 0.04 + 0.03) ** 0.65
    times = _BEAT * np.r_[0, slowness.cumsum()]
    moments = np.arange(0, times[-1], 1.0)
    contact = np.where(jumps < _LONGEST_STEP, 1, -np.minimum(0.5 + jumps / 3, 1.2))
    contact = np.interp(moments, times, contact)
    contact[[0, -1]] = -1
    return np.interp(moments, times, even), contact


def _with_errors(movement: Movement, amount: float, rng: Generator) -> Movement:
    """Each stroke is a little off in length and direction, and the eye corrects what adds up."""
    path, count = movement.path, len(movement.path)
    errors = 0.17 * _noise(rng, count, _BEAT) + 0.09j * _noise(rng, count, _BEAT)
    errors += 0.08 * _noise(rng, count, 4 * _BEAT)
    strides = np.diff(path, prepend=path[0]) * np.where(movement.contact > 0, 1, 0.5)
    drift = (strides * errors).cumsum()
    drift -= 0.85 * _smoothed(drift, 2.5 * _BEAT)
    aim = 0.028 * (_noise(rng, count, 0.8 * _BEAT) + 1j * _noise(rng, count, 0.8 * _BEAT))
    return replace(movement, path=path + amount * (drift + aim + _sway(path, rng)))


def _sway(path: Path, rng: Generator) -> Path:
    """Spacing and baseline change smoothly over the page, and move neighbouring strokes together."""
    size = np.sqrt(path.real.std() * path.imag.std())
    waves = rng.normal(0, (2.2, 2.2, 1.1, 1.1, 0.6, 0.6), (2, 6)) / size
    swings = np.sin((np.column_stack([path.real, path.imag]) @ waves + rng.uniform(0, 7, 6)).astype("f"))
    weights = (rng.normal(0, 0.05, 6) + 1j * rng.normal(0, 0.035, 6)) * (0.4, 0.4, 0.9, 0.9, 1.6, 1.6)
    return np.asarray(swings @ weights * size)


def _with_habits(movement: Movement, amount: float, rng: Generator) -> Movement:
    """What a hand does all along: its slant, its width, how far it swings, and how round its loops are."""
    slant, stretch, wide, tall, small, lag, lead = amount * rng.normal(
        0, (0.16, 0.1, 0.2, 0.13, 0.17, 0.13, 0.06)
    )
    path = movement.path - movement.path.mean()
    course, swing = _smoothed(path, 1.2 * _BEAT), _smoothed(path, 0.35 * _BEAT)
    path = path + wide * (path - course).real + 1j * tall * (path - course).imag + small * (path - swing)
    # A hand whose sideways motion lags behind turns points into loops, and loops into points.
    speed = np.gradient(path)
    path = path + 2 * lag * speed.imag + 2j * lead * speed.real
    return replace(movement, path=np.exp(stretch) * path.real - slant * path.imag + 1j * path.imag)


def _pressure(path: Path, rng: Generator) -> Floats:
    """A hand presses harder in one direction, mostly downwards, and where it is slow."""
    moves = np.gradient(_smoothed(path, 1))
    heading = (moves / (abs(moves) + 0.03) * np.exp(-1j * rng.normal(1.5, 0.6))).real
    speed = np.log(abs(moves) + 0.05)
    pressure = rng.uniform(0.05, 0.3) * heading - rng.uniform(0, 0.25) * (speed - speed.mean())
    pressure += rng.uniform(0.05, 0.2) * _noise(rng, len(path), _BEAT) + 0.1 * _noise(rng, len(path), 30)
    return np.asarray(pressure)


def _joined(contact: Floats, laziness: float, rng: Generator) -> Floats:
    """Some moves between strokes leave a hairline."""
    dragged = laziness * (0.8 + 0.6 * _noise(rng, len(contact), _BEAT))
    return np.where(contact < 0.5, np.minimum(contact + dragged, 0.4), contact)


def _bursts(count: int, rng: Generator) -> Floats:
    """1 at the few moments where an imitator lifts the pen and the writer did not."""
    return (rng.random(count) < rng.uniform(0, 0.015)).astype(float)


def _noise(rng: Generator, count: int, period: float) -> Floats:
    """Smooth noise of about unit size that changes course every `period` moments."""
    spread = period / 2.5
    return np.asarray(
        gaussian_filter1d(rng.standard_normal(count), spread, mode="wrap") * (3.5 * spread) ** 0.5
    )


def _smoothed(path: Path, moments: float) -> Path:
    pairs = gaussian_filter1d(path.view(float).reshape(-1, 2), moments, axis=0, mode="nearest")
    return np.asarray(pairs.view(complex)[:, 0])
