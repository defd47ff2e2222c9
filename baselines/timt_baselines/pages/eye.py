"""From pages to their cells, row by row."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.config import Page
from timt_baselines.description import Pretrained
from timt_baselines.networks.packing import Packing
from timt_baselines.networks.sequences import Memory
from timt_baselines.pages.library import eye_body, stride_of
from timt_baselines.pages.pictures import PAPER


class Seen(NamedTuple):
    grid: Tensor
    """(pages, rows, columns, width), down to the lowest ink."""
    cells: Memory
    """Those that are kept, row by row: the order of reading, where lines are level."""


class _Context(nn.Module):
    """Lets a cell see its word, which Swin's windows may cut."""

    def __init__(self, width: int, size: tuple[int, int]) -> None:
        super().__init__()
        self.norm, self.back = nn.LayerNorm(width), nn.Linear(width, width, bias=False)
        self.around = nn.Conv2d(width, width, size, padding=(size[0] // 2, size[1] // 2))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, grid: Tensor) -> Tensor:
        around = self.around(self.norm(grid).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return grid.add(self.back(around.relu()))


class PageEye(nn.Module):
    def __init__(self, page: Page, pretrained: Pretrained | None) -> None:
        super().__init__()
        self.body = eye_body(page, pretrained)
        self.swin: bool = self.body.config.model_type == "swin"
        self.trim = page.trim and self.swin
        self.stride, self.width = stride_of(self.body), int(self.body.config.hidden_size)
        self.context = nn.Sequential(
            *(_Context(self.width, (1, 5) if layer else (3, 3)) for layer in range(page.context))
        )
        # From scratch, paper is 0 and ink is -2.
        mean, deviation = (pretrained.mean, pretrained.deviation) if pretrained else ([1], [0.5])
        self.mean = nn.Buffer(255.0 * torch.tensor(mean), persistent=False)
        self.deviation = nn.Buffer(255.0 * torch.tensor(deviation), persistent=False)

    def forward(self, pixels: Tensor) -> Seen:
        """From uint8 of (pages, height, width, colors). No page's cells depend on another's."""
        if self.trim:
            inked = _inked(pixels, self.stride)
            grid = self._trimmed(pixels, inked)
            kept = inked[:, : grid.shape[1]]
        else:
            grid = self._grid(pixels)
            kept = torch.ones_like(grid[..., 0], dtype=torch.bool)
        return Seen(grid, Packing.of(kept).packed(grid))

    def _trimmed(self, pixels: Tensor, inked: Tensor) -> Tensor:
        """Pages whose ink ends in the same row of cells go through together, down to that row."""
        heights = (inked.any(2) * torch.arange(1, inked.shape[1] + 1, device=inked.device)).amax(1)
        tallest, grids = int(heights.max()), []
        for height in sorted(set(heights.tolist())):
            grid = self._grid(pixels[heights == height, : height * self.stride])
            grids.append(functional.pad(grid, (0, 0, 0, 0, 0, tallest - height)))
        return torch.cat(grids).index_select(0, heights.argsort(stable=True).argsort())

    def _grid(self, pixels: Tensor) -> Tensor:
        images = ((pixels - self.mean) / self.deviation).permute(0, 3, 1, 2)
        if self.swin:
            # Left to itself, Swin narrows its window for good once it meets a low picture.
            patches, size = self.body.embeddings(images)
            found = self.body.encoder(patches, size, always_partition=True).last_hidden_state
            cells = self.body.layernorm(found).unflatten(1, (pixels.shape[1] // self.stride, -1))
        else:  # one row, which starts with ViT's class token
            cells = self.body(images).last_hidden_state[:, None]
        grid: Tensor = self.context(cells)
        return grid


def _inked(pixels: Tensor, stride: int) -> Tensor:
    """(pages, rows, columns). A blank page keeps its first cell."""
    pages, height, width, _ = pixels.shape
    cells = pixels.reshape(pages, height // stride, stride, width // stride, -1)
    inked = cells.amin(2).amin(3) < PAPER
    inked[:, 0, 0] |= ~inked.any((1, 2))
    return inked
