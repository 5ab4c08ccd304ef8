"""Train one network on one core, with a checkpoint after every round, and write it as ONNX."""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import torch
from numpy.random import Generator
from torch import Tensor

from paraph.networks import Name
from training import losses
from training.examples import Example, cleaner, describer, detector
from training.networks import Cleaner, Describer, Detector
from training.optimiser import optimisers_for
from training.stream import ROUND, batches

Network = Detector | Cleaner | Describer


@dataclass(frozen=True, slots=True)
class Recipe:
    network: type[Network]
    draw: Callable[[Generator], list[Example]]
    loss: Callable[[tuple[Tensor, ...], losses.Batch], losses.Batch]
    steps: int
    #: The examples in each of a step's groups, unless an example is a group.
    group: int | None = 4
    in_bfloat16: bool = False


RECIPES: dict[Name, Recipe] = {
    "detector": Recipe(Detector, detector.draw, losses.of_detector, 32_000),
    "cleaner": Recipe(Cleaner, cleaner.draw, losses.of_cleaner, 20_000),
    "describer": Recipe(Describer, describer.draw, losses.of_describer, 28_000, group=None, in_bfloat16=True),
}
_WARM_UP = 50  # steps


def fit(name: Name, steps: int | None, seed: int, checkpoints: Path, output: Path) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    recipe = RECIPES[name]
    steps = steps or recipe.steps
    network = recipe.network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = optimisers_for(network)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: _rate(step, steps)) for each in optimisers
    ]
    parts = [network, *optimisers, *schedules]
    checkpoint = checkpoints / f"{name}-{steps}-{seed}.pt"
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint), strict=True):
            part.load_state_dict(state)

    stream = batches(recipe.draw, recipe.group, seed, schedules[0].last_epoch // ROUND)
    while (done := schedules[0].last_epoch) < steps:
        totals, count = Counter[str](), min(ROUND, steps - done)
        for groups in islice(stream, count):
            network.zero_grad()
            for group in groups:
                batch = {key: torch.from_numpy(array) for key, array in group.items()}
                batch["planes"] = batch["planes"].contiguous(memory_format=torch.channels_last)
                with torch.autocast("cpu", enabled=recipe.in_bfloat16):
                    outputs = network(*(batch[key] for key in network.inputs))
                loss = recipe.loss(outputs, batch)
                total = sum(loss.values(), torch.zeros(())) / len(groups)
                total.backward()  # type: ignore[no-untyped-call]
                totals.update({key: value.item() / len(groups) / count for key, value in loss.items()})
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
        torch.save([part.state_dict() for part in parts], partial := checkpoint.with_suffix(".partial"))
        partial.replace(checkpoint)
        print(
            f"{name} {done + count}/{steps}",
            *(f"{key} {value:.4f}" for key, value in totals.items()),
            flush=True,
        )
    export(network, output / f"{name}.onnx")


def _rate(step: int, steps: int) -> float:
    """The share of the learning rate: a short rise, a plateau, and a long fall to nothing."""
    return min((step + 1) / _WARM_UP, 1, (1 - step / steps) / 0.8)


def export(network: Network, file: Path) -> None:
    axes = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in ("planes", *network.outputs)}
    axes |= {"grid": {2: "places"}} if "grid" in network.inputs else {}
    # The newer exporter writes the paths of the source files into the weights.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
            tuple(network.inputs.values()),
            file,
            input_names=list(network.inputs),
            output_names=list(network.outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
