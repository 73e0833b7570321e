"""The networks' architectures. Only training imports this, as it needs PyTorch."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from lbpcore.inversion.neural.grids import BINS, CELLS

WIDTHS = (64, 64, 96, 128, 128)
"""The channels at 1/2, 1/4 ... 1/32 of the image's size."""


class Convolution(nn.Module):  # type: ignore[misc]
    """Its weights are a matrix, which is the shape that the Muon optimiser takes."""

    def __init__(self, inputs: int, outputs: int, side: int, stride: int = 1, gain: float = 1) -> None:
        super().__init__()
        self.side, self.stride = side, stride
        fan_in = side * side * inputs
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain * fan_in**-0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, maps: Tensor) -> Tensor:
        kernel = self.weight.view(len(self.weight), self.side, self.side, -1).permute(0, 3, 1, 2)
        return functional.conv2d(maps, kernel, self.bias, self.stride, self.side // 2)


class Residual(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = Convolution(width, width, 3, gain=1.4)
        self.second = Convolution(width, width, 3, gain=0.2)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(maps).relu_())
        return maps + change


class UNet(nn.Module):  # type: ignore[misc]
    """A U-Net from bit planes (count, 8, height, width) to grey levels of 0 to 1, for any height and width."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Convolution(8, WIDTHS[0], 5, stride=2)
        self.encoders = nn.ModuleList(map(Residual, WIDTHS))
        self.downs = nn.ModuleList(Convolution(fine, coarse, 3, stride=2) for fine, coarse in pairwise(WIDTHS))
        self.ups = nn.ModuleList(Convolution(coarse, fine, 1, gain=0.7) for fine, coarse in pairwise(WIDTHS))
        self.decoders = nn.ModuleList(map(Residual, WIDTHS[:-1]))
        self.head = Convolution(WIDTHS[0], 4, 3, gain=0.05)

    def forward(self, planes: Tensor) -> Tensor:
        levels = [self.encoders[0](self.stem(planes))]
        for down, encoder in zip(self.downs, self.encoders[1:], strict=True):
            levels.append(encoder(down(levels[-1])))
        maps = levels.pop()
        for up, decoder in zip(reversed(self.ups), reversed(self.decoders), strict=True):
            fine = levels.pop()
            maps = decoder(fine + _cut(functional.interpolate(up(maps), scale_factor=2.0, mode="nearest"), fine))
        return 0.5 + 0.25 * _cut(functional.pixel_shuffle(self.head(maps).float(), 2), planes)


class GridNetwork(nn.Module):  # type: ignore[misc]
    """From root histograms (count, 256, 8, 8) to grey levels of 0 to 1, with 16x16 pixels for each cell."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Convolution(BINS + 2 * CELLS, 160, 1)
        self.body = nn.Sequential(
            *(Residual(160) for _ in range(4)),
            *(Convolution(160, 4 * 64, 1), nn.PixelShuffle(2), Residual(64), Residual(64)),
            *(Convolution(64, 4 * 32, 1), nn.PixelShuffle(2), Residual(32)),
        )
        self.head = Convolution(32, 16, 3, gain=0.05)
        # A plane for each row and each column tells a cell which part of a face it usually holds.
        rows = torch.eye(CELLS)[:, :, None].expand(-1, -1, CELLS)
        self.register_buffer("places", 2 * torch.cat([rows, rows.mT])[None], persistent=False)

    def forward(self, grids: Tensor) -> Tensor:
        maps = torch.cat([grids - 0.5, self.places.expand(grids.shape[0], -1, -1, -1)], dim=1)
        maps = self.body(self.stem(maps.contiguous(memory_format=torch.channels_last)))
        return 0.5 + 0.25 * functional.pixel_shuffle(self.head(maps).float(), 4)


ARCHITECTURES: dict[str, type[nn.Module]] = {"codes": UNet, "histograms": GridNetwork}


def _cut(maps: Tensor, like: Tensor) -> Tensor:
    """Doubling an odd size that was halved gives a row or column too many."""
    return maps[..., : like.shape[2], : like.shape[3]]
