"""The BiLSTM encoder, and the LSTM decoder with additive attention."""

import torch
from torch import Tensor, nn
from torch.nn.utils import rnn

from timt_baselines.networks.dropout import Dropout
from timt_baselines.networks.sequences import Cache, Decoder, Memory


class BiLstm(nn.Module):
    """Each direction has half of `width`."""

    def __init__(self, inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.lstm = nn.LSTM(inputs, width // 2, layers, batch_first=True, bidirectional=True)

    def forward(self, inputs: Memory) -> Memory:
        states = self.dropout(inputs.states)
        if inputs.real is None:
            return Memory(self.lstm(states)[0])
        packed = rnn.pack_padded_sequence(states, inputs.real.sum(1).cpu(), True, False)
        states, _ = rnn.pad_packed_sequence(self.lstm(packed)[0], True, 0, states.shape[1])
        return Memory(states, inputs.real)


class LstmDecoder(Decoder):
    """One cell. It attends from its last state, and is fed what it found with the last token."""

    def __init__(self, width: int, memory_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.key, self.query = nn.Linear(memory_width, width, bias=False), nn.Linear(width, width)
        self.energy = nn.Linear(width, 1, bias=False)
        self.cell = nn.LSTMCell(memory_width + width, width)
        self.out = nn.Sequential(nn.Linear(memory_width + width, width), nn.LayerNorm(width))

    def forward(self, inputs: Tensor, memory: Memory) -> Tensor:
        cache, found = self.start(memory), []
        for each in self.dropout(inputs).unbind(1):
            features, cache = self._advance(each, cache)
            found.append(features)
        states: Tensor = self.out(self.dropout(torch.stack(found, dim=1)))
        return states

    def start(self, memory: Memory) -> Cache:
        keys = self.key(memory.states)
        penalty = torch.zeros_like(keys[..., 0]) if memory.real is None else memory.real.log()
        return Cache([memory.states.to(keys.dtype), keys, penalty], [])

    def step(self, inputs: Tensor, cache: Cache) -> tuple[Tensor, Cache]:
        features, cache = self._advance(inputs, cache)
        return self.out(features), cache

    def _advance(self, inputs: Tensor, cache: Cache) -> tuple[Tensor, Cache]:
        memory, keys, penalty = cache.by_sentence
        hidden, cell = cache.by_hypothesis or [torch.zeros_like(inputs)] * 2
        queries = self.query(hidden).view(len(keys), -1, 1, keys.shape[2])
        energies = self.energy(torch.tanh(keys[:, None] + queries))[..., 0] + penalty[:, None]
        context = (energies.softmax(2) @ memory).flatten(0, 1)
        hidden, cell = self.cell(torch.cat([context, inputs], dim=1), (hidden, cell))
        return torch.cat([context, hidden], dim=1), Cache(cache.by_sentence, [hidden, cell])
