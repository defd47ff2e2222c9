"""A network with its vocabulary and description: what is saved, loaded and asked to predict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field

from timt_baselines.config import Config, Search
from timt_baselines.data.pictures import fitted
from timt_baselines.length_batches import by_length
from timt_baselines.networks.network import Network
from timt_baselines.networks.sequences import Memory
from timt_baselines.punctuation import full_width
from timt_baselines.search import beam_search, best_path
from timt_baselines.vocabulary import Vocabulary
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.config import Section
from timt_data.corpus.rules import TextRules
from timt_data.languages import LanguagePair, language, parse_pair

FORMAT_VERSION = 1
BATCH = 64

Output = dict[str, str]
"""A `translation`, a `transcript`, or both."""


class Origin(Section):
    """What a run was asked for."""

    model: str
    preset: str
    seed: int
    task: str | None
    data: str
    """In words, for a submission's card."""
    constrained: bool
    digest: str
    """Of all the text and pictures that it learns from."""
    command: str


class Outcome(Section):
    steps: int
    minutes: float
    hardware: str
    samples_per_second: float
    waiting: float
    """The share of the steps' time that went to waiting for batches."""
    metric: str
    score: float
    """On validation, with a beam of 1."""
    weights: str
    """Which checkpoint was best."""


class Description(Section):
    format: Literal["timt-model"] = "timt-model"
    format_version: int = FORMAT_VERSION
    origin: Origin
    pair: str
    config: Config
    rules: TextRules
    """How the text that it learnt from was normalised."""
    slots: Annotated[int, Field(ge=1, le=1024)]
    longest: Annotated[int, Field(ge=1, le=8192)]
    """The most tokens that it writes."""
    outcome: Outcome | None = None


@dataclass
class Model:
    description: Description
    vocabulary: Vocabulary
    alphabet: Vocabulary
    """The source's characters, for the reader."""

    def __post_init__(self) -> None:
        sizes = len(self.vocabulary), len(self.alphabet), self.description.slots
        self.network = Network(self.config, *sizes)

    @property
    def config(self) -> Config:
        return self.description.config

    @property
    def pair(self) -> LanguagePair:
        return parse_pair(self.description.pair)

    @property
    def transcribes(self) -> bool:
        return self.config.sees and bool(self.config.loss.reading or not self.config.translates)

    @property
    def parameters(self) -> int:
        return sum(each.numel() for each in self.network.parameters())

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @torch.no_grad()
    def read(self, images: Iterable[Pixels], search: Search | None = None) -> list[Output]:
        """From pictures of one line each, RGB or grey."""
        self.network.eval()
        config, outputs = self.config, []
        for batch in batches((fitted(image, config.image) for image in images), BATCH):
            frames, found = self.frames(batch), {}
            decodes = config.decoder.kind != "ctc"
            if config.loss.reading and (config.translates or not decodes):
                paths = best_path(self.network.reader(frames))
                found["transcript"] = self._texts(paths, self.alphabet, self.pair.source)
            if decodes:
                memory = self.network.encode_frames(frames)
                found[config.decoder.output] = self._searched(memory, search)
            outputs += [
                dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)
            ]
        return outputs

    def translate(self, texts: Sequence[str], search: Search | None = None) -> list[str]:
        """Through the text path. Blank text gives blank text."""
        self.network.eval()
        return by_length(
            texts, lambda batch: self._searched(self.text_memory(batch), search), BATCH
        )

    @torch.no_grad()
    def frames(self, fitted_images: Sequence[Pixels]) -> torch.Tensor:
        pixels = torch.from_numpy(np.stack(fitted_images)).to(self.device)
        return self.network.eye.forward(pixels).frames

    @torch.no_grad()
    def text_memory(self, texts: Sequence[str]) -> Memory:
        tokens = self.vocabulary.sentences(map(self.description.rules.normalised, texts))
        return self.network.encode_text(tokens.to(self.device))

    def _searched(self, memory: Memory, search: Search | None) -> list[str]:
        found = beam_search(
            self.network, memory, search or self.config.search, self.description.longest
        )
        return self._texts(found, self.vocabulary, self.pair.sides[self.config.translates])

    def _texts(self, found: list[list[int]], vocabulary: Vocabulary, lang: str) -> list[str]:
        texts = map(vocabulary.decode, found)
        narrowed = self.description.rules.half_width and language(lang).base == "zh"
        return list(map(full_width, texts) if narrowed else texts)
