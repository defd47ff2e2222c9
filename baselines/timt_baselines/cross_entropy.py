"""The output layer's loss in one pass over the logits, which are a step's largest tensor."""

from typing import Any

import torch
from torch import Tensor

from timt_baselines.vocabulary import PAD


class _Surprise(torch.autograd.Function):
    """The weighted sum of -log softmax(states · tableᵀ) at the targets."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, table: Tensor, targets: Tensor, weights: Tensor
    ) -> Tensor:
        logits = states @ table.T
        with torch.autocast(states.device.type, enabled=False):
            odds = logits.softmax(1)
        rows = torch.arange(len(targets), device=targets.device)
        right = odds[rows, targets].float()
        odds[rows, targets] = (right - 1).to(odds.dtype)  # now the gradient of the logits
        ctx.save_for_backward(odds, states, table, weights)
        return -(right.clamp(min=1e-30).log() * weights).sum()

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor, Tensor, None, None]:
        slopes, states, table, weights = ctx.saved_tensors
        scale = (weights * outer[0])[:, None]
        of_states = (slopes @ table.to(slopes.dtype)) * scale
        return of_states, slopes.T @ (states * scale).to(slopes.dtype), None, None


def cross_entropy(states: Tensor, table: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """PyTorch's `cross_entropy` of states · tableᵀ, as a mean over the targets that are not PAD."""
    states, targets = states.flatten(0, -2), targets.flatten()
    if states.is_cpu:  # on a GPU, waiting for the count costs more than the padding does
        real = (targets != PAD).nonzero()[:, 0]
        states, targets = states.index_select(0, real), targets[real]
    weights = (targets != PAD) / (targets != PAD).sum()
    surprise: Tensor = _Surprise.apply(states, table, targets, weights)  # type: ignore[no-untyped-call]
    # Smoothing moves some weight from the target's logit to the mean logit. Neither needs them all.
    margins = (states * (torch.embedding(table, targets) - table.mean(0))).sum(1)
    return surprise + smoothing * (margins * weights).sum()
