"""A page as a network takes it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from timt_baselines.data.pictures import stretched
from timt_baselines.description import PageFacts
from timt_data.arrays import Pixels
from timt_data.render.ranges import PageRecipe
from timt_data.render.recipe import as_recipe

PAPER = 224
"""Pixels this light, or lighter, are blank."""


def scaled_size(recipe: Mapping[str, Any], scale: float, multiple: int) -> tuple[int, int]:
    """The height and the width of the recipe's pages."""
    sides = (recipe["page"][side] * scale for side in ("height", "width"))
    height, width = (multiple * max(1, round(side / multiple)) for side in sides)
    return height, width


def roomy(recipe: Mapping[str, Any]) -> PageRecipe:
    """The recipe, but a text that is too long for its page shrinks and is not refused."""
    page = recipe["page"] | {"min_size": min(12, recipe["page"]["min_size"])}
    loosened = as_recipe({**recipe, "page": page})
    assert isinstance(loosened, PageRecipe)
    return loosened


def fitted_page(pixels: Pixels, facts: PageFacts, color: bool) -> Pixels:
    """(height, width, colors). A picture whose shape is far from that of the recipe's pages gets
    white below it or to its right."""
    shares = np.divide(pixels.shape[:2], scaled_size(facts.recipe, 1, 1))
    shares /= shares.max()
    size = np.array([facts.height, facts.width])
    own = size if shares.min() > 0.8 else np.maximum(1, (size * shares).round()).astype(int)
    below, beside = (size - own).tolist()
    page = stretched(pixels, int(own[0]), int(own[1]), color)
    return np.pad(page, ((0, below), (0, beside), (0, 0)), constant_values=255)
