"""Batches of examples. A step's batch depends on the seed and the step's number alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from training.examples import Example
from training.pages.chance import pick

#: Examples are drawn a round at a time, and stay in use for this many rounds.
_KEPT_ROUNDS = 16
ROUND = 32  # steps
#: A step has this many groups, each of examples of one shape.
_GROUPS = 4
#: How often an example is used, on average. Drawing one costs more than learning from it.
_USES = 4


def batches(
    draw: Callable[[Generator], list[Example]], size: int | None, seed: int, first_round: int
) -> Iterator[list[Example]]:
    """Each step's groups from a round on. A group's arrays have `size` examples along their first axis.

    Without a `size`, each example is a group already.
    """
    rounds: dict[int, list[Example]] = {}
    for number in range(first_round, 2**31):
        kept = range(max(0, number + 1 - _KEPT_ROUNDS), number + 1)
        rounds = {each: rounds.get(each) or _round(draw, size or 1, seed, each) for each in kept}
        examples = [example for each in rounds.values() for example in each]
        by_shape = defaultdict(list)
        for example in examples:
            by_shape[example["planes"].shape].append(example)
        rng = np.random.default_rng([seed, number])
        for _ in range(ROUND):
            shapes = (examples[index]["planes"].shape for index in rng.integers(len(examples), size=_GROUPS))
            yield [_group(by_shape[shape], size, rng) for shape in shapes]


def _round(draw: Callable[[Generator], list[Example]], size: int, seed: int, number: int) -> list[Example]:
    examples: list[Example] = []
    rng = np.random.default_rng([seed, number, 1])
    while len(examples) < ROUND * _GROUPS * size / _USES:
        examples += draw(rng)
    return examples


def _group(examples: list[Example], size: int | None, rng: Generator) -> Example:
    if size is None:
        return pick(rng, examples)
    chosen = [examples[index] for index in rng.choice(len(examples), min(size, len(examples)), replace=False)]
    return {name: np.stack([example[name] for example in chosen]) for name in chosen[0]}
