"""Each step's batch, as a function of the step."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from timt_baselines.data.material import Material, Texts
from timt_baselines.data.order import Order
from timt_baselines.data.pictures import Line, fitted
from timt_baselines.model import Model
from timt_baselines.vocabulary import EOS, padded
from timt_data.dataset.read import RowGroups
from timt_data.effects.encode import decode
from timt_data.errors import TimtError, UndrawableError
from timt_data.labels import text_hash
from timt_data.render.line import LineRenderer
from timt_data.render.recipe import as_recipe, load_recipe

_DROPPED = 0.15
"""The share of a sentence's pieces that `word_dropout` leaves out."""
_KEPT_GROUPS = 100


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

    def to(self, device: torch.device) -> "Batch":
        moved = (None if each is None else each.to(device, non_blocking=True) for each in self)
        return Batch._make(moved)


class Batches(torch.utils.data.Dataset[Batch | TimtError]):
    """`part` is (rank, processes): each process takes its share of every batch."""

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
        self._part = slice(part[0], None, part[1])
        rows, blocks, self._stored = material.rows, material.rows, None
        if config.sees and material.folder:
            columns = ["source_image", "source_words", "style.font_size"]
            self._stored = RowGroups(material.folder, "train", columns, _KEPT_GROUPS)
            blocks = np.searchsorted(self._stored.starts, rows, side="right")
        if config.sees and (not material.folder or "image_image" in config.loss.contrasts):
            drawn = "font" in material.recipe  # imported pictures have no recipe
            self._renderer = LineRenderer(
                as_recipe(material.recipe) if drawn else load_recipe("lines"),
                seed=self._seed,
                fonts=config.data.fonts,
                backgrounds=config.data.backgrounds,
            )
        self._order = self._ordered(material.texts, rows, blocks)
        if extra:
            self._extra_order = self._ordered(extra, np.arange(len(extra)), np.arange(len(extra)))
        if min(len(rows), len(extra or rows), config.train.batch) < part[1]:
            raise TimtError(f"A batch has too few sentences for {part[1]} processes.")

    def _ordered(self, texts: Texts, rows: np.ndarray, blocks: np.ndarray) -> Order:
        lengths = np.zeros(len(texts), int)
        for side in (texts.sources, texts.targets):
            lengths += [
                n for part in side.chunks for n in self._vocabulary.lengths(part.to_pylist())
            ]
        return Order(rows, blocks, lengths[rows], self._config.train.batch, self._seed)

    def epochs(self, step: int) -> float:
        """Passes over the train split before that step."""
        return step / self._order.steps

    def __getitem__(self, step: int) -> Batch | TimtError:
        """An error is returned, since a loader would wrap a raised one in its traceback."""
        try:
            return self.batch(step)
        except TimtError as error:
            return error

    def batch(self, step: int) -> Batch:
        config, encoded = self._config, self._vocabulary.sentences
        epoch, rows = self._order(step)
        random = np.random.default_rng([self._seed, step])
        rows = random.permutation(rows)[self._part].tolist()
        sources, targets = self._texts.take(rows)
        hashes = [text_hash(s or t) >> 1 for s, t in zip(sources, targets, strict=True)]
        batch = Batch(torch.tensor(hashes), encoded(targets if config.translates else sources))
        positives = max(1, round(config.loss.positives * len(rows)))
        if config.embeds_sources:
            tokens = list(map(self._vocabulary.encode, sources))
            if "text_text" in config.loss.contrasts:
                tokens += self._paraphrased(rows[:positives], tokens[:positives], random)
            batch = batch._replace(sources=padded([[*each, EOS] for each in tokens]))
        if self._extra:
            more = self._extra.take(self._extra_order(step)[1][self._part])
            batch = batch._replace(extra_sources=encoded(more[0]), extra_targets=encoded(more[1]))
        if config.sees:
            again = sources[:positives] if "image_image" in config.loss.contrasts else []
            first = self._read(rows) if self._stored else self._drawn(sources, 2 * epoch)
            lines = [*first, *(self._drawn(again, 2 * epoch + 1) if again else ())]
            batch = batch._replace(
                images=torch.from_numpy(np.stack([fitted(x.pixels, config.image) for x in lines])),
                fiducials=torch.from_numpy(np.stack([line.fiducials() for line in lines])),
                letters=padded(list(map(self._alphabet.letters, [*sources, *again]))),
            )
        return batch

    def _paraphrased(
        self, rows: Sequence[int], tokens: Sequence[list[int]], random: np.random.Generator
    ) -> list[list[int]]:
        if self._paraphrases:
            return list(map(self._vocabulary.encode, self._paraphrases.take(rows)[0]))
        return [[token for token in each if random.random() > _DROPPED] for each in tokens]

    def _drawn(self, sources: Sequence[str], view: int) -> Iterator[Line]:
        try:
            for picture in self._renderer.render_many(sources, self._lang, view=view):
                yield Line(picture.array, picture.word_columns.quads, picture.style["font_size"])
        except UndrawableError as error:
            raise TimtError(
                f"A sentence of train cannot be drawn afresh ({error}). Name the dataset's fonts "
                "with --set data.fonts=PATH, or use its pictures alone: --set loss.image_image=0."
            ) from None

    def _read(self, rows: Sequence[int]) -> Iterator[Line]:
        assert self._stored
        for row in map(self._stored.row, rows):
            pixels = decode(row["source_image"]["bytes"])
            if words := row["source_words"]:
                quads = np.array([word["quad"] for word in words])
                yield Line(pixels, quads, row["style"]["font_size"])
            else:
                yield Line(pixels)
