"""Straightening a line: a localiser places fiducial points, and a thin-plate spline follows them.

Coordinates run from -1 to 1 between a picture's edges.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.networks.convolution import convolution

COLUMNS = 10
OVERSAMPLING = 4
"""A line fills little of its picture, so `band` takes one so many times as high as it gives."""


def edge_fiducials() -> Tensor:
    """(20, 2): x and y along the top edge, then along the bottom. They change nothing."""
    rows = torch.cartesian_prod(torch.tensor([-1.0, 1.0]), torch.linspace(-1, 1, COLUMNS))
    return rows.flip(1)


def _centres(count: int) -> Tensor:
    return (2 * torch.arange(count) + 1) / count - 1


class ThinPlateSpline(nn.Module):
    basis: Tensor

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.size = height, width
        fixed = edge_fiducials().double()
        pixels = torch.cartesian_prod(_centres(height), _centres(width)).flip(1).double()

        def lifted(points: Tensor) -> Tensor:
            r = (points[:, None] - fixed).norm(dim=2)
            return torch.cat([torch.xlogy(r**2, r), torch.ones_like(r[:, :1]), points], dim=1)

        count, at_fixed = len(fixed), lifted(fixed)
        system = torch.cat([at_fixed, functional.pad(at_fixed[:, count:].T, (0, 3))])
        basis = lifted(pixels) @ system.inverse()[:, :count]
        self.register_buffer("basis", basis.float(), persistent=False)

    def forward(self, images: Tensor, fiducials: Tensor) -> Tensor:
        """(batch, channels, height, width), sampled so that the fiducials land on the edges."""
        # In bfloat16, a grid cannot tell neighbouring pixels apart.
        with torch.autocast(images.device.type, enabled=False):
            grid = (fiducials.float().mT.contiguous() @ self.basis.T).mT.view(-1, *self.size, 2)
            return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


class PointLocaliser(nn.Module):
    """The paper's: each point is free, and all are learnt through the spline."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *(convolution(channels, 64), nn.MaxPool2d(2)),
            *(convolution(64, 128), nn.MaxPool2d(2)),
            *(convolution(128, 256), nn.MaxPool2d(2)),
            *(convolution(256, 512), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
            *(nn.Linear(512, 256), nn.ReLU()),
        )
        self.points = nn.Linear(256, 4 * COLUMNS)
        with torch.no_grad():
            self.points.weight.zero_()
            self.points.bias.copy_(edge_fiducials().flatten())

    def forward(self, images: Tensor) -> Tensor:
        features = self.features(images)
        with torch.autocast(images.device.type, enabled=False):
            points: Tensor = self.points(features.float())
        return points.view(len(images), -1, 2)


class BandLocaliser(nn.Module):
    """Finds the straight band that the text lies in, from a heat map of each column."""

    edges: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(channels, 16, 4, 4, 0),
            convolution(16, 16, 3, (1, 2)),
            convolution(16, 32, 3, 2),
            convolution(32, 32, (3, 5), (1, 2), (1, 2)),
        )
        self.maps = nn.Conv2d(32, 2, 3, padding=1, bias=False)
        nn.init.zeros_(self.maps.weight)
        self.register_buffer("edges", edge_fiducials(), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        heat, log_height = self.maps(self.features(images)).float().unbind(1)
        rows, columns = (_centres(count).to(heat.device) for count in heat.shape[1:])
        shares = heat.softmax(dim=1)
        middles = (shares * rows[:, None]).sum(1)
        slope = (middles * columns).sum(1, keepdim=True) / columns.square().sum().clamp(min=1e-6)
        half_height = (shares * log_height).sum(1).mean(1, keepdim=True).exp()
        x, side = self.edges.T
        y = middles.mean(1, keepdim=True) + slope * x + half_height * side
        return torch.stack([x.expand_as(y), y], dim=2)
