"""Leaving out the blank cells of a grid."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from timt_baselines.networks.sequences import Memory


class Packing(NamedTuple):
    order: Tensor
    """(batch, positions): each row's kept cells by number, and then others as padding."""
    real: Tensor

    @classmethod
    def of(cls, kept: Tensor) -> Self:
        """`kept` is (batch, ...)."""
        kept = kept.flatten(1)
        counts = kept.sum(1, keepdim=True)
        order = (~kept).byte().argsort(dim=1, stable=True)[:, : max(1, int(counts.max()))]
        return cls(order, torch.arange(order.shape[1], device=order.device) < counts)

    def _flat(self, cells: int) -> Tensor:
        rows = torch.arange(len(self.order), device=self.order.device)
        return (self.order + cells * rows[:, None]).flatten()

    def packed(self, grid: Tensor) -> Memory:
        """From (batch, ..., width)."""
        cells = grid.flatten(1, -2)
        chosen = cells.flatten(0, 1).index_select(0, self._flat(cells.shape[1]))
        return Memory(chosen.view(*self.order.shape, -1), self.real)

    def spread(self, states: Tensor, rows: int, columns: int) -> Tensor:
        """Back to (batch, rows, columns, width), with zeros for the rest."""
        empty = states.new_zeros(len(states) * rows * columns, states.shape[2])
        kept = (states * self.real[..., None]).flatten(0, 1)
        filled = empty.index_copy(0, self._flat(rows * columns), kept)
        return filled.view(len(states), rows, columns, -1)
