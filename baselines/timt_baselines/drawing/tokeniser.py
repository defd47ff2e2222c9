"""A trained tokeniser: pages to codes, and codes to pages."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from timt_baselines import checkpoint
from timt_baselines.data.pictures import stretched
from timt_baselines.description import TokeniserDescription
from timt_baselines.drawing.vqgan import VitVqgan
from timt_baselines.trainee import Trainee
from timt_data.arrays import Pixels

FOLDER = "tokeniser"


class PageTokeniser(Trainee[TokeniserDescription]):
    network: VitVqgan

    def __init__(self, description: TokeniserDescription) -> None:
        self.description = description
        self.network = VitVqgan(description.config, description.grid, description.color)

    @property
    def codebook(self) -> Tensor:
        return self.network.codebook

    @torch.no_grad()
    def encode(self, pages: Sequence[Pixels]) -> Tensor:
        """(pages, rows, columns)"""
        return self.network.eval().codes(fitted_pages(pages, self.description).to(self.device))

    @torch.no_grad()
    def decode(self, codes: Tensor) -> list[Pixels]:
        """At the size of the pages that it learnt from, in RGB or grey."""
        drawn = self.network.eval().pixels(codes.to(self.device)).contiguous().cpu().numpy()
        size, color = self.description.page, self.description.color
        pages = [stretched(page if color else page[..., 0], *size, color) for page in drawn]
        return pages if color else [page[..., 0] for page in pages]

    def reconstruct(self, pages: Sequence[Pixels]) -> tuple[list[Pixels], Tensor]:
        codes = self.encode(pages)
        return self.decode(codes), codes


def fitted_pages(pages: Sequence[Pixels], description: TokeniserDescription) -> Tensor:
    height, width = (side * description.config.patch for side in description.grid)
    return torch.from_numpy(
        np.stack([stretched(page, height, width, description.color) for page in pages])
    )


def untrained_tokeniser(folder: Path) -> PageTokeniser:
    return PageTokeniser(checkpoint.read_description(folder, TokeniserDescription))


def load_tokeniser(run: Path) -> PageTokeniser:
    return checkpoint.with_weights(untrained_tokeniser, run / FOLDER)
