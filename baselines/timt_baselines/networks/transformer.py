"""A pre-norm transformer whose decoder keeps its keys and values."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.config import Stack
from timt_baselines.networks.dropout import Dropout
from timt_baselines.networks.sequences import Cache, Decoder, Memory


def sinusoids(places: Tensor, width: int) -> Tensor:
    """(...) to (..., width)."""
    rates = 10_000 ** -(torch.arange(0, width, 2, device=places.device) / width)
    angles = places[..., None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def _placed(inputs: Tensor, start: int = 0) -> Tensor:
    """With the sinusoids of their positions added."""
    _, length, width = inputs.shape
    return inputs + sinusoids(torch.arange(start, start + length, device=inputs.device), width)


def _heads(projected: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
    """(batch, length, parts × width) to `parts` of (batch, heads, length, width / heads)."""
    return torch.unflatten(projected, 2, (parts, heads, -1)).permute(2, 0, 3, 1, 4).unbind()


def _attended(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, causal: bool = False
) -> Tensor:
    if not (queries.is_cpu and queries.dtype == torch.bfloat16):
        fused = functional.scaled_dot_product_attention
        return fused(queries, keys, values, mask, is_causal=causal).transpose(1, 2).flatten(2)
    # In bfloat16 on a CPU, the fused kernel's backward pass is several times slower than this.
    _, _, length, width = queries.shape
    mask = torch.ones(length, length, dtype=torch.bool).tril() if causal else mask
    scores: Tensor = queries @ keys.mT * width**-0.5
    scores = scores if mask is None else scores + mask.to(scores.dtype).log()
    return (scores.softmax(3) @ values).transpose(1, 2).flatten(2)


def _key_mask(memory: Memory) -> Tensor | None:
    return None if memory.real is None else memory.real[:, None, None]


def _normed(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, outputs, bias=False))


def _back(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), Dropout(dropout))


class EncoderLayer(nn.Module):
    def __init__(self, stack: Stack, dropout: float) -> None:
        super().__init__()
        self.heads, width = stack.heads, stack.width
        self.self_in, self.self_out = _normed(width, 3 * width), _back(width, width, dropout)
        self.feed_forward = nn.Sequential(
            _normed(width, stack.feed_forward), nn.ReLU(), _back(stack.feed_forward, width, dropout)
        )

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        queries, keys, values = _heads(self.self_in(states), 3, self.heads)
        mixed: Tensor = states + self.self_out(_attended(queries, keys, values, mask))
        return mixed.add(self.feed_forward(mixed))


class DecoderLayer(nn.Module):
    def __init__(self, stack: Stack, memory_width: int, dropout: float) -> None:
        super().__init__()
        self.heads, width = stack.heads, stack.width
        self.self_in, self.self_out = _normed(width, 3 * width), _back(width, width, dropout)
        self.cross_in, self.cross_out = _normed(width, width), _back(width, width, dropout)
        self.memory_in = nn.Linear(memory_width, 2 * width, bias=False)
        self.feed_forward = nn.Sequential(
            _normed(width, stack.feed_forward), nn.ReLU(), _back(stack.feed_forward, width, dropout)
        )

    def forward(
        self, states: Tensor, memory: Tensor, mask: Tensor | None, past: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """`memory` is from `memory_in`. `past`, and the second result, are this layer's own keys
        and values: (hypotheses, tokens, 2 × width)."""
        width = states.shape[2]
        query, own = self.self_in(states).split([width, 2 * width], dim=2)
        own = own if past is None else torch.cat([past, own], dim=1)
        (queries,), (keys, values) = _heads(query, 1, self.heads), _heads(own, 2, self.heads)
        states = states + self.self_out(_attended(queries, keys, values, None, past is None))
        # A sentence's hypotheses query its memory as one sequence, so the memory is never copied.
        (queries,) = _heads(self.cross_in(states).view(len(memory), -1, width), 1, self.heads)
        keys, values = _heads(memory, 2, self.heads)
        states = states + self.cross_out(_attended(queries, keys, values, mask)).view_as(states)
        return states + self.feed_forward(states), own


class TransformerEncoder(nn.Module):
    def __init__(self, stack: Stack, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(EncoderLayer(stack, dropout) for _ in range(stack.layers))
        self.norm = nn.LayerNorm(stack.width)

    def forward(self, inputs: Memory) -> Memory:
        states, mask = self.dropout(_placed(inputs.states)), _key_mask(inputs)
        for layer in self.layers:
            states = layer(states, mask)
        return Memory(self.norm(states), inputs.real)


class TransformerDecoder(Decoder):
    def __init__(self, stack: Stack, memory_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            DecoderLayer(stack, memory_width, dropout) for _ in range(stack.layers)
        )
        self.norm = nn.LayerNorm(stack.width)

    def forward(self, inputs: Tensor, memory: Memory) -> Tensor:
        return self._run(inputs, self.start(memory))[0]

    def start(self, memory: Memory) -> Cache:
        mask = _key_mask(memory)
        projected = [layer.get_submodule("memory_in")(memory.states) for layer in self.layers]
        return Cache(projected if mask is None else [*projected, mask], [])

    def step(self, inputs: Tensor, cache: Cache) -> tuple[Tensor, Cache]:
        states, cache = self._run(inputs[:, None], cache)
        return states[:, 0], cache

    def _run(self, inputs: Tensor, cache: Cache) -> tuple[Tensor, Cache]:
        memories, pasts = cache
        mask = memories[-1] if len(memories) > len(self.layers) else None
        states, kept = self.dropout(_placed(inputs, pasts[0].shape[1] if pasts else 0)), []
        for index, layer in enumerate(self.layers):
            states, own = layer(states, memories[index], mask, pasts[index] if pasts else None)
            kept.append(own)
        return self.norm(states), Cache(memories, kept)
