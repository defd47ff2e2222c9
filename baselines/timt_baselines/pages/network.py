"""A Swin encoder and a BART decoder (UMTIT's section 3.1), and what may stand between them."""

import torch
from torch import Tensor, nn

from timt_baselines import tags
from timt_baselines.config import Config
from timt_baselines.description import PageFacts
from timt_baselines.networks.sequences import Memory
from timt_baselines.networks.translator import Translator
from timt_baselines.pages.bart import Bart
from timt_baselines.pages.eye import PageEye
from timt_baselines.pages.grouping import Grouping
from timt_baselines.pages.library import decoder_body
from timt_baselines.vocabulary import PAD, Vocabulary
from timt_data.errors import TimtError

_STRIPS_TO_THE_EM = 4
"""Strips lie side by side in a cell, and each can be read as one letter."""


class PageNetwork(Translator):
    decoder: Bart

    def __init__(
        self, config: Config, facts: PageFacts, vocabulary: Vocabulary, alphabet: Vocabulary
    ) -> None:
        super().__init__()
        assert config.page
        self.eye = PageEye(config.page, facts.eye)
        self.decoder = Bart(decoder_body(config.decoder, facts.decoder), config.train.dropout)
        seen, width = self.eye.width, self.decoder.memory_width
        if config.encoder.kind != "none" and width % config.encoder.heads:
            raise TimtError(f"encoder.heads has to divide the decoder's width, {width}.")
        tokens = tags.token_count(config.decoder.output, vocabulary)
        self.add_encoder(config, tokens, width, self.decoder.width)
        self.embedding.scale = self.decoder.scale
        self.projection: nn.Module = nn.Identity() if seen == width else nn.Linear(seen, width)
        self.grouping = Grouping(vocabulary, alphabet) if config.page.grouped else None
        if self.grouping:  # at first a page is to the decoder just what its text is
            self.projection = nn.Sequential(nn.Linear(seen, width), nn.LayerNorm(width))
            nn.init.zeros_(self.projection.get_parameter("1.weight"))
        if config.has_reader:
            self.strips = max(1, round(_STRIPS_TO_THE_EM * self.eye.stride / facts.em))
            self.reader = nn.ModuleDict({"head": nn.Linear(seen, self.strips * len(alphabet))})

    def letters(self, cells: Memory) -> Memory:
        """CTC logits, for each strip."""
        assert cells.real is not None
        return Memory(self._strips(cells.states), cells.real.repeat_interleave(self.strips, 1))

    def letters_at(self, grid: Tensor, places: Tensor) -> Tensor:
        """(pages, places, letters): the same logits at each x and y, which are counted in cells."""
        _, rows, columns, _ = grid.shape
        x = (places[..., 0] * self.strips).long().clamp(0, columns * self.strips - 1)
        strips = places[..., 1].long().clamp(0, rows - 1) * columns * self.strips + x
        logits = self._strips(grid.flatten(1, 2))
        return logits.gather(1, strips[..., None].expand(-1, -1, logits.shape[2]))

    def _strips(self, cells: Tensor) -> Tensor:
        logits: Tensor = self.reader["head"](cells)
        return logits.view(len(cells), cells.shape[1] * self.strips, -1)

    def encode(self, cells: Memory) -> Memory:
        if self.grouping:
            inputs = self._grouped(cells)
        else:
            inputs = Memory(self.projection(cells.states), cells.real)
        memory: Memory = self.encoder(inputs)
        return memory

    def _grouped(self, cells: Memory) -> Memory:
        """A position for each piece that is read: its embedding, plus the mean of its cells."""
        assert self.grouping
        with torch.no_grad():
            pieces, strips = self.grouping(self.letters(cells))
        shares = torch.unflatten(strips, 2, (-1, self.strips)).sum(3)
        return Memory(self.sources(pieces) + self.projection(shares @ cells.states), pieces != PAD)
