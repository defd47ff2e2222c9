"""Each step's batch of text, as a function of the step."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from timt_baselines import tags
from timt_baselines.data.material import Material
from timt_baselines.data.order import Order
from timt_baselines.data.steps import Steps
from timt_baselines.data.stored import stored_rows
from timt_baselines.data.texts import Texts
from timt_baselines.model import Model
from timt_baselines.vocabulary import EOS, padded
from timt_data.labels import text_hash

_DROPPED = 0.15
"""The share of a sentence's pieces that `word_dropout` leaves out."""


class Batch(NamedTuple):
    """Positives belong to the first sentences, and stand after all the others."""

    sentences: Tensor
    """A number for each source, so that equal ones are not each other's negatives."""
    targets: Tensor
    """(batch, tokens), closed by EOS: the decoder's output."""
    sources: Tensor | None = None
    """(batch + paraphrases, tokens)"""
    images: Tensor | None = None
    """(batch + second views, height, width, colors)"""
    fiducials: Tensor | None = None
    letters: Tensor | None = None
    """For each image, its label in the reader's alphabet."""
    extra_sources: Tensor | None = None
    extra_targets: Tensor | None = None
    places: Tensor | None = None
    """(images, letters, 2): where each stands on its page, from 0 to 1; NaN if nowhere."""
    page_targets: Tensor | None = None
    """The decoder's output for the first pages."""


class Draw(NamedTuple):
    epoch: int
    rows: list[int]
    sources: list[str]
    random: np.random.Generator


class Batches(Steps[Batch]):
    def __init__(
        self,
        model: Model,
        material: Material,
        extra: Texts | None,
        paraphrases: Texts | None,
        part: tuple[int, int] = (0, 1),
    ) -> None:
        self._config = config = model.config
        self._vocabulary, self._alphabet = model.vocabulary, model.alphabet
        self._texts, self._extra, self._paraphrases = material.texts, extra, paraphrases
        self._lang, self._seed = material.pair.source, model.description.origin.seed
        rows, blocks, self._stored = material.rows, material.rows, None
        if config.sees and material.folder:
            self._stored = stored_rows(material.folder, ["source"])
            blocks = np.searchsorted(self._stored.starts, rows, side="right")
        super().__init__(self._ordered(material.texts, rows, blocks), part)
        if extra:
            self._extra_order = self._ordered(extra, np.arange(len(extra)), np.arange(len(extra)))
            self._check_shared(self._extra_order)
        if config.sees:
            self._prepare(model, material)

    @abstractmethod
    def _prepare(self, model: Model, material: Material) -> None:
        """For `_pictured`."""

    def _ordered(self, texts: Texts, rows: np.ndarray, blocks: np.ndarray) -> Order:
        lengths = np.zeros(len(texts), int)
        for side in (texts.sources, texts.targets):
            lengths += [
                n for part in side.chunks for n in self._vocabulary.lengths(part.to_pylist())
            ]
        return Order(rows, blocks, lengths[rows], self._config.train.batch, self._seed)

    def batch(self, step: int) -> Batch:
        config, (epoch, rows, random) = self._config, self._drawn(step)
        sources, targets = self._texts.take(rows)
        hashes = [text_hash(s or t) >> 1 for s, t in zip(sources, targets, strict=True)]
        batch = Batch(torch.tensor(hashes), self._written(sources, targets))
        if config.embeds_sources:
            tokens = list(map(self._vocabulary.encode, sources))
            if "text_text" in config.loss.contrasts:
                positives = self._positives(rows)
                tokens += self._paraphrased(rows[:positives], tokens[:positives], random)
            batch = batch._replace(sources=padded([[*each, EOS] for each in tokens]))
        if self._extra:
            more = self._extra.take(self._extra_order(step)[1][self._part])
            batch = batch._replace(
                extra_sources=self._vocabulary.sentences(more[0]),
                extra_targets=self._written(*more),
            )
        return self._pictured(batch, Draw(epoch, rows, sources, random)) if config.sees else batch

    @abstractmethod
    def _pictured(self, batch: Batch, draw: Draw) -> Batch: ...

    def _positives(self, rows: Sequence[int]) -> int:
        return max(1, round(self._config.loss.positives * len(rows)))

    def _written(self, sources: Sequence[str], targets: Sequence[str]) -> Tensor:
        output = self._config.decoder.output
        pairs = zip(sources, targets, strict=True)
        return padded([[*tags.written(*pair, output, self._vocabulary), EOS] for pair in pairs])

    def _paraphrased(
        self, rows: Sequence[int], tokens: Sequence[list[int]], random: np.random.Generator
    ) -> list[list[int]]:
        if self._paraphrases:
            return list(map(self._vocabulary.encode, self._paraphrases.take(rows)[0]))
        return [[token for token in each if random.random() > _DROPPED] for each in tokens]
