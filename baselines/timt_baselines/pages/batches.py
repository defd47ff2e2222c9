"""Batches in which some sentences are pages, followed by pages of random words."""

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from timt_baselines import tags
from timt_baselines.config import Page
from timt_baselines.data.batches import Batch, Batches, Draw
from timt_baselines.data.material import Material
from timt_baselines.data.stored import Shown, drawing_afresh
from timt_baselines.model import Model
from timt_baselines.pages.letters import letter_places, letter_widths
from timt_baselines.pages.model import PageModel
from timt_baselines.pages.pictures import roomy
from timt_baselines.vocabulary import padded
from timt_data.errors import UndrawableError
from timt_data.render.page import PageRenderer
from timt_data.render.renderer import as_text

_SAMPLED = 100_000
"""Sentences whose words serve for invented pages."""


def pictured_count(page: Page, sentences: int) -> int:
    return max(1, round(page.pictured * sentences))


class PageBatches(Batches):
    def _prepare(self, model: Model, material: Material) -> None:
        assert isinstance(model, PageModel) and model.config.page
        self._page, self._fit, data = model.config.page, model.fit, model.config.data
        if self._page.invented or not material.folder:
            self._renderer = PageRenderer(
                roomy(material.recipe),
                seed=self._seed,
                fonts=data.fonts,
                backgrounds=data.backgrounds,
            )
        sampled = material.rows[:: len(material.rows) // _SAMPLED + 1].tolist()
        self._words = sorted({w for text in material.texts.take(sampled)[0] for w in text.split()})
        self._widths = letter_widths(self._page_of(row, 0) for row in material.rows.tolist())

    def _pictured(self, batch: Batch, draw: Draw) -> Batch:
        epoch, rows, sources, random = draw
        count = pictured_count(self._page, len(rows))
        texts = sources[:count]
        pages = [self._page_of(row, epoch) for row in rows[:count]]
        for other in random.choice(len(sources), round(self._page.invented * len(rows))):
            texts.append(self._invented(sources[other], random))
            pages.append(self._rendered(texts[-1], epoch))
        pixels = np.stack([self._fit(page.pixels) for page in pages])
        output = self._config.decoder.output
        copies = [tags.transcribed(text, output, self._vocabulary) for text in texts[count:]]
        targets = padded([*batch.targets[:count].tolist(), *filter(None, copies)])
        batch = batch._replace(images=torch.from_numpy(pixels), page_targets=targets)
        if self._config.has_reader:
            places = [
                torch.from_numpy(letter_places(*each, self._widths))
                for each in zip(texts, pages, strict=True)
            ]
            batch = batch._replace(
                letters=padded(list(map(self._alphabet.letters, texts))),
                places=self._fit.places(pad_sequence(places, True, torch.nan)),
            )
        return batch

    def _page_of(self, row: int, epoch: int) -> Shown:
        if self._stored:
            return Shown.of_row(self._stored.row(row))
        return self._rendered(self._texts.take([row])[0][0], epoch)

    def _invented(self, like: str, random: np.random.Generator) -> str:
        """Rare words are as likely as common ones, and none can be guessed from the others."""
        chosen = random.integers(len(self._words), size=len(like) // 2 + 1)
        text = " ".join(self._words[index] for index in chosen)[: len(like)]
        try:
            return as_text(text, self._lang).string
        except UndrawableError:  # it starts with a mark, or has nothing to see
            return like

    def _rendered(self, text: str, epoch: int) -> Shown:
        with drawing_afresh("page.invented=0"):
            sample = [as_text(text, self._lang)], f"{text}-{epoch}"
            return Shown.of_picture(self._renderer.pictures([sample])[0][0])
