"""Muon for the convolutions' weights, and AdamW for the rest."""

import torch
from torch import Tensor, nn

_MOMENTUM, _DECAY = 0.93, 0.03
#: Of the polynomial that moves a matrix's singular values towards 1 (Jordan et al., 2024).
_COEFFICIENTS = 3.4445, -4.775, 2.0315


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are orthogonalised. PyTorch's own takes no convolutions, and wants bfloat16."""

    def __init__(self, weights: list[nn.Parameter], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
            velocity.lerp_(weight.grad, 1 - _MOMENTUM)
            move = _orthogonalised(weight.grad.lerp(velocity, _MOMENTUM).flatten(1)).view(weight.shape)
            weight.mul_(1 - group["lr"] * _DECAY).sub_(move, alpha=group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    a, b, c = _COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-8)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix


def optimisers_for(network: nn.Module) -> list[torch.optim.Optimizer]:
    hidden: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for name, weight in network.named_parameters():
        is_hidden = weight.ndim > 1 and not name.startswith(("stem", "head", "place"))
        (hidden if is_hidden else others).append(weight)
    return [Muon(hidden, 0.012), torch.optim.AdamW(others, 0.003, (0.9, 0.98), weight_decay=0)]
