"""Batches with a picture of each sentence as one line."""

from collections.abc import Sequence

import numpy as np
import torch

from timt_baselines.data.batches import Batch, Batches, Draw
from timt_baselines.data.material import Material
from timt_baselines.data.pictures import fiducials, fitted
from timt_baselines.data.stored import Shown, drawing_afresh
from timt_baselines.model import Model
from timt_baselines.vocabulary import padded
from timt_data.render.line import LineRenderer
from timt_data.render.recipe import as_recipe, load_recipe


class LineBatches(Batches):
    def _prepare(self, model: Model, material: Material) -> None:
        config = model.config
        if not material.folder or "image_image" in config.loss.contrasts:
            drawn = "font" in material.recipe  # imported pictures have no recipe
            self._renderer = LineRenderer(
                as_recipe(material.recipe) if drawn else load_recipe("lines"),
                seed=self._seed,
                fonts=config.data.fonts,
                backgrounds=config.data.backgrounds,
            )

    def _pictured(self, batch: Batch, draw: Draw) -> Batch:
        config, (epoch, rows, sources, _) = self._config, draw
        again = sources[: self._positives(rows)] if "image_image" in config.loss.contrasts else []
        if self._stored:
            lines = [Shown.of_row(self._stored.row(row)) for row in rows]
        else:
            lines = self._rendered(sources, 2 * epoch)
        lines += self._rendered(again, 2 * epoch + 1) if again else []
        return batch._replace(
            images=torch.from_numpy(np.stack([fitted(x.pixels, config.image) for x in lines])),
            fiducials=torch.from_numpy(np.stack(list(map(fiducials, lines)))),
            letters=padded(list(map(self._alphabet.letters, [*sources, *again]))),
        )

    def _rendered(self, sources: Sequence[str], view: int) -> list[Shown]:
        with drawing_afresh("loss.image_image=0"):
            pictures = self._renderer.render_many(sources, self._lang, view=view)
            return list(map(Shown.of_picture, pictures))
