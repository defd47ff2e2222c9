"""The optimisers, and their state as plain tensors."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from timt_baselines.config import Training

_QUINTIC = 3.4445, -4.7750, 2.0315
"""Muon's coefficients (Jordan et al., 2024)."""
_OUTER = re.compile(r"embed|position|\bhead\b")
"""In the names of tables and of output layers."""


def orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns) with singular values near 1, by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = _QUINTIC
    x: Tensor = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """PyTorch's, with steps as large as Adam's. This one also takes convolutions, works on all
    matrices of one shape at once, and needs no bfloat16."""

    def __init__(self, weights: Iterable[Tensor], decay: float, dtype: torch.dtype) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,), by_shape = self.param_groups, defaultdict(list)
        for weight in (each for each in group["params"] if each.grad is not None):
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
            momentum = self.state[weight]["momentum"].lerp_(weight.grad, 0.05)
            ahead = weight.grad.lerp_(momentum, 0.95).to(self._dtype).flatten(1)
            by_shape[ahead.shape].append((weight, ahead))
        for shape, members in by_shape.items():
            updates = orthogonalised(torch.stack([ahead for _, ahead in members])).float()
            for (weight, _), update in zip(members, updates, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.view(weight.shape), alpha=-0.2 * group["lr"] * max(shape) ** 0.5)


class Optimisers:
    """Adam for everything, or Muon for the hidden matrices and Adam for the rest."""

    def __init__(self, network: nn.Module, train: Training, bfloat16: bool) -> None:
        matrices, tables, vectors = (list[Tensor]() for _ in range(3))
        for name, weight in network.named_parameters():
            outer = _OUTER.search(name) or len(weight) < 8
            hidden = train.optimizer == "muon" and not outer
            (vectors if weight.ndim < 2 else matrices if hidden else tables).append(weight)
        groups: list[dict[str, Any]] = [{"params": tables}, {"params": vectors, "weight_decay": 0}]
        self._all: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, 0, (0.9, 0.98), weight_decay=train.weight_decay, fused=True)
        ]
        if matrices:
            dtype = torch.bfloat16 if bfloat16 else torch.float32
            self._all.append(Muon(matrices, train.weight_decay, dtype))

    def step(self, rate: float) -> None:
        for optimiser in self._all:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": value
            for number, optimiser in enumerate(self._all)
            for index, state in optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        for number, optimiser in enumerate(self._all):
            weights = [each for group in optimiser.param_groups for each in group["params"]]
            states: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, value in tensors.items():
                owner, index, name = key.split(".")
                if int(owner) == number:
                    # Fused Adam needs a weight and its moments to have the same strides.
                    laid_out = (
                        torch.empty_like(weights[int(index)]).copy_(value) if value.ndim else value
                    )
                    states[int(index)][name] = laid_out
            optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
