"""What encoders hand to decoders, and what every decoder offers the search."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn


class Memory(NamedTuple):
    states: Tensor
    """(batch, positions, width)"""
    real: Tensor | None = None
    """(batch, positions): False at padding. Images have none."""

    def rows(self, which: slice | Tensor) -> "Memory":
        return Memory(self.states[which], None if self.real is None else self.real[which])

    def pooled(self) -> Tensor:
        """(batch, width): the mean over real positions (equation 4)."""
        if self.real is None:
            return self.states.float().mean(1)
        real = self.real[..., None]
        return (self.states.float() * real).sum(1) / real.sum(1)


class Cache(NamedTuple):
    """What a decoder keeps between steps."""

    by_sentence: list[Tensor]
    """Each (sentences, ...): from the memory, shared by a sentence's hypotheses."""
    by_hypothesis: list[Tensor]
    """Each (sentences × beam, ...)."""


class Decoder(nn.Module, ABC):
    @abstractmethod
    def forward(self, inputs: Tensor, memory: Memory) -> Tensor:
        """(batch, tokens, width) to the same: each state has seen the inputs up to its own."""

    @abstractmethod
    def start(self, memory: Memory) -> Cache: ...

    @abstractmethod
    def step(self, inputs: Tensor, cache: Cache) -> tuple[Tensor, Cache]:
        """(hypotheses, width) to the same: the last state of `forward`, at the cost of one."""
