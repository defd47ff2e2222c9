"""A network with its vocabulary and description: what is saved, loaded and asked to predict."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np
import torch

from timt_baselines import tags
from timt_baselines.config import Config, Search
from timt_baselines.data.pictures import fitted
from timt_baselines.description import Description
from timt_baselines.length_batches import by_length
from timt_baselines.networks.network import LineNetwork
from timt_baselines.networks.sequences import Memory
from timt_baselines.networks.translator import Translator
from timt_baselines.punctuation import full_width
from timt_baselines.search import beam_search, best_path
from timt_baselines.trainee import Trainee
from timt_baselines.vocabulary import Vocabulary
from timt_data.arrays import Pixels
from timt_data.batches import batches
from timt_data.languages import LanguagePair, language, parse_pair

BATCH = 64

Output = dict[str, str]
"""A `translation`, a `transcript`, or both."""


class Model(Trainee[Description], ABC):
    """`alphabet` has the source's characters, for the losses that teach reading."""

    network: Translator

    def __init__(self, description: Description, vocabulary: Vocabulary, alphabet: Vocabulary):
        self.description, self.vocabulary, self.alphabet = description, vocabulary, alphabet
        self.network = self._network()

    @abstractmethod
    def _network(self) -> Translator: ...

    @abstractmethod
    def read(self, images: Iterable[Pixels], search: Search | None = None) -> list[Output]:
        """From pictures in RGB or grey."""

    @abstractmethod
    def image_memory(self, images: Sequence[Pixels]) -> Memory: ...

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [self.vocabulary, self.alphabet]

    @property
    def config(self) -> Config:
        return self.description.config

    @property
    def pair(self) -> LanguagePair:
        return parse_pair(self.description.pair)

    @property
    def transcribes(self) -> bool:
        config = self.config
        by_ctc = config.sees_lines and bool(config.loss.reading)
        return by_ctc or (config.sees and config.decoder.output != "translation")

    def translate(self, texts: Sequence[str], search: Search | None = None) -> list[str]:
        """Through the text path. Blank text gives blank text."""
        self.network.eval()

        def translated(batch: list[str]) -> list[str]:
            return [each["translation"] for each in self._searched(self.text_memory(batch), search)]

        return by_length(texts, translated, BATCH)

    @torch.no_grad()
    def text_memory(self, texts: Sequence[str]) -> Memory:
        tokens = self.vocabulary.sentences(map(self.description.rules.normalised, texts))
        return self.network.encode_text(tokens.to(self.device))

    def decoded(
        self, memory: Memory, search: Search | None = None, cached: bool = True
    ) -> list[list[int]]:
        search, longest = search or self.config.search, self.description.longest
        in_turn = tags.ids(self.config.decoder.output, self.vocabulary)
        return beam_search(self.network, memory, search, longest, in_turn, cached)

    def _searched(self, memory: Memory, search: Search | None) -> list[Output]:
        output = self.config.decoder.output
        return [
            {
                field: self._text(field, ids, self.vocabulary)
                for field, ids in tags.fields(tokens, output, self.vocabulary).items()
            }
            for tokens in self.decoded(memory, search)
        ]

    def _text(self, field: str, ids: list[int], vocabulary: Vocabulary) -> str:
        text, lang = vocabulary.decode(ids), self.pair.sides[field == "translation"]
        narrowed = self.description.rules.half_width and language(lang).base == "zh"
        return full_width(text) if narrowed else text


class LineModel(Model):
    """It reads pictures of one line each, or text alone."""

    network: LineNetwork

    def _network(self) -> LineNetwork:
        sizes = len(self.vocabulary), len(self.alphabet), self.description.slots
        return LineNetwork(self.config, *sizes)

    @torch.no_grad()
    def read(self, images: Iterable[Pixels], search: Search | None = None) -> list[Output]:
        self.network.eval()
        config, outputs = self.config, []
        for batch in batches((fitted(image, config.image) for image in images), BATCH):
            frames, found = self._frames(batch), [Output() for _ in batch]
            decodes = config.decoder.kind != "ctc"
            if config.loss.reading and (config.translates or not decodes):
                paths = best_path(self.network.reader(frames))
                found = [{"transcript": self._text("transcript", p, self.alphabet)} for p in paths]
            if decodes:
                written = self._searched(self.network.encode_frames(frames), search)
                found = [read | more for read, more in zip(found, written, strict=True)]
            outputs += found
        return outputs

    @torch.no_grad()
    def image_memory(self, images: Sequence[Pixels]) -> Memory:
        frames = self._frames([fitted(image, self.config.image) for image in images])
        return self.network.encode_frames(frames)

    def _frames(self, fitted_images: Sequence[Pixels]) -> torch.Tensor:
        pixels = torch.from_numpy(np.stack(fitted_images)).to(self.device)
        return self.network.eye.forward(pixels).frames
