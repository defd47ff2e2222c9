"""A model that reads whole pages."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from timt_baselines.config import Search
from timt_baselines.data.pictures import stretched
from timt_baselines.description import PageFacts
from timt_baselines.model import BATCH, Model, Output
from timt_baselines.networks.sequences import Memory
from timt_baselines.pages.network import PageNetwork
from timt_baselines.pages.pictures import PAPER, fitted_page
from timt_baselines.pages.pretrained import load_pretrained
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.media import as_grey

_BATCH_PARAMETERS = 1_500_000_000
"""A batch's pages times the model's parameters: large ones keep gigabytes for a few pages."""


class Fit(NamedTuple):
    """Brings a page, and places on it, to what the network takes."""

    facts: PageFacts
    color: bool
    stretches: bool
    """As TrOCR expects, whatever the picture's shape."""

    def __call__(self, pixels: Pixels) -> Pixels:
        turned = np.ascontiguousarray(pixels[:, ::-1]) if self.facts.mirrored else pixels
        if self.stretches:
            return stretched(turned, self.facts.height, self.facts.width, self.color)
        return fitted_page(turned, self.facts, self.color)

    def places(self, places: torch.Tensor) -> torch.Tensor:
        return (torch.tensor([1, 0]) - places).abs() if self.facts.mirrored else places


class PageModel(Model):
    network: PageNetwork

    @property
    def facts(self) -> PageFacts:
        assert self.description.page
        return self.description.page

    @property
    def fit(self) -> Fit:
        eye = self.network.eye
        return Fit(self.facts, eye.body.config.num_channels == 3, not eye.swin)

    def _network(self) -> PageNetwork:
        return PageNetwork(self.config, self.facts, self.vocabulary, self.alphabet)

    def begin(self) -> None:
        load_pretrained(self.network, self.config)

    @torch.no_grad()
    def read(self, images: Iterable[Pixels], search: Search | None = None) -> list[Output]:
        """A blank page gives blank text, where a decoder would make up a sentence."""
        self.network.eval()
        outputs, size = [], max(1, min(BATCH, _BATCH_PARAMETERS // self.parameters))
        fitted = ((self.fit(image), np.ptp(as_grey(image)) <= 255 - PAPER) for image in images)
        for batch in batches(fitted, size):
            found = self._searched(self._memory([page for page, _ in batch]), search)
            for (_, blank), output in zip(batch, found, strict=True):
                outputs.append(dict.fromkeys(output, "") if blank else output)
        return outputs

    @torch.no_grad()
    def image_memory(self, images: Sequence[Pixels]) -> Memory:
        return self._memory([self.fit(image) for image in images])

    def _memory(self, fitted: Sequence[Pixels]) -> Memory:
        pixels = torch.from_numpy(np.stack(fitted)).to(self.device)
        return self.network.encode(self.network.eye(pixels).cells)
