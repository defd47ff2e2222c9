"""What the trainer and a run's folder need of any model."""

from typing import Generic, TypeVar

import torch
from torch import nn

from timt_baselines.description import Described
from timt_baselines.vocabulary import Vocabulary

D = TypeVar("D", bound=Described)


class Trainee(Generic[D]):
    description: D
    network: nn.Module

    @property
    def vocabularies(self) -> list[Vocabulary]:
        """Those that it is built with, after its description."""
        return []

    @property
    def parameters(self) -> int:
        return sum(each.numel() for each in self.network.parameters() if each.requires_grad)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def begin(self) -> None:
        """Called before the first step of a run, but not when one resumes."""
