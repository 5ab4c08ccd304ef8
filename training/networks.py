"""The networks. All are small, and made of plain convolutions, which ONNX Runtime runs fastest."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import grid_sample, interpolate, normalize, pixel_shuffle, relu

from paraph.features.fused.frame import PLANES
from paraph.finding.detector import KINDS


def _conv(
    inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1, gain: float = 1
) -> nn.Conv2d:
    conv = nn.Conv2d(
        inputs,
        outputs,
        size,
        stride,
        dilation * (size - stride + 1) // 2 if size % 2 == 0 else dilation * (size // 2),
        dilation,
    )
    nn.init.normal_(conv.weight, 0, gain * (2 / (inputs * size * size)) ** 0.5)
    nn.init.zeros_(conv.get_parameter("bias"))
    return conv


class _Level(nn.Module):
    """Halve the resolution, then add what a few dilated convolutions see."""

    def __init__(self, inputs: int, outputs: int, *dilations: int) -> None:
        super().__init__()
        self.down = _conv(inputs, outputs, stride=2)
        self.steps = nn.ModuleList(_conv(outputs, outputs, dilation=each, gain=0.4) for each in dilations)

    def forward(self, x: Tensor) -> Tensor:
        x = relu(self.down(x))
        for step in self.steps:
            x = relu(x + step(x))
        return x


class _Merge(nn.Module):
    """Bring a coarser level's view back to a finer one."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow, self.mix = _conv(coarse, fine, 1, gain=0.5), _conv(fine, fine, gain=0.5)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        x = relu(fine + interpolate(self.narrow(coarse), scale_factor=2.0))
        return relu(x + self.mix(x))


class Detector(nn.Module):
    """From a page's two planes to `cells` at an eighth of its size, and `page` at a thirty-second.

    `cells` has logits of signature strokes, of other ink, of the sheet and of the signature's having a
    neighbour, then the distances from the cell to the left, top, right and bottom of its signature's box.
    `page` has logits of each kind of page and of each quarter turn.
    """

    inputs: ClassVar = {"planes": torch.zeros(1, 2, 64, 96)}
    outputs = ("cells", "page")

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.fine = _conv(2, 16, 6, 4), _conv(16, 16)
        self.to_8, self.to_16, self.to_32 = _Level(16, 32, 1), _Level(32, 48, 1), _Level(48, 64, 1)
        self.place, self.summary = _conv(2, 64, 1), _conv(64, 64, 1, gain=0.4)
        self.context = nn.ModuleList(_conv(64, 64, dilation=each, gain=0.4) for each in (2, 3, 1))
        self.up_16, self.up_8 = _Merge(64, 48), _Merge(48, 32)
        self.head_cells, self.head_page = _conv(32, 8, 1, gain=0.05), _conv(64, len(KINDS) + 4, 1, gain=0.05)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        at_8 = self.to_8(relu(self.fine(relu(self.stem(planes)))))
        at_16 = self.to_16(at_8)
        x = self.to_32(at_16)
        # A signature is told from other handwriting largely by where it is, and by the rest of the page.
        ones = torch.ones_like(x[:, :1])
        place = torch.cat(
            [(ones.cumsum(axis) - 0.5) / ones.sum(axis, keepdim=True) - 0.5 for axis in (2, 3)], 1
        )
        x = relu(x + self.place(place))
        for number, step in enumerate(self.context):
            x = relu(x + step(x))
            if number == 0:
                x = relu(x + self.summary(x.mean((2, 3), keepdim=True)))
        cells = self.head_cells(self.up_8(self.up_16(x, at_16), at_8))
        return torch.cat([cells[:, :4], 24 + 24 * cells[:, 4:]], 1), self.head_page(x)


class Cleaner(nn.Module):
    """From a window's two planes to the logit, for each pixel, that the signature covers it."""

    inputs: ClassVar = Detector.inputs
    outputs = ("covered",)

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(2, 16, 4, 2)
        self.to_4, self.to_8, self.to_16 = _Level(16, 24, 1), _Level(24, 40, 1), _Level(40, 56, 1, 2, 3)
        self.summary = _conv(56, 56, 1, gain=0.4)
        self.up_8, self.up_4 = _Merge(56, 40), _Merge(40, 24)
        self.narrow, self.mix, self.head = _conv(24, 16, 1, gain=0.5), _conv(16, 8), _conv(8, 4, 1, gain=0.1)

    def forward(self, planes: Tensor) -> tuple[Tensor]:
        at_2 = relu(self.stem(planes))
        at_4 = self.to_4(at_2)
        at_8 = self.to_8(at_4)
        x = self.to_16(at_8)
        x = relu(x + self.summary(x.mean((2, 3), keepdim=True)))
        x = self.up_4(self.up_8(x, at_8), at_4)
        x = relu(at_2 + interpolate(self.narrow(x), scale_factor=2.0))
        return (pixel_shuffle(self.head(relu(self.mix(x))), 2),)


class Describer(nn.Module):
    """From a signature's planes to a unit vector for each place of the `grid`, as (dimensions, 1, places)."""

    inputs: ClassVar = {
        "planes": torch.zeros(1, PLANES, 64, 96, dtype=torch.uint8),
        "grid": torch.zeros(1, 1, 8, 2),
    }
    outputs = ("descriptors",)

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(PLANES, 16, 6, 2)
        self.to_4, self.to_8 = _Level(16, 32, 1), _Level(32, 64, 1, 2, 1)
        self.mix, self.head = _conv(32 + 64, 160, 1), _conv(160, 48, 1, gain=0.5)

    def forward(self, planes: Tensor, grid: Tensor) -> tuple[Tensor]:
        at_4 = self.to_4(relu(self.stem(planes.float() / 255)))
        seen = [grid_sample(level, grid, align_corners=False) for level in (at_4, self.to_8(at_4))]
        return (normalize(self.head(relu(self.mix(torch.cat(seen, 1)))).float()),)
