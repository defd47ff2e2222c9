"""Replacing vectors by the nearest of a codebook, by cosine."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_MEMORY = 0.98
"""What is left of a code's past after each step that uses it."""
_PATIENCE = 200
"""Steps that a code may go unused."""


class Quantised(NamedTuple):
    vectors: Tensor
    """The codes' own, but their gradient goes straight through to the input."""
    codes: Tensor
    commitment: Tensor


class Quantiser(nn.Module):
    """In training, each code follows the mean of its vectors, and idle codes move to the vectors
    that are served worst. So the codebook is a buffer, and no loss trains it."""

    def __init__(self, codes: int, width: int) -> None:
        super().__init__()
        self.sums = nn.Buffer(functional.normalize(torch.randn(codes, width)))
        self.idle = nn.Buffer(torch.full((codes,), _PATIENCE))

    @property
    def codebook(self) -> Tensor:
        """(codes, width), of unit length."""
        return functional.normalize(self.sums)

    def forward(self, vectors: Tensor) -> Quantised:
        """From (vectors, width)."""
        with torch.autocast(vectors.device.type, enabled=False):
            unit, codebook = functional.normalize(vectors.float()), self.codebook
            cosines, codes = (unit.detach() @ codebook.T).max(1)
        if self.training:
            self._follow(unit.detach(), codes, cosines)
        nearest = codebook[codes]
        commitment = (unit - nearest).square().sum() / max(1, unit.numel())
        return Quantised(unit + (nearest - unit).detach(), codes, commitment)

    def _follow(self, unit: Tensor, codes: Tensor, cosines: Tensor) -> None:
        used = torch.zeros_like(self.idle, dtype=torch.bool).index_fill_(0, codes, True)
        self.sums.mul_(torch.where(used, _MEMORY, 1)[:, None]).index_add_(0, codes, unit)
        self.idle.add_(1).masked_fill_(used, 0)
        moved = (self.idle > _PATIENCE).nonzero()[: len(unit) // 16, 0]
        self.sums[moved] = unit[cosines.topk(len(moved), largest=False).indices]
        self.idle[moved] = 0
