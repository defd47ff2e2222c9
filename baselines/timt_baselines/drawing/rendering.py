"""The obvious rival to generating a page: drawing it with the renderer."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from timt_baselines.pages.pictures import roomy
from timt_data.arrays import Pixels
from timt_data.errors import UndrawableError
from timt_data.render.page import PageRenderer
from timt_data.render.renderer import as_text

_log = logging.getLogger(__name__)


class Rendering:
    def __init__(self, recipe: Mapping[str, Any], lang: str) -> None:
        self._renderer, self._lang = PageRenderer(roomy(recipe)), lang

    def draw(self, texts: Sequence[str]) -> list[Pixels]:
        """Text that is blank, or cannot be drawn, gives a blank page."""
        return list(map(self._page, texts))

    def _page(self, text: str) -> Pixels:
        try:
            return self._renderer.pictures([([as_text(text, self._lang)], text)])[0][0].array
        except UndrawableError as error:
            if text:
                _log.info("A page stays blank, since %r cannot be drawn (%s).", text[:40], error)
            page = self._renderer.recipe.page
            return np.full((page.height, page.width), 255, np.uint8)
