"""A decoder of `transformers`, in the form that our search takes."""

from typing import Any, NamedTuple

from torch import Tensor, nn
from transformers import DynamicCache, EncoderDecoderCache

from timt_baselines.networks.dropout import Dropout
from timt_baselines.networks.sequences import Decoder, Memory


class _Cache(NamedTuple):
    memory: Memory
    """A row for each hypothesis."""
    keys_and_values: Any


class Bart(Decoder):
    def __init__(self, body: Any, dropout: float) -> None:
        super().__init__()
        self.body, self.dropout = body, Dropout(dropout)
        config = body.config
        self.width: int = config.d_model
        self.memory_width: int = getattr(config, "cross_attention_hidden_size", 0) or self.width
        self.scale: float = self.width**0.5 if config.scale_embedding else 1.0
        """Of its tokens' embeddings."""
        # Where the library's own dropout would be. Ours can grow during a run, and is faster.
        for layer in body.layers:
            layer.fc2 = _Dropped(layer.fc2, dropout)
            for attention in (layer.self_attn, layer.encoder_attn):
                attention.out_proj = _Dropped(attention.out_proj, dropout)

    def forward(self, inputs: Tensor, memory: Memory) -> Tensor:
        return self._run(inputs, memory, None)

    def start(self, memory: Memory) -> _Cache:
        return _Cache(memory, EncoderDecoderCache(DynamicCache(), DynamicCache()))

    def step(self, inputs: Tensor, cache: _Cache) -> tuple[Tensor, _Cache]:
        return self._run(inputs[:, None], *cache)[:, 0], cache

    def chosen(self, cache: _Cache, sentences: Tensor | None, hypotheses: Tensor) -> _Cache:
        memory, both = cache
        both.self_attention_cache.reorder_cache(hypotheses)
        if sentences is None and len(hypotheses) == len(memory.states):
            return cache  # each row is still of the same sentence
        both.cross_attention_cache.reorder_cache(hypotheses)
        return _Cache(memory.rows(hypotheses), both)

    def _run(self, inputs: Tensor, memory: Memory, cache: Any) -> Tensor:
        # By position, since the cache's keyword differs between versions.
        found = self.body(
            None, None, *memory, cache, self.dropout(inputs), use_cache=cache is not None
        )
        states: Tensor = found.last_hidden_state
        return states


class _Dropped(nn.Module):
    """A linear layer and dropout. Its weights keep their names."""

    def __init__(self, linear: nn.Linear, dropout: float) -> None:
        super().__init__()
        self.weight, self.bias, self.dropout = linear.weight, linear.bias, Dropout(dropout)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.dropout.forward(nn.functional.linear(inputs, self.weight, self.bias))
