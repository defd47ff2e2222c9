"""The generator's network (UMTIT's section 3.3.2): from a text's units to a page's codes.

With a pointer, the decoder also keeps track of the unit that each patch shows. It is given the
units around that one, and what it wrote and showed in the row above.
"""

from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.description import GeneratorDescription
from timt_baselines.networks.sequences import Memory
from timt_baselines.networks.transformer import TransformerDecoder, TransformerEncoder
from timt_baselines.networks.translator import Embedding
from timt_baselines.vocabulary import BOS, EOS, PAD

FIRST_CODE = EOS + 1
"""The token of code 0."""
_BEHIND, _AHEAD, _UNIT_WIDTH = 5, 14, 32
"""The units around a pointer. Those ahead tell whether the next word fits the line."""
_REACH = 64
_AS_ABOVE = 2 * _REACH + 1
"""A pointer moves by up to `_REACH` units either way, or to where it was in the row above."""


class _Pointer(nn.Module):
    def __init__(self, units: int, width: int) -> None:
        super().__init__()
        self.embedding = Embedding(units, _UNIT_WIDTH)
        self.around = nn.Linear((_BEHIND + 1 + _AHEAD) * _UNIT_WIDTH, 2 * width)
        self.above, self.head = nn.Linear(width, width), nn.Linear(width, _AS_ABOVE + 1)

    def windows(self, units: Tensor) -> Tensor:
        """(batch, units, 2 × width): for a patch that shows the unit, and for the one below."""
        padded = functional.pad(units, (_BEHIND, _AHEAD), value=PAD)
        around = self.embedding(padded.unfold(1, _BEHIND + 1 + _AHEAD, 1))
        windows: Tensor = self.around(around.flatten(2))
        return windows


class Painter(nn.Module):
    def __init__(self, description: GeneratorDescription, units: int) -> None:
        super().__init__()
        config, (self.rows, self.columns) = description.config, description.grid
        self.trim, width, dropout = description.trim, config.decoder.width, config.train.dropout
        self.unit_embedding = Embedding(units, config.encoder.width)
        self.encoder = TransformerEncoder(config.encoder, dropout)
        self.embedding = Embedding(FIRST_CODE + description.codes, width)
        self.row_embedding = Embedding(self.rows + 1, width)
        self.column_embedding = Embedding(self.columns, width)
        self.decoder = TransformerDecoder(config.decoder, config.encoder.width, dropout)
        self.pointer = _Pointer(units, width) if config.pointer else None

    @torch.no_grad()
    def take_codebook(self, codebook: Tensor) -> None:
        """To start with, codes that look alike get embeddings that are alike."""
        table = self.embedding.weight[FIRST_CODE:]
        turn = nn.init.orthogonal_(torch.empty(codebook.shape[1], table.shape[1]))
        table.mul_(0.5).add_(codebook @ turn)

    def read(self, units: Tensor) -> tuple[Memory, Tensor | None]:
        memory = self.encoder(Memory(self.unit_embedding(units), units != PAD))
        return memory, self.pointer.windows(units) if self.pointer else None

    def inputs(
        self, tokens: Tensor, pointers: Tensor, windows: Tensor | None, start: int, stop: int
    ) -> Tensor:
        """The decoder's, for those patches. Each has only earlier `tokens`, and its own pointer."""
        places = torch.arange(start, stop, device=tokens.device)
        terms = [
            self.embedding(_earlier(tokens, places, 1, BOS)),
            self.row_embedding(places // self.columns),
            self.column_embedding(places % self.columns),
        ]
        if self.pointer and windows is not None:
            above = self.embedding(_earlier(tokens, places, self.columns, BOS))
            own, over = windows.flatten(0, 1).chunk(2, dim=1)
            firsts = windows.shape[1] * torch.arange(len(tokens), device=tokens.device)[:, None]
            terms += [
                self.pointer.above(above),
                torch.embedding(own, firsts + pointers[:, start:stop]),
                torch.embedding(over, firsts + _earlier(pointers, places, self.columns, 0)),
            ]
        total: Tensor = reduce(torch.add, terms)
        return total

    def moves(self, pointers: Tensor) -> Tensor:
        """(batch, patches - 1): the classes that `pointer.head` is to give, for the next patch."""
        places = torch.arange(1, pointers.shape[1], device=pointers.device)
        as_above = pointers[:, 1:] == _earlier(pointers, places, self.columns, -1)
        return torch.where(as_above, _AS_ABOVE, pointers.diff().clamp(-_REACH, _REACH) + _REACH)

    @torch.no_grad()
    def generate(self, units: Tensor, cached: bool = True) -> Tensor:
        """(texts, rows, columns): the likeliest code at each step. After EOS, patches are blank.

        Without the cache, each step decodes all before it: that is for tests and timings.
        """
        (memory, windows), patches = self.read(units), self.rows * self.columns
        cache, last = self.decoder.start(memory), (units != PAD).sum(1) - 1
        tokens = units.new_full((len(units), patches), EOS)
        pointers, pages = units.new_zeros(len(units), patches + 1), torch.empty_like(tokens)
        going = torch.arange(len(units), device=units.device)
        for place in range(patches):
            inputs = self.inputs(tokens, pointers, windows, place if cached else 0, place + 1)
            if cached:
                states, cache = self.decoder.step(inputs[:, 0], cache)
            else:
                states = self.decoder(inputs, memory.rows(going))[:, -1]
            may_end = self.trim and place % self.columns == 0
            first = EOS if may_end else FIRST_CODE
            tokens[:, place] = first + (states @ self.embedding.weight[first:].T).argmax(1)
            if self.pointer:
                pointers[:, place + 1] = self._moved(states, pointers, place).minimum(last[going])
            if may_end and bool((ended := tokens[:, place] == EOS).any()):
                pages[going[ended]], staying = tokens[ended], (~ended).nonzero()[:, 0]
                going, tokens, pointers = going[staying], tokens[staying], pointers[staying]
                windows = None if windows is None else windows[staying]
                cache = self.decoder.chosen(cache, staying, staying)
                if not len(going):
                    break
        pages[going] = tokens
        return (pages - FIRST_CODE).clamp(min=0).view(-1, self.rows, self.columns)

    def _moved(self, states: Tensor, pointers: Tensor, place: int) -> Tensor:
        assert self.pointer
        move, above = self.pointer.head(states).argmax(1), max(0, place + 1 - self.columns)
        onward = (pointers[:, place] + move - _REACH).clamp(min=0)
        return torch.where(move == _AS_ABOVE, pointers[:, above], onward)


def _earlier(values: Tensor, places: Tensor, by: int, before: int) -> Tensor:
    return values[:, (places - by).clamp(min=0)].masked_fill(places < by, before)
