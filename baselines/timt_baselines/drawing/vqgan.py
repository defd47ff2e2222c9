"""ViT-VQGAN (UMTIT's section 3.3.1): from a page to a grid of codes, and back."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from timt_baselines.config import Tokeniser
from timt_baselines.drawing.quantiser import Quantised, Quantiser
from timt_baselines.networks.packing import Packing
from timt_baselines.networks.transformer import EncoderLayer, sinusoids
from timt_baselines.pages.pictures import PAPER


class Encoded(NamedTuple):
    patches: Tensor
    """(pages, positions, values) of ink, from 0 for white to 1."""
    packing: Packing
    quantised: Quantised
    """Of the real positions alone."""


class _Vit(nn.Module):
    def __init__(self, config: Tokeniser) -> None:
        super().__init__()
        dropout = config.train.dropout
        self.layers = nn.ModuleList(EncoderLayer(config, dropout) for _ in range(config.layers))
        self.norm = nn.LayerNorm(config.width)

    def forward(self, inputs: Tensor, packing: Packing, columns: int) -> Tensor:
        places = torch.stack([packing.order // columns, packing.order % columns], dim=2)
        states = inputs + sinusoids(places, inputs.shape[2] // 2).flatten(2) / 4
        visible = packing.real | ~packing.real[:, :1]  # a blank page sees its padding
        for layer in self.layers:
            states = layer(states, visible[:, None, None])
        normed: Tensor = self.norm(states)
        return normed


def _discriminator(colors: int) -> nn.Sequential:
    """Judges each piece of 46×46 pixels."""
    widths = colors, 32, 64, 128
    layers = [(nn.Conv2d(a, b, 4, 2, 1), nn.LeakyReLU(0.2)) for a, b in pairwise(widths)]
    return nn.Sequential(*(each for pair in layers for each in pair), nn.Conv2d(128, 1, 4, 1, 2))


class VitVqgan(nn.Module):
    """With `trim`, code 0 is a blank patch, and the quantiser has the others."""

    def __init__(self, config: Tokeniser, grid: tuple[int, int], color: bool) -> None:
        super().__init__()
        self.patch, self.trim, (self.rows, self.columns) = config.patch, config.trim, grid
        colors, width, reach = 3 if color else 1, config.width, int(config.neighbours)
        values = colors * config.patch**2
        self.to_states, self.encoder = nn.Linear(values, width), _Vit(config)
        self.to_code = nn.Linear(width, config.code_width, bias=False)
        self.quantiser = Quantiser(config.codes - config.trim, config.code_width)
        self.from_codes = nn.Conv2d(config.code_width, width, 2 * reach + 1, padding=reach)
        self.decoder = _Vit(config)
        self.to_patch = nn.Sequential(
            nn.Linear(width, config.feed_forward), nn.ReLU(), nn.Linear(config.feed_forward, values)
        )
        if config.adversarial:
            self.discriminator = _discriminator(colors)

    @property
    def codebook(self) -> Tensor:
        """(codes, width). That of a blank patch is zero."""
        return nn.functional.pad(self.quantiser.codebook, (0, 0, int(self.trim), 0))

    def encode(self, pixels: Tensor) -> Encoded:
        """From uint8 of (pages, height, width, colors)."""
        shape = len(pixels), self.rows, self.patch, self.columns, -1
        grid = pixels.reshape(shape).transpose(2, 3).flatten(3)
        packing = Packing.of((grid.amin(3) < PAPER) | (not self.trim))
        patches = 1 - packing.packed(grid).states / 255
        states = self.encoder(self.to_states(2 * patches), packing, self.columns)
        return Encoded(patches, packing, self.quantiser(self.to_code(states)[packing.real]))

    def decode(self, vectors: Tensor, packing: Packing) -> Tensor:
        """From the vectors of the real positions to patches, as `Encoded` has them."""
        padded = vectors.new_zeros(*packing.real.shape, vectors.shape[1])
        rows = int(packing.order.max()) // self.columns + 1
        grid = packing.spread(padded.index_put((packing.real,), vectors), rows, self.columns)
        inputs = self.from_codes(grid.permute(0, 3, 1, 2) * vectors.shape[1] ** 0.5)
        states = self.decoder(packing.packed(inputs.permute(0, 2, 3, 1))[0], packing, self.columns)
        patches: Tensor = self.to_patch(states)
        return patches

    def image(self, patches: Tensor, packing: Packing) -> Tensor:
        """(pages, colors, height, width) of ink."""
        grid = packing.spread(patches.float(), self.rows, self.columns)
        split = torch.unflatten(grid, 3, (self.patch, self.patch, -1))
        return split.permute(0, 5, 1, 3, 2, 4).flatten(4, 5).flatten(2, 3)

    def codes(self, pixels: Tensor) -> Tensor:
        """(pages, rows, columns)"""
        _, packing, quantised = self.encode(pixels)
        found = torch.zeros_like(packing.order).masked_scatter(
            packing.real, quantised.codes + self.trim
        )
        return packing.spread(found[..., None], self.rows, self.columns)[..., 0]

    def pixels(self, codes: Tensor) -> Tensor:
        """The inverse of `codes`."""
        kept = (codes > 0) | (not self.trim)
        packing = Packing.of(kept)
        ink = self.image(self.decode(self.codebook[codes[kept]], packing), packing)
        return (255 * (1 - ink)).round().clamp(0, 255).byte().permute(0, 2, 3, 1)
