"""How far each network's outputs are from the right answers, part by part."""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits, cross_entropy, softplus

from paraph.finding.detector import KINDS
from paraph.finding.voting import CELL
from training.examples.describer import GENUINE
from training.examples.detector import UNASKED

Batch = dict[str, Tensor]
#: Places of one signature that lie this many spreads apart are different places.
_ELSEWHERE = 0.3
#: The differences of cosines that matter, for one place and for the mean of a signature's.
_FOR_PLACE, _FOR_SIGNATURE = 0.07, 0.035


def _errors(logits: Tensor, truth: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, truth, reduction="none")


def _misjudged(logits: Tensor, classes: Tensor) -> Tensor:
    return cross_entropy(
        logits, classes.long(), ignore_index=UNASKED, label_smoothing=0.01, reduction="none"
    ).mean()


def of_detector(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
    cells, page = outputs
    kind, turns, is_searched = batch["page"].unbind(1)
    strokes, paper = batch["maps"][:, 0], batch["maps"][:, 2:3]
    errors = _errors(cells[:, :4], batch["maps"])
    # A small signature counts nearly as much as a large one.
    weights = is_searched / (40 + 0.5 * strokes.sum((1, 2)))
    is_crop = kind == KINDS.index("crop")

    votes = avg_pool2d(paper, 4) + 0.01
    votes = votes / votes.sum((2, 3), keepdim=True)
    said = (page * votes).sum((2, 3))
    return {
        "strokes": (errors[:, 0].sum((1, 2)) * weights).mean(),
        "box": 2.5 * ((_box_errors(cells[:, 4:], batch["boxes"]) * strokes).sum((1, 2)) * weights).mean(),
        "paired": 1.5 * ((errors[:, 3] * strokes).sum((1, 2)) * weights).mean(),
        "clutter": (errors[:, 1].mean((1, 2)) * (0.3 + 4 * is_crop)).mean(),
        "sheet": 2 * errors[:, 2].mean(),
        "kind": 0.4 * _misjudged(said[:, : len(KINDS)], kind),
        "turns": 0.4 * _misjudged(said[:, len(KINDS) :], turns),
    }


def _box_errors(reach: Tensor, boxes: Tensor) -> Tensor:
    """For each cell, how far its box's edges are off, as shares of the box that holds both."""
    rows, columns = ((torch.arange(side) + 0.5) * CELL for side in reach.shape[2:])
    centres = torch.stack(torch.meshgrid(columns, rows, indexing="xy"))
    true = torch.cat([centres - boxes[:, :2], boxes[:, 2:] - centres], 1)
    outer = torch.maximum(reach.detach(), true)
    sides = (outer[:, :2] + outer[:, 2:]).clamp(min=CELL).repeat(1, 2, 1, 1)
    return ((reach - true).abs() / sides).sum(1)


def of_cleaner(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
    """Only inked pixels count, and more so the darker they are."""
    inked = (4 * (batch["planes"][:, :1] - 0.08)).clamp(0, 1)
    covered = batch["covered"]
    errors = (_errors(outputs[0], covered) * inked).sum((1, 2, 3))
    return {"covered": (errors / (1500 + 0.5 * (covered * inked).sum((1, 2, 3)))).mean()}


def of_describer(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
    """A place should be likest to itself in the writer's other signatures, and so should all together."""
    descriptors = outputs[0][:, :, 0]
    cosines = torch.einsum("adk,bdl->akbl", descriptors[:GENUINE], descriptors)
    same = cosines.diagonal(dim1=1, dim2=3)  # by signature, other signature and place
    is_wrong = (torch.cdist(batch["places"], batch["places"]).mean(0) > _ELSEWHERE)[:, None]
    is_wrong = is_wrong | (torch.arange(len(descriptors)) >= GENUINE)[:, None]
    wrong = (cosines / _FOR_PLACE).masked_fill(~is_wrong, -1e4).logsumexp((2, 3))
    pairs, means = ~torch.eye(GENUINE, dtype=torch.bool), same.mean(2)
    leads = means[:, :GENUINE, None] - means[:, None, GENUINE:]
    return {
        "places": softplus(wrong[:, None] - same[:, :GENUINE] / _FOR_PLACE)[pairs].mean(),
        "imitations": 2 * softplus(-leads / _FOR_SIGNATURE)[pairs].mean(),
    }
