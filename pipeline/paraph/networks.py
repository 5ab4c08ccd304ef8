"""Run the trained networks. `docs/training.md` tells how their weights are made."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from paraph.types import Pixels, Reals

Name = Literal["detector", "cleaner", "describer"]
WEIGHTS = Path(__file__).parent / "weights"


def run(name: Name, planes: Reals | Pixels, **others: Reals) -> list[Reals]:
    """A network's outputs for one image, each (channels, height, width) like `planes`.

    Images go through alone and on one thread, so that no result depends on a batch.
    """
    inputs = {key: values[None] for key, values in {"planes": planes, **others}.items()}
    return [output[0] for output in _session(name).run(None, inputs)]


@cache
def _session(name: Name) -> Any:
    import onnxruntime  # commands that read no image need not load it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every size of image
    return onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, ["CPUExecutionProvider"])
