"""What encoders hand to decoders, and what every decoder offers the search."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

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
    """What our own decoders keep between steps."""

    by_sentence: list[Tensor]
    """Each (sentences, ...): from the memory, shared by a sentence's hypotheses."""
    by_hypothesis: list[Tensor]
    """Each (sentences × beam, ...)."""


class Decoder(nn.Module, ABC):
    @abstractmethod
    def forward(self, inputs: Tensor, memory: Memory) -> Tensor:
        """(batch, tokens, width) to the same: each state has seen the inputs up to its own."""

    @abstractmethod
    def start(self, memory: Memory) -> Any:
        """A cache: a `Cache`, unless `chosen` is overridden."""

    @abstractmethod
    def step(self, inputs: Tensor, cache: Any) -> tuple[Tensor, Any]:
        """(hypotheses, width) to the same: the last state of `forward`, at the cost of one."""

    def chosen(self, cache: Any, sentences: Tensor | None, hypotheses: Tensor) -> Any:
        """The cache of those that go on. `sentences` is None if all do."""
        return Cache(
            [t if sentences is None else t.index_select(0, sentences) for t in cache.by_sentence],
            [each.index_select(0, hypotheses) for each in cache.by_hypothesis],
        )
