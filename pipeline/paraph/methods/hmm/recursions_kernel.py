"""The forward and backward recursions of a banded hidden Markov model, with scaling."""

import numpy as np

from paraph.compiled import kernel
from paraph.types import Floats

# Every state keeps this share of each frame's probability. It is too small to move a plausible sequence's
# likelihood, and it keeps an impossible one finite and the arithmetic clear of slow subnormal numbers.
FLOOR = 1e-120


@kernel
def forward(likelihood: Floats, jumps: Floats, ring: bool, lattice: Floats) -> float:
    """The log likelihood of one sequence. Fills `lattice` (frames, states) with the scaled forward variables.

    `likelihood` is (frames, states), and `jumps[d, i]` is the chance of going from state i to i + d.
    """
    frames, states = likelihood.shape
    reached = np.zeros(states + len(jumps))
    for state in range(states if ring else 1):
        reached[state] = 1 / states if ring else 1.0

    log_likelihood = 0.0
    for frame in range(frames):
        total = FLOOR
        for state in range(states):
            total += reached[state] * likelihood[frame, state]
        log_likelihood += np.log(total)
        for state in range(states):
            lattice[frame, state] = reached[state] * likelihood[frame, state] / total + FLOOR

        for state in range(len(reached)):
            reached[state] = 0
        for jump in range(len(jumps)):
            for state in range(states):
                reached[np.uint64(state + jump)] += lattice[frame, state] * jumps[jump, state]
        if ring:
            for state in range(states, len(reached)):
                reached[state % states] += reached[state]
    return log_likelihood if ring else log_likelihood + np.log(lattice[frames - 1, states - 1])


@kernel
def backward(likelihood: Floats, jumps: Floats, ring: bool, lattice: Floats, taken: Floats) -> None:
    """Turn `forward`'s lattice into state posteriors, and add the expected count of each jump to `taken`."""
    frames, states = likelihood.shape
    future = np.zeros(states)
    ahead = np.zeros(states + len(jumps))
    for state in range(states):
        future[state] = 1.0 if ring or state == states - 1 else FLOOR

    for frame in range(frames - 1, -1, -1):
        evidence, total = 0.0, 0.0
        for state in range(states):
            evidence += lattice[frame, state] * future[state]
            total += future[state] * likelihood[frame, state]
        if frame < frames - 1:
            for jump in range(len(jumps)):
                for state in range(states):
                    onward = jumps[jump, state] * ahead[np.uint64(state + jump)]
                    taken[jump, state] += lattice[frame, state] / evidence * onward

        for state in range(states):
            lattice[frame, state] *= future[state] / evidence
            ahead[state] = future[state] * likelihood[frame, state] / (total + FLOOR)
            future[state] = FLOOR
        if ring:
            for state in range(states, len(ahead)):
                ahead[state] = ahead[state % states]
        for jump in range(len(jumps)):
            for state in range(states):
                future[state] += jumps[jump, state] * ahead[np.uint64(state + jump)]
