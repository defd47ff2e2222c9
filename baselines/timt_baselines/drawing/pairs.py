"""The page pairs of the train split, stored or drawn afresh."""

import numpy as np

from timt_baselines.config import Data
from timt_baselines.data.material import Material
from timt_baselines.data.stored import Shown, drawing_afresh, stored_rows
from timt_baselines.pages.pictures import roomy
from timt_data.render.page import PageRenderer

SIDES = "source", "target"


class PagePairs:
    def __init__(self, material: Material, data: Data, seed: int) -> None:
        self._texts, self._pair, self._stored = material.texts, str(material.pair), None
        self.blocks = material.rows
        """For `Order`."""
        if material.folder:
            self._stored = stored_rows(material.folder, SIDES)
            self.blocks = np.searchsorted(self._stored.starts, material.rows, side="right")
        else:
            self._renderer = PageRenderer(
                roomy(material.recipe), seed=seed, fonts=data.fonts, backgrounds=data.backgrounds
            )

    def __call__(self, row: int, view: int = 0) -> list[Shown]:
        """The source's page and the target's."""
        if self._stored:
            stored = self._stored.row(row)
            return [Shown.of_row(stored, side) for side in SIDES]
        (source,), (target,) = self._texts.take([row])
        with drawing_afresh("data.images=stored"):
            pages = self._renderer.render(source, target, self._pair, view=view)
        return list(map(Shown.of_picture, pages))
